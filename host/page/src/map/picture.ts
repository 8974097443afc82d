// Chooses what the map draws. A line joins two boxes of one folder, and stands for all imports between them.
// All lines at once would hide each other, so each box has its heaviest.

import type { Link } from "../graph/layout";
import { type Box, isRest, type Tree } from "./folders";

export type Line = Link & { count: number; isNew: boolean };
export type Picture = {
  /** Each after the one that holds it. */
  boxes: Box[];
  /** By the id of the box whose children they join. */
  lines: Map<string, Line[]>;
  drawn: number;
  total: number;
};
/** How many imports lead from the picked files into a box, and from that box to them. */
export type Ties = Map<Box, { outgoing: number; incoming: number }>;

const LINES_PER_BOX = 1.3;
/** Up to this many lines in a folder, all can be followed by eye. */
const FEW_LINES = 8;

/** The innermost box around a leaf that can be seen. */
export const shownBox = ({ homes }: Tree, open: Set<string>, leaf: number): Box | undefined =>
  homes[leaf]?.find((box) => !open.has(box.id) || !box.children.length);

export function pictureOf(tree: Tree, open: Set<string>, isNew: (from: number, to: number) => boolean): Picture {
  const boxes: Box[] = [];
  const show = (box: Box) => {
    boxes.push(box);
    if (open.has(box.id)) box.children.forEach(show);
  };
  tree.root.children.forEach(show);

  const [isShown, between] = [new Set(boxes), new Map<string, Line & { holder: string }>()];
  for (const { from, to, count } of tree.graph.imports) {
    const [starts = [], ends = []] = [tree.homes[from], tree.homes[to]];
    const depth = starts.findIndex((box, at) => box !== ends[at]);
    const [start, end] = [starts[depth], ends[depth]];
    if (!start || !end || !isShown.has(start)) continue;
    const key = `${start.id}\0${end.id}`;
    const holder = (starts[depth - 1] ?? tree.root).id;
    const line = between.get(key) ?? { from: start.id, to: end.id, count: 0, isNew: true, holder };
    between.set(key, { ...line, count: line.count + count, isNew: line.isNew && isNew(from, to) });
  }
  const byHolder = [...Map.groupBy(between.values(), (line) => line.holder)];
  const lines = new Map(byHolder.map(([holder, all]) => [holder, heaviest(all)]));
  return { boxes, lines, drawn: [...lines.values()].flat().length, total: between.size };
}

/** Every box keeps its heaviest line out and its heaviest in. No line that is drawn by weight closes a loop. */
function heaviest(all: Line[]): Line[] {
  if (all.length <= FEW_LINES) return all;
  // A box of leftovers adds up many small ties, and would pass for the heart of its folder.
  const leftovers = ({ from, to }: Line) => Number(isRest(from) || isRest(to));
  const sorted = all.toSorted((one, other) => leftovers(one) - leftovers(other) || other.count - one.count);
  const forwards: Line[] = [];
  const leadsTo = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to ||
    (!seen.has(from) && forwards.some((line) => line.from === from && leadsTo(line.to, to, seen.add(from))));
  for (const line of sorted) if (!leadsTo(line.to, line.from)) forwards.push(line);

  const ids = new Set(all.flatMap(({ from, to }) => [from, to]));
  const kept = new Set(all.filter((line) => line.isNew));
  const keep = (line?: Line) => line && kept.add(line);
  for (const id of ids) keep(forwards.find((line) => line.from === id && (isRest(id) || !leftovers(line))));
  for (const id of ids) keep(forwards.find((line) => line.to === id && !leftovers(line)));
  for (const line of forwards) if (kept.size < ids.size * LINES_PER_BOX) keep(line);
  return [...kept];
}

export function tiesOf(tree: Tree, open: Set<string>, picked: Set<number>): Ties {
  const ties: Ties = new Map();
  for (const { from, to, count } of tree.graph.imports) {
    if (picked.has(from) === picked.has(to)) continue;
    const other = shownBox(tree, open, picked.has(from) ? to : from);
    if (!other) continue;
    const tie = ties.get(other) ?? { outgoing: 0, incoming: 0 };
    tie[picked.has(from) ? "outgoing" : "incoming"] += count;
    ties.set(other, tie);
  }
  return ties;
}
