// What the map says of the project, and of a folder, an area or another group of its files.

import { useAnswer } from "../api";
import { count } from "../format";
import { all, CodeLink, Path, Some, Use } from "../parts/lists";
import { Empty } from "../parts/states";
import { link, type Route, toView } from "../route";
import type { FileChange, Gaps, Summary } from "../types";
import type { RangeOnMap } from "./changes";
import type { Box, Tree } from "./folders";
import { areaBars, Bars, fileLink, symbolLink } from "./links";
import type { Ties } from "./picture";

export function targetOf(box: Box, { graph }: Tree): Route {
  return box.kind === "leaf" && graph.leaves[box.leaves[0] ?? -1]?.isFile ? { file: box.path } : { box: box.id };
}

const titleOf = ({ kind, name, path }: Box) => (kind === "rest" ? `${name} in ${path || "the project"}` : path);

function ChangedFiles({ files }: { files: FileChange[] }) {
  return (
    <Some title="Code changed in the range" of={all(files)}>
      {({ path, change }) => (
        <a class="row" href={link({ ...toView("timeline"), file: path })}>
          <span class={`key ${change}`} title={change} /> <Path path={path} />
        </a>
      )}
    </Some>
  );
}

type OverviewProps = { summary: Summary; changes: RangeOnMap; gaps?: Gaps };

export function Overview({ summary: { counts, areas, cycles, packages }, changes, gaps }: OverviewProps) {
  return (
    <>
      <h1>The whole project</h1>
      <p class="quiet">
        {count(counts.files, "file")} · {count(counts.symbols, "symbol")} · tests aside
      </p>
      {changes.error && <p class="note">The range is not lit: {changes.error}</p>}
      <ChangedFiles files={changes.files} />
      <Bars
        title="Areas, by symbols"
        bars={areaBars(areas.items.map(({ label, symbols }) => ({ area: label, count: symbols })))}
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
        {(path) => <CodeLink path={path} />}
      </Some>
      <Some title="Imports that lead nowhere" of={gaps?.unresolvedImports} first={3}>
        {({ file, line, specifier }) => <Use path={file} line={line} text={specifier} />}
      </Some>
    </>
  );
}

type GroupProps = {
  tree: Tree;
  box?: Box;
  area?: string;
  picked: Set<number>;
  ties: Ties;
  changes: RangeOnMap;
  isOpen?: boolean;
  toggle: (box: Box) => void;
};

export function GroupPanel({ tree, box, area, picked, ties, changes, isOpen, toggle }: GroupProps) {
  // The tool reads a name as a folder first, so it is asked about nothing else. The `./` keeps it from being a label.
  const folder = useAnswer("get_map", box?.kind === "folder" ? { area: `./${box.path}`, limit: 200 } : null).data?.area;
  if (!picked.size)
    return <Empty title="That is no longer on the map" next="Its files were moved or removed. Search for them." />;
  const importers = new Map<number, number>();
  for (const { to, count } of tree.graph.imports) importers.set(to, (importers.get(to) ?? 0) + count);
  const mostUsedFirst = [...picked].sort((one, other) => (importers.get(other) ?? 0) - (importers.get(one) ?? 0));
  const leaves = mostUsedFirst.flatMap((leaf) => tree.graph.leaves[leaf] ?? []);
  const paths = new Set(leaves.filter(({ isFile }) => isFile).map(({ path }) => path));
  const sum = (size: "files" | "symbols") => leaves.reduce((sum, leaf) => sum + leaf[size], 0);
  const bars = (way: "outgoing" | "incoming") =>
    [...ties].map(([other, tie]) => ({ name: titleOf(other), count: tie[way], target: targetOf(other, tree) }));
  const listed = folder?.kind === "area" ? folder : undefined;
  return (
    <>
      <h1>{box ? titleOf(box) : `The area ${area}`}</h1>
      <p class="quiet">
        {count(sum("files"), "file")} · {count(sum("symbols"), "symbol")}{" "}
        {box && isOpen !== undefined && (
          <button type="button" class="plain" onClick={() => toggle(box)}>
            {isOpen ? "Close it" : "Open it"}
          </button>
        )}
      </p>
      <ChangedFiles
        files={box ? (changes.byBox.get(box) ?? []) : changes.files.filter(({ path }) => paths.has(path))}
      />
      <Bars title="It imports" bars={bars("outgoing")} />
      <Bars title="Imported by" bars={bars("incoming")} />
      <Some title="Most used" of={listed?.mostDepended} first={6}>
        {({ symbol, dependents }) => symbolLink(symbol, count(dependents, "dependent"))}
      </Some>
      <Some title="Files" of={paths.size ? all([...paths]) : listed?.files} first={12}>
        {fileLink}
      </Some>
    </>
  );
}
