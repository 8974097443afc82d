// Chooses what the map draws. All links at once would hide each other, so it draws each node's
// heaviest, and every link of the node that is open.

import type { Area, AreaLink, Delta, FileChange, Lens, Summary } from "../types";

/** An area, or a layer with its areas. */
export type Part = { label: string; path: string; areas: string[]; files: number; symbols: number };
export type Picture = { parts: Part[]; links: AreaLink[]; backbone: Set<AreaLink>; hidden: number; isDense: boolean };

const MAX_PARTS = 48;
/** Up to this many links, all can be followed by eye. */
const FEW_LINKS = 20;

/** `wanted` areas are drawn however small they are. */
export function picture({ areas, links }: Summary, byLayer: boolean, wanted: Set<string>): Picture {
  const groupOf = ({ label, layers }: Area) => (byLayer && layers.length === 1 && layers[0]) || label;
  const groups = [...Map.groupBy(areas.items, groupOf)].map(([label, members]): Part => {
    const sum = (size: "files" | "symbols") => members.reduce((total, area) => total + area[size], 0);
    const path = sharedFolder(members.map((area) => area.path));
    return { label, path, areas: members.map((area) => area.label), files: sum("files"), symbols: sum("symbols") };
  });
  const parts = groups
    .filter((part, at) => at < MAX_PARTS || part.areas.some((area) => wanted.has(area)))
    .slice(0, 2 * MAX_PARTS);
  const partOf = new Map(parts.flatMap((part) => part.areas.map((area) => [area, part.label])));

  const between = new Map<string, AreaLink>();
  for (const link of links.items) {
    const [from, to] = [partOf.get(link.from), partOf.get(link.to)];
    const key = `${from}\0${to}`;
    if (from && to && from !== to) between.set(key, { from, to, count: link.count + (between.get(key)?.count ?? 0) });
  }
  const sorted = [...between.values()].sort((a, b) => b.count - a.count);
  const hidden = groups.length - parts.length + areas.total - areas.items.length;
  if (sorted.length <= FEW_LINKS) return { parts, links: sorted, backbone: new Set(sorted), hidden, isDense: false };
  return {
    parts: usersFirst(parts, sorted),
    links: sorted,
    backbone: new Set(heaviest(sorted)),
    hidden,
    isDense: true,
  };
}

/** By the share of a part's links that go out from it, so that foundations come last. */
function usersFirst(parts: Part[], links: AreaLink[]): Part[] {
  const weight = (label: string, end: "from" | "to") =>
    links.reduce((sum, link) => sum + (link[end] === label ? link.count : 0), 0);
  const outward = ({ label }: Part) => (weight(label, "from") + 1) / (weight(label, "from") + weight(label, "to") + 1);
  const shares = new Map(parts.map((part) => [part, outward(part)]));
  return parts.toSorted((a, b) => (shares.get(b) ?? 0) - (shares.get(a) ?? 0));
}

/** The heaviest links that join everything without a loop: a maximum spanning forest. */
function heaviest(sorted: AreaLink[]): AreaLink[] {
  const leaders = new Map<string, string>();
  const leader = (label: string): string => (leaders.has(label) ? leader(leaders.get(label) ?? "") : label);
  return sorted.filter(({ from, to }) => leader(from) !== leader(to) && leaders.set(leader(from), leader(to)));
}

function sharedFolder(paths: string[]): string {
  const [first = [], ...others] = paths.map((path) => path.split("/"));
  const differs = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return (differs < 0 ? first : first.slice(0, differs)).join("/");
}

export type Changed = FileChange & { area: string };

/** The files whose code a range changes, each in the deepest area that holds it. */
export function changedCode(files: FileChange[], lens: Lens | null, areas: Area[]): Changed[] {
  const code = new Set(
    lens?.steps.filter((step) => step.kind === "code" || step.kind === "moves").flatMap((step) => step.files),
  );
  const deepestFirst = areas.toSorted((a, b) => b.path.length - a.path.length);
  const areaOf = (file: string) => deepestFirst.find(({ path }) => !path || file.startsWith(`${path}/`))?.label ?? "";
  return files.filter((file) => code.has(file.path)).map((file) => ({ ...file, area: areaOf(file.path) }));
}

export const tally = (files: Changed[]): [Delta, number][] =>
  (["added", "modified", "removed"] as const)
    .map((delta): [Delta, number] => [delta, files.filter((file) => file.change === delta).length])
    .filter(([, count]) => count > 0);
