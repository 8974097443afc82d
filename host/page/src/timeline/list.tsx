// The timeline's rows. All have one height, so only those in view are drawn.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { day } from "../format";
import { moveFocus, useKeys, useSize } from "../hooks";
import { baseOf, type Chosen } from "../ranges";
import { go, spell, toRange } from "../route";
import type { Log, Logged, Range } from "../types";
import { SessionEntry, SnapshotEntry } from "./entries";
import { type Row, rowsOf, unfolded } from "./log";

const ROW_HEIGHT = 46;
const SPARE_ROWS = 12;
const LOAD_AHEAD_ROWS = 100;

type Props = { log: Log; chosen: Chosen; today: number; isSearch: boolean; loadOlder: () => void };

export function SnapshotList({ log, chosen, today, isSearch, loadOlder }: Props) {
  const [box, range] = [useRef<HTMLDivElement>(null), chosen.data];
  const { height } = useSize(box);
  const [scrolled, setScrolled] = useState(0);
  const shown = useMemo(() => (isSearch ? log.snapshots : unfolded(log.snapshots, range?.head)), [log, range?.head]);
  const rows = useMemo(() => rowsOf(shown), [shown]);
  const places = useMemo(() => new Map(rows.map((row, at) => [row.first.snapshot, at])), [rows]);
  const isMarked = useMemo(
    () => marking(log, range, isSearch || chosen.spelt === "unseen"),
    [log, range?.base, range?.head],
  );
  /** Where a selection with Shift began, and where it has got to. */
  const ends = useRef<{ anchor: Logged; cursor: Logged; spelt: string }>(undefined);

  const place = (row: Logged) => places.get(row.snapshot) ?? 0;
  const newest = shown.find(isMarked);
  const current =
    range && ends.current?.spelt === spell(range) ? ends.current : newest && { anchor: newest, cursor: newest };
  const select = (cursor: Logged, isExtending: boolean, replace = false) => {
    const anchor = (isExtending && current?.anchor) || cursor;
    const [newer, older] = place(anchor) < place(cursor) ? [anchor, cursor] : [cursor, anchor];
    ends.current = { anchor, cursor, spelt: spell({ base: baseOf(older), head: newer.snapshot }) };
    go(toRange(ends.current.spelt), replace);
  };
  const move = (by: number) => (event: KeyboardEvent) => {
    const next = shown[current ? shown.findIndex((row) => row.snapshot === current.cursor.snapshot) + by : 0];
    if (next) select(next, event.shiftKey, true);
  };
  useKeys({ j: move(1), k: move(-1) });

  // Once for each choice, so that new snapshots do not pull the list away from a reader.
  useLayoutEffect(() => {
    if (!current || !box.current || !height) return;
    const top = place(current.cursor) * ROW_HEIGHT;
    const [least, most] = [top + 2 * ROW_HEIGHT - height, top - 2 * ROW_HEIGHT];
    const isFar = Math.abs(top - box.current.scrollTop) > 2 * height;
    box.current.scrollTop = isFar ? most : Math.min(most, Math.max(box.current.scrollTop, least));
    setScrolled(box.current.scrollTop);
  }, [chosen.spelt, !current, !height]);

  const first = Math.max(0, Math.floor(scrolled / ROW_HEIGHT) - SPARE_ROWS);
  const last = first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS;
  useEffect(() => {
    if (log.more && last + LOAD_AHEAD_ROWS > rows.length) loadOlder();
  }, [last, rows]);

  const drawn = rows.slice(first, last);
  const snapshots = drawn.filter(({ type }) => type === "snapshot").map((row) => row.first);
  const tabStop = snapshots.find(isMarked) ?? snapshots[0];
  const draw = (row: Row) => {
    const key = `${row.type} ${row.first.snapshot}`;
    if (row.type === "session") return <SessionEntry key={key} session={row.session} chosen={chosen} />;
    return row.type === "day" ? (
      <h2 key={key} class="entry day">
        {day(row.first.time, today)}
      </h2>
    ) : (
      <SnapshotEntry
        key={key}
        row={row.first}
        isMarked={isMarked(row.first)}
        isTabStop={row.first === tabStop}
        onPick={(isExtending) => select(row.first, isExtending)}
      />
    );
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the buttons in it.
    <div
      class="entries"
      ref={box}
      onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
      onKeyDown={(event) => moveFocus(event, "button.entry")}
    >
      <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {drawn.map(draw)}
      </div>
      {log.more && <p class="state loading">Reading older snapshots…</p>}
    </div>
  );
}

/** Whether a row is part of the range. Where the rows are not all that lie in it, only its newest is. */
function marking(log: Log, range: Range | undefined, onlyNewest: boolean): (row: Logged) => boolean {
  const order = new Map(log.snapshots.map((row, at) => [row.snapshot, at]));
  const head = order.get(range?.head ?? "");
  const newest = log.snapshots[head ?? -1];
  if (!range || head === undefined || !newest) return () => false;
  const isOneRow = onlyNewest || newest.base === range.base || newest.turn?.base === range.base;
  const base = isOneRow ? head + 1 : (order.get(range.base ?? "") ?? order.size);
  return ({ snapshot }) => head <= (order.get(snapshot) ?? -1) && (order.get(snapshot) ?? -1) < base;
}
