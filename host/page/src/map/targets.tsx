// What the map says of a file or a symbol.

import { number } from "../format";
import { all, CodeLink, DependentUse, Path, Some } from "../parts/lists";
import { Empty } from "../parts/states";
import type { Route } from "../route";
import type { FileTarget, Missing, SymbolTarget, Target } from "../types";
import { areaBars, Bars, fileLink, symbolLink, to } from "./links";

function NotFound({ missing: { target, near, reason }, open }: { missing: Missing; open: (name: string) => Route }) {
  const why: Record<string, string> = {
    test: "It is a test, and tests are left off the map. Open the code that it tests.",
    language: "The map does not read this kind of file.",
  };
  return (
    <>
      <Empty
        title={`“${target}” is not on the map`}
        next={why[reason ?? ""] ?? "Try its whole name, or a path from the project's root."}
      />
      <Some title="Near" of={all(near)}>
        {(name) => (
          <a class="row" href={to(open(name))}>
            {name}
          </a>
        )}
      </Some>
    </>
  );
}

export function TargetPanel({ target, isFile }: { target: Target; isFile: boolean }) {
  if (target.kind === "symbol") return <SymbolPanel target={target} />;
  if (target.kind === "file") return <FilePanel target={target} />;
  if (target.kind === "missing")
    return <NotFound missing={target} open={(name) => (isFile ? { file: name } : { symbol: name })} />;
  return (
    <Some title={`Which “${target.target}”?`} of={target.matches} first={30}>
      {({ name, file }) => (
        <a class="row" href={to({ symbol: name ?? "", file })}>
          <b>{name}</b> <Path path={file} />
        </a>
      )}
    </Some>
  );
}

function Unbound({ target: { entryPoint, mentions } }: { target: SymbolTarget | FileTarget }) {
  return (
    <>
      {entryPoint && (
        <p class="quiet">
          {entryPoint.certain ? `Entry point (${entryPoint.role})` : "Perhaps an entry point"}: {entryPoint.by}
        </p>
      )}
      <Some title="Mentions, in text that the map does not bind" of={mentions} first={3}>
        {({ file, line }) => <CodeLink path={file} line={line} />}
      </Some>
    </>
  );
}

function SymbolPanel({ target }: { target: SymbolTarget }) {
  const { symbol, dependents, reach, uses, tests, possible } = target;
  // The first hop counts only symbols, while a file's own code is a dependent too.
  const hops = [dependents.total, ...reach.byHop.slice(1)];
  return (
    <>
      <h1>{symbol.name}</h1>
      <CodeLink class="row place" path={symbol.file} line={symbol.line}>
        {symbol.kind} in <Path path={symbol.file} line={symbol.line} />
      </CodeLink>
      <dl class="hops" aria-label="Reach">
        {["use it", "more at two hops", "more at three"].map((hop, at) => (
          <div key={hop}>
            <dt>{hop}</dt>
            <dd>{number(hops[at] ?? 0)}</dd>
          </div>
        ))}
      </dl>
      <Some title="Dependents" of={dependents}>
        {(dependent) => <DependentUse dependent={dependent} />}
      </Some>
      <Bars title="Areas reached" bars={areaBars(reach.byArea)} />
      <Some title="Possible uses, on values of unknown type" of={possible} first={3}>
        {({ file, line }) => <CodeLink path={file} line={line} />}
      </Some>
      <Unbound target={target} />
      <Some title="Uses" of={uses}>
        {(used) => symbolLink(used.symbol)}
      </Some>
      <Some title="Tests" of={tests} first={5}>
        {(path) => <CodeLink path={path} />}
      </Some>
    </>
  );
}

function FilePanel({ target }: { target: FileTarget }) {
  const { file, symbols, imports, importedBy, dependentsByArea } = target;
  return (
    <>
      <h1>{file}</h1>
      <CodeLink class="place" path={file}>
        Open it, with the turn that wrote each line
      </CodeLink>
      <Some title="Symbols" of={symbols}>
        {(symbol) => symbolLink(symbol)}
      </Some>
      <Bars title="Areas that use it" bars={areaBars(dependentsByArea)} />
      <Some title="Imported by" of={importedBy}>
        {fileLink}
      </Some>
      <Unbound target={target} />
      <Some title="Imports" of={imports}>
        {fileLink}
      </Some>
    </>
  );
}
