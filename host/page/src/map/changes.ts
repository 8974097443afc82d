// What the chosen range means for the map.

import { useMemo } from "preact/hooks";
import { useAnswer } from "../api";
import type { Delta, FileChange, Range } from "../types";
import type { Box, Tree } from "./folders";

export type RangeOnMap = {
  /** The files whose code it changes. */
  files: FileChange[];
  /** The same, by the box that holds each, or held it. */
  byBox: Map<Box, FileChange[]>;
  /** Each import that it adds, as the two paths with a NUL between. */
  imports: Set<string>;
  error?: string;
};

export function useRangeOnMap(tree: Tree, range?: Range): RangeOnMap {
  // The first snapshot adds every file, which says nothing.
  const lit = range?.base ? range : null;
  const diff = useAnswer("diff", lit && { from: lit.base, to: lit.head, namesOnly: true }, { fixed: true });
  const lens = useAnswer("get_lens", lit, { fixed: true });
  const links = useAnswer("new_links", lit && { range: lit }, { fixed: true });
  return useMemo(() => {
    const steps = lens.data?.lens?.steps.filter(({ kind }) => kind === "code" || kind === "moves");
    const code = new Set(steps?.flatMap((step) => step.files));
    const files = diff.data?.files.items.filter(({ path }) => code.has(path)) ?? [];
    const [byBox, leaves] = [
      new Map<Box, FileChange[]>(),
      new Map(tree.graph.leaves.map(({ path }, at) => [path, at])),
    ];
    const folders = [...tree.byId.values()].filter(({ kind }) => kind === "folder");
    for (const file of files) {
      const holders =
        tree.homes[leaves.get(file.path) ?? -1] ?? folders.filter(({ path }) => file.path.startsWith(`${path}/`));
      for (const box of holders) byBox.get(box)?.push(file) ?? byBox.set(box, [file]);
    }
    const { ends = [], added = [], former = [] } = links.data ?? {};
    const moved = new Set(former.map(([at]) => at));
    const fresh = added.filter((_, at) => !moved.has(at));
    const imports = new Set(fresh.map(([from, to]) => `${ends[from]?.[0]}\0${ends[to]?.[0]}`));
    return { files, byBox, imports, error: diff.error ?? lens.error ?? links.error };
  }, [tree, diff.data, lens.data, links.data, diff.error, lens.error, links.error]);
}

export const tally = (files: FileChange[]): [Delta, number][] =>
  (["added", "modified", "removed"] as const)
    .map((delta): [Delta, number] => [delta, files.filter((file) => file.change === delta).length])
    .filter(([, count]) => count > 0);
