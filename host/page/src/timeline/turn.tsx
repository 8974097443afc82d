// What a turn was asked and what it ran, and the dialog that takes it back.

import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, Scope, useAnswer } from "../api";
import { count } from "../format";
import { all, Path, Some } from "../parts/lists";
import { Awaited, Message } from "../parts/states";
import type { Conflict, Range, Restored, Turn } from "../types";
import { OtherBranch, OUTDATED, WillChange } from "./restore";

const DOUBTS: Record<NonNullable<Turn["uncertain"]>, string> = {
  "late-start": "Its first snapshot was slow, so the assistant's first edits may be missing from it.",
  "late-end": "A snapshot was slow, so it may hold edits that came after it.",
  "no-prompt": "Its prompt was not reported, so earlier edits may be missing from it.",
  "no-stop": "Its end was not reported, so it may hold edits of your own.",
};
const CONFLICTS: Record<Conflict["kind"], string> = {
  edited: "Later work changed the same lines, or those beside them.",
  addedThenEdited: "The turn added it, and later work builds on it.",
  removed: "It was removed since.",
  occupied: "Something else is now in its place.",
  unmergeable: "It changed since, and is no text that can be merged.",
  notStored: "It could not be stored before the turn, so what it held is unknown.",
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

type Props = { turn: Turn; onClose: () => void; onDone: (restored: Restored) => void };

export function RevertDialog({ turn, onClose, onDone }: Props) {
  const { project } = useContext(Scope);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const [state, setState] = useState<{ isWorking?: boolean; error?: string }>({});
  const what = `turn ${turn.id}`;
  const preview = useAnswer("revert", state.isWorking ? null : { what, preview: true });
  const planned = preview.data?.restored;
  const confirm = async () => {
    setState({ isWorking: true });
    try {
      const { restored } = await ask("revert", { project, what, plan: planned?.plan });
      if (!restored || restored.preview) return setState({ error: OUTDATED });
      onDone(restored);
      dialog.current?.close();
    } catch (error) {
      setState({ error: (error as Error).message });
    }
  };
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="revert-title">
      <h2 id="revert-title">Take back {what}</h2>
      <div class="preview">
        <Awaited asked={preview} loading={state.isWorking ? "Taking it back…" : "Working out what would change…"}>
          {({ restored, conflicts, range }) =>
            restored ? (
              <>
                <OtherBranch restored={restored} />
                <p class="quiet">
                  {restored.changed.total ? "Later work is kept, and this can be undone." : "No file would change."}
                </p>
                <WillChange restored={restored} />
                {range && restored.changed.total > 0 && <WouldBreak range={range} />}
              </>
            ) : (
              <Some title="Later work is in the way. Take that back first" of={conflicts}>
                {(conflict) => <InTheWay conflict={conflict} />}
              </Some>
            )
          }
        </Awaited>
      </div>
      {state.error && (
        <p class="note" role="alert">
          <Message text={state.error} />
        </p>
      )}
      <footer>
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={!planned?.changed.total} onClick={confirm}>
          Take back {count(planned?.changed.total ?? 0, "file")}
        </button>
      </footer>
    </dialog>
  );
}

function WouldBreak({ range }: { range: Range }) {
  const asked = useAnswer("would_break", range, true);
  if (asked.error) return <p class="quiet">What this breaks was not checked. {asked.error}</p>;
  if (!asked.data) return <p class="quiet">Checking what this would break…</p>;
  return (
    <Some title="Would be broken without it" of={asked.data}>
      {(finding) => finding}
    </Some>
  );
}

function InTheWay({ conflict: { path, kind, lines } }: { conflict: Conflict }) {
  return (
    <>
      <Path path={path} />
      <p class="quiet">{CONFLICTS[kind]}</p>
      <Some of={lines} first={4}>
        {({ line, text, turn }) => (
          <>
            Line {line}, from {turn ? `turn ${turn}` : "no turn"}: <code>{text}</code>
          </>
        )}
      </Some>
    </>
  );
}
