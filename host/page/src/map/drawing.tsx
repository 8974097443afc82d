// The map's canvas.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, count, number } from "../format";
import { Canvas, type GraphLink, type GraphNode } from "../graph/canvas";
import type { Layout } from "../graph/layout";
import { type Nest, nested } from "../graph/nested";
import { widthOf } from "../graph/text";
import { useSize } from "../hooks";
import { Failure } from "../parts/states";
import { type RangeOnMap, tally } from "./changes";
import type { Box, Tree } from "./folders";
import { type Picture, pictureOf, type Ties } from "./picture";

const SIGNS = { added: "+", modified: "~", removed: "−" };
const BOX = { height: 42, leastWidth: 104, padding: 24, toggle: 18 };

type Props = {
  tree: Tree;
  open: Set<string>;
  changes: RangeOnMap;
  /** The leaves that are picked, and the boxes that they are tied to. */
  picked: Set<number>;
  ties: Ties;
  /** What the user last picked, opened or closed. */
  focus?: string;
  onPick: (box: Box) => void;
  onToggle: (box: Box) => void;
};

export function Drawing({ tree, open, changes, picked, ties, focus, onPick, onToggle }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const room = useSize(frame);
  const picture = useMemo(() => {
    const path = (leaf: number) => tree.graph.leaves[leaf]?.path;
    return pictureOf(tree, open, (from, to) => changes.imports.has(`${path(from)}\0${path(to)}`));
  }, [tree, open, changes.imports]);
  const nest = useMemo(() => nestOf(tree.root, open, picture), [picture]);
  const [{ layout, error }, setLaid] = useState<{ layout?: Layout; error?: string }>({});
  const aspect = Math.round((4 * room.width) / room.height) / 4;
  useEffect(() => {
    let isWanted = true;
    if (!aspect) return;
    nested(nest, aspect).then(
      (layout) => isWanted && setLaid({ layout }),
      (error: Error) => isWanted && setLaid({ error: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [JSON.stringify(nest), aspect]);

  const holdsPicked = (id: string) => !!tree.byId.get(id)?.leaves.some((leaf) => picked.has(leaf));
  const isPicked = (box?: Box) => !!box?.leaves.every((leaf) => picked.has(leaf));
  const lines = [...picture.lines.values()].flat();
  const most = Math.max(1, ...lines.map((line) => line.count));
  const links = lines.map((line): GraphLink => {
    const [isFrom, isTo] = [line.from, line.to].map((id) => isPicked(tree.byId.get(id)));
    const state = isFrom === isTo ? !isFrom && "dim" : isFrom ? "outgoing" : "incoming";
    return {
      ...line,
      class: classes(picked.size ? state : line.isNew && "added"),
      width: 1 + 2.2 * Math.sqrt(line.count / most),
    };
  });
  const nodes = picture.boxes.map((box): GraphNode => {
    const isOpen = box.children.length ? open.has(box.id) : undefined;
    const [deltas, tie] = [isOpen ? [] : tally(changes.byBox.get(box) ?? []), ties.get(box)];
    const isAllNew = deltas.some(([delta, files]) => delta === "added" && files >= box.files);
    const holds = picked.size > 0 && holdsPicked(box.id);
    return {
      id: box.id,
      isOpen,
      class: classes(
        "box",
        box.kind,
        !picked.size && (isAllNew ? "added" : deltas.length > 0 && "modified"),
        holds && (isOpen ? box.id === focus && isPicked(box) : true) && "picked",
        tie && (tie.outgoing >= tie.incoming ? "outgoing" : "incoming"),
        picked.size > 0 && !holds && !tie && !isOpen && "dim",
      ),
      title: box.kind === "rest" ? `${box.name} in ${box.path || "the project"}\n${namesIn(box).join(", ")}` : box.path,
      content: (
        <>
          <b>{box.name}</b>
          <small>
            {tie ? <Tie {...tie} /> : captionOf(box, tree)}
            {!tie &&
              deltas.map(([delta, files]) => (
                <span key={delta} class={`tally ${delta}`}>{` ${SIGNS[delta]}${files}`}</span>
              ))}
          </small>
        </>
      ),
    };
  });
  const withBox = (act: (box: Box) => void) => (id: string) => {
    const box = tree.byId.get(id);
    if (box) act(box);
  };
  return (
    <>
      <Failure text={error} />
      <Canvas
        label="Folders and their imports"
        {...{ frame, room, layout, nodes, links }}
        focus={[focus ?? picture.boxes[0]?.id ?? ""]}
        onPick={withBox(onPick)}
        onToggle={withBox(onToggle)}
      />
      <p class="hint">
        {picked.size ? (
          <>
            <span class="key outgoing">imported by your pick</span> <span class="key incoming">imports your pick</span>
          </>
        ) : (
          <>
            <span class="key added">new</span> <span class="key modified">changed</span>{" "}
            <span class="key removed">removed</span>
          </>
        )}
        <span class="grow" />
        Arrows lead to what is imported.
        {picture.drawn < picture.total &&
          ` The ${picture.drawn} heaviest of ${number(picture.total)} are drawn; pick a box for all its own.`}
      </p>
    </>
  );
}

function Tie({ outgoing, incoming }: { outgoing: number; incoming: number }) {
  return (
    <>
      {outgoing > 0 && <span class="key outgoing">{number(outgoing)}</span>}{" "}
      {incoming > 0 && <span class="key incoming">{number(incoming)}</span>}
    </>
  );
}

const namesIn = (box: Box): string[] =>
  box.children.flatMap((child) => (child.kind === "rest" ? namesIn(child) : [child.name]));

const firstNamesIn = (box: Box) => [...namesIn(box).slice(0, 2), "…"].slice(0, namesIn(box).length).join(", ");

function captionOf(box: Box, { graph }: Tree): string {
  const leaf = graph.leaves[box.leaves[0] ?? -1];
  if (box.kind === "rest") return firstNamesIn(box);
  return box.kind === "leaf" && leaf?.isFile ? count(leaf.symbols, "symbol") : count(box.files, "file");
}

function nestOf(box: Box, open: Set<string>, picture: Picture): Nest {
  const isOpen = !box.name || open.has(box.id);
  const caption = box.kind === "rest" ? widthOf(firstNamesIn(box), "caption") : 0;
  const width = Math.max(caption, widthOf(box.name, "name") + (box.children.length ? BOX.toggle : 0)) + BOX.padding;
  return {
    id: box.id,
    width: Math.max(BOX.leastWidth, width),
    height: BOX.height,
    children: isOpen ? box.children.map((child) => nestOf(child, open, picture)) : [],
    links: picture.lines.get(box.id)?.map(({ from, to, count }) => ({ from, to, weight: count })) ?? [],
  };
}
