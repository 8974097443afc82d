import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Scope, useAnswer } from "../api";
import { useKeys } from "../hooks";
import { Awaited, Empty } from "../parts/states";
import { go, link, onMap, type Route } from "../route";
import type { MapAnswer, Range, Summary, Target } from "../types";
import { useRangeOnMap } from "./changes";
import { Drawing } from "./drawing";
import { around, type Box, ofAreas, ofFiles, openAtFirst, type Tree, treeOf } from "./folders";
import { GroupPanel, Overview, targetOf } from "./groups";
import { shownBox, type Ties, tiesOf } from "./picture";
import { RulesPanel } from "./rules";
import { Search } from "./search";
import { TargetPanel } from "./targets";

const LIMIT = 1000;
/** In the address, for a map on which every box was closed. */
const NONE_OPEN = "none";

type Props = { route: Route; range?: Range };

export function MapView(props: Props) {
  const { hasEngine } = useContext(Scope);
  const [map, files] = [useAnswer("get_map", { limit: LIMIT }), useAnswer("file_graph", hasEngine ? {} : null)];
  const summary = map.data?.summary;
  const tree = useMemo(
    () => (hasEngine ? files.data && treeOf(ofFiles(files.data)) : summary && treeOf(ofAreas(summary))),
    [hasEngine ? files.data : summary],
  );
  const next = "The map reads source files that are not ignored. Check `.shadowgit-ignore` and `.gitignore`.";
  const asked = { ...(map.error ? map : files), data: map.data && tree && { map: map.data, tree } };
  return (
    <Awaited asked={asked} loading="Making the map…">
      {(made) =>
        summary?.areas.total ? (
          <Explorer {...props} {...made} summary={summary} />
        ) : (
          <Empty title="No code to map yet" next={next} />
        )
      }
    </Awaited>
  );
}

function Explorer({ route, range, map, summary, tree }: Props & { map: MapAnswer; summary: Summary; tree: Tree }) {
  const { box: boxId, area, symbol, file, panel } = route;
  const details = useRef<HTMLElement>(null);
  useKeys({ escape: () => go(onMap({})) });
  const changes = useRangeOnMap(tree, range);
  const wanted = symbol ? { symbols: [{ name: symbol, file }] } : file ? { files: [file] } : null;
  const context = useAnswer("get_code_context", wanted && { ...wanted, limit: LIMIT });
  const target = context.data?.context.targets[0];

  const path = target?.kind === "symbol" ? target.symbol.file : target?.kind === "file" ? target.file : file;
  const { box, picked } = useMemo(() => pickedBy(tree, boxId, area, path), [tree, boxId, area, path]);
  const [first] = useState(() => openAtFirst(tree));
  const open = useMemo(() => {
    const chosen = route.open?.split("\n").filter((id) => id !== NONE_OPEN) ?? first;
    return new Set([...chosen, ...(box ? around(tree, box).map(({ id }) => id) : [])]);
  }, [tree, route.open, box]);
  const ties = useMemo(
    () => (target?.kind === "symbol" ? usersOf(tree, open, target) : tiesOf(tree, open, picked)),
    [tree, open, picked, target],
  );
  const [toggled, setToggled] = useState<string>();
  useEffect(() => setToggled(undefined), [box]);
  const spelt = (ids: string[]) => ids.join("\n") || NONE_OPEN;
  const toggle = (toggled: Box) => {
    const hidesPicked = !!box && around(tree, box).includes(toggled);
    const ids = open.has(toggled.id) ? [...open].filter((id) => id !== toggled.id) : [...open, toggled.id];
    setToggled(toggled.id);
    go({ ...(hidesPicked && onMap({ box: toggled.id })), open: spelt(ids) });
  };
  // What a search opened stays open, so that the box that was clicked does not vanish.
  const pick = (box: Box) =>
    go({ ...onMap(targetOf(box, tree)), open: route.open || open.size > first.length ? spelt([...open]) : "" });

  const body = () => {
    if (panel === "rules") return <RulesPanel map={map} />;
    if (boxId || area) {
      const isOpen = box?.children.length ? open.has(box.id) : undefined;
      return <GroupPanel key={boxId ?? area} {...{ tree, box, area, picked, ties, changes, isOpen, toggle }} />;
    }
    if (!wanted) return <Overview {...{ summary, changes }} gaps={map.gaps} />;
    return (
      <Awaited asked={context} loading="Looking it up…">
        {() => target && <TargetPanel key={JSON.stringify(wanted)} target={target} isFile={!symbol} />}
      </Awaited>
    );
  };
  const faults = (map.rules?.unread?.length ?? 0) + (map.rules?.unknown?.length ?? 0);
  const showFound = (target: Route) => {
    go(onMap(target));
    details.current?.focus();
  };
  return (
    <main class="map">
      <div class="stage">
        <div class="toolbar">
          <Search tree={tree} areas={summary.areas.items} onPick={showFound} />
          {route.open && (
            <a class="button" href={link({ ...onMap({}), open: "" })}>
              Start over
            </a>
          )}
          <a class="button" href={link(onMap({ panel: panel ? "" : "rules" }))} aria-current={panel === "rules"}>
            Rules {faults > 0 && <span class="tag modified">{faults}</span>}
          </a>
        </div>
        <Drawing
          {...{ tree, open, changes, picked, ties }}
          focus={toggled ?? box?.id}
          onPick={pick}
          onToggle={toggle}
        />
      </div>
      <aside class="panel pane" aria-label="Details" tabIndex={-1} ref={details}>
        {(boxId || area || wanted || panel) && (
          <a class="back" href={link(onMap({}))}>
            ← Whole project
          </a>
        )}
        {body()}
      </aside>
    </main>
  );
}

/** An area has no box of its own, since its files may be only some of a folder's. */
function pickedBy(tree: Tree, boxId?: string, area?: string, path?: string): { box?: Box; picked: Set<number> } {
  const { byId, graph } = tree;
  const box = byId.get(boxId ?? `leaf:${path}`);
  if (box || !area) return { box, picked: new Set(box?.leaves) };
  return { picked: new Set([...graph.leaves.keys()].filter((leaf) => graph.leaves[leaf]?.area === area)) };
}

function usersOf(tree: Tree, open: Set<string>, { dependents }: Target & { kind: "symbol" }): Ties {
  const leaves = new Map(tree.graph.leaves.map(({ path, area, isFile }, at) => [isFile ? path : area, at]));
  const boxes = dependents.items.flatMap((dependent) => {
    const { file, area } = "symbol" in dependent ? dependent.symbol : dependent;
    return shownBox(tree, open, leaves.get(file) ?? leaves.get(area) ?? -1) ?? [];
  });
  return new Map(
    [...Map.groupBy(boxes, (box) => box)].map(([box, { length }]) => [box, { outgoing: 0, incoming: length }]),
  );
}
