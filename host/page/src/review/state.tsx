// The comments and viewed marks of the range that some diffs are part of.

import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { ask, Scope, useAnswer } from "../api";
import { Failure } from "../parts/states";
import type { Range, Thread } from "../types";

/** The engine takes no more at once. */
const PATHS_AT_ONCE = 5000;

export type Review = {
  range: Range;
  threads: Thread[];
  viewed: Set<string>;
  mark: (paths: string[], viewed: boolean) => void;
};

/** Undefined where diffs can only be read. */
export const Review = createContext<Review | undefined>(undefined);

type Props = {
  range: Range;
  /** A Lens leaves out what the project's own git brought, so its diffs have a base of their own. */
  kind?: "diff" | "lens" | "text";
  children: ComponentChildren;
};

export function Reviewing({ range: asked, kind = "diff", children }: Props) {
  const { project, hasEngine, refresh } = useContext(Scope);
  const marks = useAnswer("viewed", hasEngine && kind !== "text" ? asked : null, { lingers: true });
  const range = kind === "lens" && marks.data ? { ...asked, base: marks.data.lensBase } : asked;
  const comments = useAnswer("comments", hasEngine ? { range } : null, { lingers: true });
  /** Marks that were just set, and that no answer has yet. */
  const [fresh, setFresh] = useState(new Map<string, boolean>());
  const [error, setError] = useState<string>();
  useEffect(() => {
    const known = new Set(marks.data?.paths);
    setFresh((fresh) => new Map([...fresh].filter(([path, viewed]) => known.has(path) !== viewed)));
  }, [marks.data]);
  useEffect(() => setFresh(new Map()), [asked.head]);

  const review = useMemo((): Review => {
    const viewed = new Set(marks.data?.paths);
    for (const [path, isViewed] of fresh) isViewed ? viewed.add(path) : viewed.delete(path);
    const mark = async (paths: string[], viewed: boolean) => {
      setFresh((fresh) => new Map([...fresh, ...paths.map((path) => [path, viewed] as const)]));
      try {
        for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
          await ask("mark_viewed", { project, range, paths: paths.slice(at, at + PATHS_AT_ONCE), viewed });
        }
        setError(undefined);
      } catch (error) {
        setFresh(new Map());
        setError(`The mark was not saved. ${(error as Error).message}`);
      }
      refresh();
    };
    return { range, threads: comments.data?.comments ?? [], viewed, mark };
  }, [range.base, range.head, comments.data, marks.data, fresh]);
  const unread = comments.error ?? marks.error;
  return (
    <Review.Provider value={hasEngine ? review : undefined}>
      <Failure text={error ?? (unread && `Comments or marks are not shown. ${unread}`)} />
      {children}
    </Review.Provider>
  );
}
