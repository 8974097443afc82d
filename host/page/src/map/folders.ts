// The project as boxes within boxes: folders, files, and the small ones of a folder gathered in one.

import type { FileGraph, Summary } from "../types";

/** A file. The ShadowGit app tells only of areas, so each of those stands in for its files. */
export type Leaf = { path: string; files: number; symbols: number; area: string; isFile: boolean };
/** By the positions of its leaves. */
export type Import = { from: number; to: number; count: number };
export type Graph = { leaves: Leaf[]; imports: Import[] };

export type Box = {
  /** The kind and the path. A name is never used to find a box, since two can have the same. */
  id: string;
  kind: "folder" | "leaf" | "rest";
  name: string;
  path: string;
  leaves: number[];
  files: number;
  weight: number;
  children: Box[];
};
export type Tree = {
  graph: Graph;
  root: Box;
  byId: Map<string, Box>;
  /** For each leaf, the boxes around it from the outermost to its own. */
  homes: Box[][];
};

/** How many boxes an open folder shows, and how many the one that gathers the rest. */
const SHOWN = { folder: 13, rest: 20 };
/** Beside a box that has most of a folder's weight, a small share gets no box of its own, unless the folder has few. */
const DOMINANT = 0.6;
const SMALL = 0.03;
const FEW = 5;
/** At first, folders are opened until there are about this many boxes. */
const DOZEN = 12;
const MOST_AT_FIRST = 18;
const WORTH_OPENING = 0.25;

export const isRest = (id: string): boolean => id.startsWith("rest");

export function ofFiles({ files, imports }: FileGraph): Graph {
  return {
    leaves: files.map((file) => ({ ...file, files: 1, isFile: true })),
    imports: imports.map(([from, to]) => ({ from, to, count: 1 })),
  };
}

export function ofAreas({ areas, links }: Summary): Graph {
  const places = new Map(areas.items.map(({ label }, at) => [label, at]));
  return {
    leaves: areas.items.map(({ label, path, files, symbols }) => ({
      path: path ? `${path}/*` : "*",
      files,
      symbols,
      area: label,
      isFile: false,
    })),
    imports: links.items.flatMap(({ count, ...link }) => {
      const [from, to] = [places.get(link.from), places.get(link.to)];
      return from === undefined || to === undefined ? [] : [{ from, to, count }];
    }),
  };
}

export function treeOf(graph: Graph): Tree {
  // What much rests on matters as what is large does.
  const weights = graph.leaves.map(({ files, symbols }) => files + Math.sqrt(files * symbols));
  for (const { to, count } of graph.imports) weights[to] = (weights[to] ?? 0) + Math.sqrt(count) / 2;
  const box = (kind: Box["kind"], name: string, path: string, leaves: number[], children: Box[]): Box => {
    const sum = (of: (leaf: number) => number | undefined) => leaves.reduce((sum, leaf) => sum + (of(leaf) ?? 0), 0);
    const [files, weight] = [sum((leaf) => graph.leaves[leaf]?.files), sum((leaf) => weights[leaf])];
    return { id: `${kind}:${path}`, kind, name, path, leaves, files, weight, children };
  };
  const gathered = (path: string, all: Box[], depth = 0): Box[] => {
    const total = all.reduce((sum, { weight }) => sum + weight, 0);
    const isDwarfed = (box: Box) => !depth && (all[0]?.weight ?? 0) > total * DOMINANT && box.weight < total * SMALL;
    const shown = Math.min((depth ? SHOWN.rest : SHOWN.folder) - 1, all.filter((box) => !isDwarfed(box)).length);
    if (all.length <= Math.max(FEW, shown + 1)) return all;
    const rest = all.slice(shown);
    const own = box(
      "rest",
      `${rest.length} more`,
      path,
      rest.flatMap(({ leaves }) => leaves),
      gathered(path, rest, depth + 1),
    );
    return [...all.slice(0, shown), { ...own, id: `rest${depth}:${path}` }];
  };
  const within = (folder: string, leaves: number[]): Box[] => {
    const step = (leaf: number) => graph.leaves[leaf]?.path.slice(folder.length).match(/^[^/]*\/?/)?.[0] ?? "";
    const boxes = [...Map.groupBy(leaves, step)].map(([name, own]) => {
      if (!name.endsWith("/")) return box("leaf", name === "*" ? "its own files" : name, folder + name, own, []);
      const children = within(folder + name, own);
      const [only] = children;
      // A folder that only leads to another is part of that one's name.
      if (only?.kind === "folder" && children.length === 1) return { ...only, name: name + only.name };
      const path = folder + name.slice(0, -1);
      return box("folder", name, path, own, children.length === 1 && only?.path.endsWith("*") ? [] : children);
    });
    return gathered(
      folder.slice(0, -1),
      boxes.sort((one, other) => other.weight - one.weight),
    );
  };
  const all = [...graph.leaves.keys()];
  const tree: Tree = { graph, root: box("folder", "", "", all, within("", all)), byId: new Map(), homes: [] };
  const index = (box: Box, around: Box[]) => {
    tree.byId.set(box.id, box);
    for (const child of box.children) index(child, [...around, box]);
    if (!box.children.length) for (const leaf of box.leaves) tree.homes[leaf] = [...around, box];
  };
  for (const child of tree.root.children) index(child, []);
  return tree;
}

/** The heaviest folder is opened, again and again, while it hides much of the project. */
export function openAtFirst({ root }: Tree): string[] {
  const open: string[] = [];
  for (let closed = root.children; ; ) {
    const heaviest = closed.reduce<Box | undefined>(
      (best, box) => (box.weight > (best?.weight ?? 0) ? box : best),
      undefined,
    );
    if (heaviest?.kind !== "folder" || heaviest.children.length < 2) return open;
    const share = heaviest.weight / root.weight;
    const hasRoom = closed.length < DOZEN && closed.length - 1 + heaviest.children.length <= MOST_AT_FIRST;
    if (share < (hasRoom ? WORTH_OPENING : DOMINANT)) return open;
    open.push(heaviest.id);
    closed = closed.filter((box) => box !== heaviest).concat(heaviest.children);
  }
}

/** The boxes that must be open for this one to be seen. */
export function around({ homes }: Tree, box: Box): Box[] {
  const home = homes[box.leaves[0] ?? -1] ?? [];
  return home.slice(0, Math.max(0, home.indexOf(box)));
}
