// Which range is shown, and the list to pick another from.

import { useContext, useRef } from "preact/hooks";
import { type Asked, Scope, useAnswer } from "./api";
import { short } from "./format";
import { go, isRangeName, rangeNames, toRange, unspell } from "./route";
import type { Logged, NamedRanges, Range } from "./types";

export type Chosen = Asked<Range> & {
  /** As the address has it: a name, two hashes with `..` between them, or the one hash of a row. */
  spelt: string;
  named?: NamedRanges;
  /** The name is of a range that does not exist yet. */
  isAbsent: boolean;
};

export const endsTurn = (row: Logged) => row.turn?.head === row.snapshot;

/** A turn stands for all its work, and so does a checkpoint that only gave a title to the rows before it. */
export function baseOf(row: Logged): string | null {
  if (row.turn && endsTurn(row)) return row.turn.base;
  return row.files === 0 && row.work ? row.work.base : row.base;
}

/** While `isHeld`, a named range does not move on with the history. */
export function useRange(spelt: string, today: number, isHeld: boolean): Chosen {
  const { hasEngine } = useContext(Scope);
  const named = useAnswer("ranges", hasEngine ? { from: new Date(today * 1000).toISOString() } : null, {
    lingers: true,
  });
  const unseen = useAnswer("unseen", hasEngine && spelt === "unseen" ? {} : null);
  const isRow = hasEngine && !isRangeName(spelt) && !spelt.includes("..");
  const log = useAnswer("log", isRow ? { to: spelt, limit: 1 } : null, { fixed: true });
  const row = log.data?.snapshots[0];
  const [source, range]: [Asked<unknown>, Range | null | undefined] =
    spelt === "unseen"
      ? [unseen, unseen.data?.range]
      : isRangeName(spelt) && spelt !== "unseen"
        ? [named, named.data?.[spelt]]
        : isRow
          ? [log, row && { base: baseOf(row), head: row.snapshot }]
          : [named, unspell(spelt)];
  const last = useRef<{ spelt: string; range?: Range | null }>({ spelt });
  if (!isHeld || last.current.spelt !== spelt || !last.current.range) last.current = { spelt, range };
  const data = last.current.range ?? undefined;
  return { ...source, data, spelt, named: named.data, isAbsent: last.current.range === null };
}

export function labelOf({ spelt, data }: Chosen): string {
  return isRangeName(spelt) ? rangeNames[spelt] : `${short(data?.base ?? null)} → ${short(data?.head ?? spelt)}`;
}

export function RangePicker({ chosen }: { chosen: Chosen }) {
  const { spelt, named } = chosen;
  return (
    <select aria-label="Range" value={spelt} onChange={({ currentTarget }) => go(toRange(currentTarget.value))}>
      {Object.entries(rangeNames).map(([name, title]) => (
        <option key={name} value={name} disabled={name === "session" && !named?.session}>
          {title}
        </option>
      ))}
      {!isRangeName(spelt) && <option value={spelt}>{labelOf(chosen)}</option>}
    </select>
  );
}

export const whyAbsent = (spelt: string) =>
  spelt === "unseen"
    ? {
        title: "Nothing is marked as viewed yet",
        next: "Tick Viewed on the files of any diff. This range then has all that you have not seen.",
      }
    : { title: "This project has had no session", next: "Pick another range above." };
