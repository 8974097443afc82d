// What a turn was asked, and what it ran.

import { all, Some } from "../parts/lists";
import type { Turn } from "../types";

const DOUBTS: Record<NonNullable<Turn["uncertain"]>, string> = {
  "late-start": "Its first snapshot was slow, so the assistant's first edits may be missing from it.",
  "late-end": "A snapshot was slow, so it may hold edits that came after it.",
  "no-prompt": "Its prompt was not reported, so earlier edits may be missing from it.",
  "no-stop": "Its end was not reported, so it may hold edits of your own.",
};

export const turnTitle = (turn: Turn) => turn.prompt?.split("\n", 1)[0] || `Turn ${turn.id}`;

export function TurnFacts({ turn }: { turn: Turn }) {
  const rest = turn.prompt?.split("\n").slice(1).join("\n").trim();
  return (
    <div class="turn-facts">
      {rest && <p class="message">{rest}</p>}
      <p class="quiet">
        Turn {turn.id} · {turn.client}
        {turn.open && " · still open"}
      </p>
      {turn.uncertain && <p class="note">{DOUBTS[turn.uncertain]}</p>}
      <Some of={all(turn.commands)} first={3}>
        {(command) => <code>$ {command}</code>}
      </Some>
    </div>
  );
}
