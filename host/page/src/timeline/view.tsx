import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { useKeys } from "../hooks";
import { Awaited, Empty, Failure } from "../parts/states";
import { type Chosen, whyAbsent } from "../ranges";
import { Wishes } from "../restore/wishes";
import { go, isRangeName, type Route, rangeNames } from "../route";
import type { Logged, Range } from "../types";
import { Changes } from "./changes";
import { SnapshotList } from "./list";
import { useLog } from "./log";
import { turnTitle } from "./turn";

const FOUND_AT_ONCE = 200;
/** The whole history is read for a search, so it waits for a pause in the typing. */
const TYPING_MS = 200;

export function TimelineView({ route, chosen, today }: { route: Route; chosen: Chosen; today: number }) {
  const range = chosen.data;
  // Its own row may be far down the log.
  const own = useAnswer("log", range ? { to: range.head, limit: 1 } : null).data?.snapshots ?? [];
  const log = useLog(own[0]);
  const words = route.search?.trim();
  const [limit, setLimit] = useState(FOUND_AT_ONCE);
  const found = useAnswer("log", words ? { words, limit } : null, { lingers: limit > FOUND_AT_ONCE });
  useEffect(() => setLimit(FOUND_AT_ONCE), [words]);
  const [wish, undo] = [useContext(Wishes), useAnswer("last_restore", {}).data?.undo];
  const { row, session, turn } = subjectOf(range, own.concat(log.data?.snapshots ?? []));
  const name = isRangeName(chosen.spelt) ? rangeNames[chosen.spelt] : (session?.description ?? row?.title);
  const title = turn ? turnTitle(turn) : (name ?? (own.length ? "Between two snapshots" : ""));
  const loadOlder = words ? () => found.data?.snapshots.length === limit && setLimit(limit * 3) : log.loadOlder;
  return (
    <main class="timeline">
      <aside aria-label="Snapshots">
        <SearchField words={route.search ?? ""} />
        <Awaited asked={words ? found : log} loading="Reading the history…">
          {(data) =>
            data.snapshots.length ? (
              <SnapshotList key={words} log={data} isSearch={!!words} {...{ chosen, today, loadOlder }} />
            ) : (
              <Empty title="Nothing matches" next="It looks in prompts, titles and the paths of changed files." />
            )
          }
        </Awaited>
        {log.data?.warnings?.map((warning) => (
          <Failure key={warning} text={warning} />
        ))}
        <p class="hint">
          <kbd>J</kbd> <kbd>K</kbd> move · <kbd>Shift</kbd> selects a range
          <span class="grow" />
          {undo && (
            <button type="button" class="plain" onClick={() => wish({ kind: "undo", undo })}>
              Undo the last restore or revert…
            </button>
          )}
        </p>
      </aside>
      {chosen.isAbsent ? (
        <Empty {...whyAbsent(chosen.spelt)} />
      ) : (
        <Awaited asked={chosen} loading="Reading the history…">
          {(range) => <Changes key={chosen.spelt} {...{ title, row, turn, range }} target={route.file} />}
        </Awaited>
      )}
    </main>
  );
}

/** The row, session and turn that have exactly this range. */
function subjectOf(range: Range | undefined, rows: Logged[]) {
  const isIt = (other?: { base: string | null; head: string | null } | null) =>
    !!range && other?.base === range.base && other.head === range.head;
  return {
    row: rows.find(({ snapshot: head, base, work }) => isIt({ base, head }) || isIt(work && { ...work, head })),
    session: rows.find(({ session }) => isIt(session))?.session,
    turn: rows.find(({ turn }) => isIt(turn))?.turn,
  };
}

function SearchField({ words }: { words: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(words);
  useKeys({ s: () => field.current?.select() });
  useEffect(() => setTyped((typed) => (document.activeElement === field.current ? typed : words)), [words]);
  useEffect(() => {
    const timer = setTimeout(() => typed !== words && go({ search: typed }, true), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const leadToResults = ({ key }: KeyboardEvent) => {
    if (key === "Enter" || key === "ArrowDown") document.querySelector<HTMLElement>(".entry.snapshot")?.focus();
  };
  return (
    <input
      ref={field}
      type="search"
      placeholder="Search prompts, titles, paths   S"
      aria-label="Search the timeline"
      value={typed}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter") event.preventDefault();
        leadToResults(event);
      }}
    />
  );
}
