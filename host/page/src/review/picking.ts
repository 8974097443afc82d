// Picks the lines for a comment: a click or Enter on a line's number, and Shift for a range.

import { useContext, useState } from "preact/hooks";
import type { FileDiff } from "../diff/parse";
import { moveFocus } from "../hooks";
import type { Side, SideLines } from "../types";
import { isIn, useWriting } from "./composer";
import { Review } from "./state";

function lineOf(target: EventTarget | null | undefined): SideLines | undefined {
  const { side, line } = (target instanceof Element && target.closest<HTMLElement>(".gutter")?.dataset) || {};
  return side ? { side: side as Side, start: Number(line), end: Number(line) } : undefined;
}

/** A range has lines of one side only. */
const joined = (one: SideLines, other: SideLines): SideLines =>
  one.side === other.side
    ? { ...one, start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) }
    : one;

export function usePicking({ path, was }: FileDiff) {
  const [review, { writing, begin }] = [useContext(Review), useWriting()];
  /** What Shift and the arrow keys have covered, from `first`. */
  const [keyed, setKeyed] = useState<{ first: SideLines; all: SideLines }>();
  const written =
    review && writing?.lines && isIn(writing, review.range, { path, was })
      ? { ...writing.lines, side: writing.side }
      : undefined;

  const onClick = (event: MouseEvent) => {
    const line = lineOf(event.target);
    if (!line || !review) return;
    const isByKey = event.detail === 0;
    const extended = event.shiftKey && written?.side === line.side ? joined(written, line) : line;
    const { side, start, end } = (isByKey && keyed?.all) || extended;
    begin({ range: review.range, path: (side === "base" && was) || path, side, lines: { start, end } });
    setKeyed(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const [from, to] = [lineOf(event.target), lineOf(moveFocus(event, ".gutter"))];
    if (!from || !to) return;
    const { first, all } = keyed ?? { first: from, all: from };
    setKeyed(event.shiftKey ? { first, all: to.side === first.side ? joined(first, to) : all } : undefined);
  };
  return { picked: keyed?.all ?? written, isWriting: !!written, onClick, onKeyDown };
}
