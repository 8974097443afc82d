// What one row of the timeline says.

import { classes, time } from "../format";
import { type Chosen, endsTurn } from "../ranges";
import { go, spell, toRange } from "../route";
import type { Logged, Session } from "../types";
import { happened, names } from "./summary";
import { turnTitle } from "./turn";

const KINDS: Record<string, string> = {
  checkpoint: "Checkpoint",
  foreign: "Commit",
  git: "Git",
  restore: "Restore or revert",
  initial: "First snapshot",
  "session-start": "Before the session",
  "session-end": "End of the session",
};

export function SessionEntry({
  session: { base, head, description, author },
  chosen,
}: {
  session: Session;
  chosen: Chosen;
}) {
  const spelt = head ? spell({ base, head }) : "session";
  const isMarked = head ? !!chosen.data && spell(chosen.data) === spelt : chosen.spelt === spelt;
  return (
    <button
      type="button"
      class="entry session"
      tabIndex={-1}
      aria-pressed={isMarked}
      onClick={() => go(toRange(spelt))}
    >
      <span class="title">{description}</span>
      <span class="facts">Session · {author}</span>
      {!head && <span class="aside tag added">open</span>}
    </button>
  );
}

type Props = { row: Logged; isMarked: boolean; isTabStop: boolean; onPick: (isExtending: boolean) => void };

export function SnapshotEntry({ row, isMarked, isTabStop, onPick }: Props) {
  const turn = endsTurn(row) ? row.turn : undefined;
  const { title, facts, looks } = turn
    ? {
        title: turnTitle(turn),
        facts: [`Turn ${turn.id}`, turn.client, happened((row.work ?? row).summary), turn.uncertain && "uncertain"],
        looks: "checkpoint turn",
      }
    : describe(row);
  return (
    <button
      type="button"
      class={classes("entry snapshot", looks, row.session && "in-session")}
      tabIndex={isTabStop ? 0 : -1}
      aria-pressed={isMarked}
      onClick={(event) => onPick(event.shiftKey)}
    >
      <span class="title">{title}</span>
      <span class="facts">{facts.filter(Boolean).join(" · ")}</span>
      {turn?.open ? <span class="aside tag added">open</span> : <time class="aside">{time(row.time)}</time>}
    </button>
  );
}

function describe(row: Logged) {
  const isWritten = row.kind === "checkpoint" || row.kind === "foreign";
  const isUntitled = row.kind === "automatic" || row.kind === "pending";
  const { summary } = row.files === 0 && row.work ? row.work : row;
  return {
    title: isUntitled ? names(summary) || row.title : row.title,
    facts: [KINDS[row.kind] ?? "Automatic", happened(summary), isWritten && row.author, !isUntitled && names(summary)],
    looks: classes(row.kind, !row.inHead && "beside", row.turn && "in-turn"),
  };
}
