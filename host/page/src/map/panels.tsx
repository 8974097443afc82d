// What the map says of the project, an area, a file or a symbol.

import { useAnswer } from "../api";
import { count, number } from "../format";
import { all, DependentUse, Path, Some } from "../parts/lists";
import { Awaited, Empty } from "../parts/states";
import { link, onMap, type Route } from "../route";
import type {
  AreaCount,
  CodeSymbol,
  Dependent,
  FileTarget,
  Gaps,
  Missing,
  Summary,
  SymbolTarget,
  Target,
} from "../types";
import type { Changed } from "./picture";

const to = (target: Route) => link(onMap(target));
const toSymbol = ({ name, file }: CodeSymbol) => to({ symbol: name, file });
const toDependent = (it: Dependent) => ("symbol" in it ? toSymbol(it.symbol) : to({ file: it.file }));

const fileLink = (file: string) => (
  <a class="row" href={to({ file })}>
    <Path path={file} />
  </a>
);

const symbolLink = (symbol: CodeSymbol, note: string = symbol.kind) => (
  <a class="row" href={toSymbol(symbol)} title={symbol.file}>
    <span class="grow">{symbol.name}</span> <small>{note}</small>
  </a>
);

function Bars({ title, counts }: { title: string; counts: AreaCount[] }) {
  const most = Math.max(...counts.map((it) => it.count));
  return (
    <Some title={title} of={all(counts)} first={6}>
      {({ area, count }) => (
        <a class="row" href={to({ area })}>
          <span class="grow">{area}</span> <small>{number(count)}</small> <meter value={count} max={most} />
        </a>
      )}
    </Some>
  );
}

function ChangedFiles({ files }: { files: Changed[] }) {
  return (
    <Some title="Code changed in the range" of={all(files)}>
      {({ path, change }) => (
        <a class="row" href={change === "removed" ? link({ view: "timeline" }) : to({ file: path })}>
          <span class={`key ${change}`} title={change} /> <Path path={path} />
        </a>
      )}
    </Some>
  );
}

type OverviewProps = { summary: Summary; changed: Changed[]; gaps?: Gaps; rangeError?: string };

export function Overview({ summary: { counts, areas, cycles, packages }, changed, gaps, rangeError }: OverviewProps) {
  return (
    <>
      <h1>The whole project</h1>
      <p class="quiet">
        {count(counts.areas, "area")} · {count(counts.files, "file")} · {count(counts.symbols, "symbol")}
      </p>
      {rangeError && <p class="note">The range is not lit: {rangeError}</p>}
      <ChangedFiles files={changed} />
      <Bars
        title="Areas, by symbols"
        counts={areas.items.map(({ label, symbols }) => ({ area: label, count: symbols }))}
      />
      <Some title="Packages" of={packages} first={5}>
        {({ name, files }) => (
          <span class="row">
            <span class="grow">{name}</span> <small>{count(files, "file")}</small>
          </span>
        )}
      </Some>
      <Some title="Import cycles" of={cycles} first={3}>
        {({ files, path }) => (
          <details>
            <summary>{count(files, "file")}, with this loop</summary>
            {path.map(fileLink)}
          </details>
        )}
      </Some>
      <Some title="Not read" of={gaps?.skipped} first={3}>
        {({ path, reason }) => `${path}: ${reason}`}
      </Some>
      <Some title="Read in part" of={gaps?.syntaxErrors} first={3}>
        {fileLink}
      </Some>
      <Some title="Imports that lead nowhere" of={gaps?.unresolvedImports} first={3}>
        {({ file, line, specifier }) => (
          <DependentUse dependent={{ file, area: "", how: [], use: { line, text: specifier } }} />
        )}
      </Some>
    </>
  );
}

export function AreaPanel({ area, changed }: { area: string; changed: Changed[] }) {
  return (
    <Awaited asked={useAnswer("get_map", { area, limit: 1000 })} loading="Opening the area…">
      {({ area: view }) =>
        view?.kind === "area" ? (
          <>
            <h1>{area}</h1>
            <p class="quiet">
              {count(view.files.total, "file")} · {count(view.symbols, "symbol")}
            </p>
            <ChangedFiles
              files={changed.filter((file) => file.area === area || view.files.items.includes(file.path))}
            />
            <Bars title="Depends on" counts={view.dependsOn} />
            <Bars title="Is used by" counts={view.dependedOnBy} />
            <Some title="Most used" of={view.mostDepended}>
              {({ symbol, dependents }) => symbolLink(symbol, count(dependents, "dependent"))}
            </Some>
            <Some title="Files" of={view.files}>
              {fileLink}
            </Some>
          </>
        ) : (
          view && <NotFound missing={view} open={(name) => ({ area: name })} />
        )
      }
    </Awaited>
  );
}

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
        {({ file, line }) => <Path path={file} line={line} />}
      </Some>
    </>
  );
}

function SymbolPanel({ target }: { target: SymbolTarget }) {
  const { symbol, dependents, reach, uses, tests, possible } = target;
  return (
    <>
      <h1>{symbol.name}</h1>
      <a class="row quiet" href={to({ file: symbol.file })}>
        {symbol.kind} in <Path path={symbol.file} line={symbol.line} />
      </a>
      <dl class="hops" aria-label="Reach">
        {["use it", "at two hops", "at three"].map((hop, at) => (
          <div key={hop}>
            <dt>{hop}</dt>
            <dd>{number(reach.byHop[at] ?? 0)}</dd>
          </div>
        ))}
      </dl>
      <Bars title="Areas reached" counts={reach.byArea} />
      <Some title="Dependents" of={dependents}>
        {(dependent) => <DependentUse dependent={dependent} href={toDependent(dependent)} />}
      </Some>
      <Some title="Possible uses, on values of unknown type" of={possible} first={3}>
        {({ file, line }) => <Path path={file} line={line} />}
      </Some>
      <Unbound target={target} />
      <Some title="Uses" of={uses}>
        {(used) => symbolLink(used.symbol)}
      </Some>
      <Some title="Tests" of={tests} first={5}>
        {(path) => <Path path={path} />}
      </Some>
    </>
  );
}

function FilePanel({ target }: { target: FileTarget }) {
  const { file, symbols, imports, importedBy, dependentsByArea } = target;
  return (
    <>
      <h1>{file}</h1>
      <Some title="Symbols" of={symbols}>
        {symbolLink}
      </Some>
      <Bars title="Areas that use it" counts={dependentsByArea} />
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
