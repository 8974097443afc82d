// The timeline's rows. All have one height, so only those in view are drawn.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, day, time } from "../format";
import { useKeys, useSize } from "../hooks";
import { go, spell } from "../route";
import type { Log, Logged, Range } from "../types";
import { endsTurn, type Row, rowsOf, unfolded } from "./log";
import { happened, names } from "./summary";
import { turnTitle } from "./turn";

const ROW_HEIGHT = 46;
const SPARE_ROWS = 12;
const LOAD_AHEAD_ROWS = 100;
const KINDS: Record<string, string> = {
  checkpoint: "Checkpoint",
  foreign: "Commit",
  git: "Git",
  restore: "Restore",
  initial: "First snapshot",
  "session-start": "Before the session",
  "session-end": "End of the session",
};

type Props = { log: Log; range?: Range; loadOlder: () => void };

export function SnapshotList({ log, range, loadOlder }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const { height } = useSize(box);
  const [scrolled, setScrolled] = useState(0);
  const shown = useMemo(() => unfolded(log.snapshots, range?.head), [log, range?.head]);
  const rows = useMemo(() => rowsOf(shown), [shown]);
  const places = useMemo(() => new Map(rows.map((row, at) => [row.first.snapshot, at])), [rows]);
  /** Where a selection with Shift began, and where it has got to. */
  const ends = useRef<{ anchor: Logged; cursor: Logged; spelt: string }>(undefined);

  const place = (snapshot: Logged) => places.get(snapshot.snapshot) ?? 0;
  const head = places.get(range?.head ?? "") ?? -1;
  const newest = rows[head]?.first;
  const isOneSnapshot =
    newest?.base === range?.base || (newest && endsTurn(newest) && newest.turn?.base === range?.base);
  const base = isOneSnapshot ? head + 1 : (places.get(range?.base ?? "") ?? (head < 0 ? -1 : rows.length));
  const current =
    range && ends.current?.spelt === spell(range) ? ends.current : newest && { anchor: newest, cursor: newest };

  const select = (cursor: Logged, isExtending: boolean, replace = false) => {
    const anchor = (isExtending && current?.anchor) || cursor;
    const [newer, older] = place(anchor) < place(cursor) ? [anchor, cursor] : [cursor, anchor];
    // A checkpoint that only gave a title to the rows before it stands for their work.
    const own = older.files === 0 && older.work ? older.work.base : older.base;
    const base = endsTurn(older) && older.turn ? older.turn.base : own;
    ends.current = { anchor, cursor, spelt: spell({ base, head: newer.snapshot }) };
    go({ range: ends.current.spelt }, replace);
  };
  const move = (by: number) => (event: KeyboardEvent) => {
    const next = shown[current ? shown.findIndex((it) => it.snapshot === current.cursor.snapshot) + by : 0];
    if (!next || !box.current) return;
    select(next, event.shiftKey, true);
    const top = place(next) * ROW_HEIGHT;
    box.current.scrollTop = Math.min(
      top - 2 * ROW_HEIGHT,
      Math.max(box.current.scrollTop, top + 2 * ROW_HEIGHT - height),
    );
  };
  useKeys({ j: move(1), k: move(-1) });

  const first = Math.max(0, Math.floor(scrolled / ROW_HEIGHT) - SPARE_ROWS);
  const last = first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS;
  useEffect(() => {
    if (last + LOAD_AHEAD_ROWS > rows.length) loadOlder();
  }, [last, rows]);

  const draw = (row: Row, at: number) => {
    const { first: it } = row;
    const key = `${row.type} ${it.snapshot}`;
    if (row.type === "day")
      return (
        <h2 key={key} class="entry day">
          {day(it.time)}
        </h2>
      );
    if (row.type === "session") {
      const { base, head, description, author } = row.session;
      return (
        <button
          type="button"
          key={key}
          class="entry session"
          onClick={() => go({ range: head ? spell({ base, head }) : "session" })}
        >
          <span class="title">{description}</span>
          <span class="facts">Session · {author}</span>
          {!head && <span class="aside tag added">open</span>}
        </button>
      );
    }
    if (it.turn && endsTurn(it)) {
      const facts = [
        `Turn ${it.turn.id}`,
        it.turn.client,
        happened((it.work ?? it).summary),
        it.turn.uncertain && "uncertain",
      ];
      return (
        <button
          type="button"
          key={key}
          class={classes("entry snapshot checkpoint turn", it.session && "in-session")}
          aria-pressed={at >= head && at < base}
          onClick={(event) => select(it, event.shiftKey)}
        >
          <span class="title">{turnTitle(it.turn)}</span>
          <span class="facts">{facts.filter(Boolean).join(" · ")}</span>
          {it.turn.open ? <span class="aside tag added">open</span> : <time class="aside">{time(it.time)}</time>}
        </button>
      );
    }
    const isWritten = it.kind === "checkpoint" || it.kind === "foreign";
    const isUntitled = it.kind === "automatic" || it.kind === "pending";
    const { summary } = it.files === 0 && it.work ? it.work : it;
    return (
      <button
        type="button"
        key={key}
        class={classes(
          "entry snapshot",
          it.kind,
          !it.inHead && "beside",
          it.session && "in-session",
          it.turn && "in-turn",
        )}
        aria-pressed={at >= head && at < base}
        onClick={(event) => select(it, event.shiftKey)}
      >
        <span class="title">{isUntitled ? names(summary) || it.title : it.title}</span>
        <span class="facts">
          {[KINDS[it.kind] ?? "Automatic", happened(summary), isWritten && it.author, !isUntitled && names(summary)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <time class="aside">{time(it.time)}</time>
      </button>
    );
  };
  return (
    <div class="entries" ref={box} onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}>
      <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {rows.slice(first, last).map((row, at) => draw(row, first + at))}
      </div>
      {log.more && <p class="state loading">Reading older snapshots…</p>}
    </div>
  );
}
