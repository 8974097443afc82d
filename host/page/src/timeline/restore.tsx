// Nothing is restored or undone before its preview has been shown.

import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, Scope, useAnswer } from "../api";
import { count, moment, short } from "../format";
import { Path, Some } from "../parts/lists";
import { Awaited, Message } from "../parts/states";
import { Switch } from "../parts/switch";
import type { Restored, Stamp } from "../types";

/** No paths means all. An undo names its restore by that one's `undo`, or else means the last. */
export type Wish = { from: Stamp | null; to: Stamp; paths: string[] } | { undo: string | null };

export const OUTDATED = "Files changed after the preview, so nothing was restored. This is what would change now.";

type Props = { wish: Wish; onClose: () => void; onDone: (restored: Restored) => void };

export function RestoreDialog({ wish, onClose, onDone }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const range = "undo" in wish ? undefined : wish;
  const undo = "undo" in wish ? wish.undo : null;
  const [target, setTarget] = useState(range?.from ?? range?.to);
  const close = () => dialog.current?.close();
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="restore-title">
      <h2 id="restore-title">
        {range ? `Restore ${range.paths[0] ?? "all files"}` : `Undo ${undo ? "this" : "the last"} restore`}
      </h2>
      {range?.from && (
        <Switch
          label="Restore to"
          choices={{ "As before this change": range.from, "As after it": range.to }}
          value={target}
          onChange={setTarget}
        />
      )}
      <Preview
        key={target?.snapshot}
        name={range ? "restore" : "undo"}
        request={range ? { to: target?.snapshot, paths: range.paths } : { undo }}
        {...{ close, onDone }}
      />
    </dialog>
  );
}

type PreviewProps = Pick<Props, "onDone"> & { name: "restore" | "undo"; request: object; close: () => void };

function Preview({ name, request, close, onDone }: PreviewProps) {
  const { project } = useContext(Scope);
  const [state, setState] = useState<{ isWorking?: boolean; error?: string }>({});
  const preview = useAnswer(name, state.isWorking ? null : { ...request, preview: true });
  const total = preview.data?.changed.total ?? 0;
  const confirm = async () => {
    setState({ isWorking: true });
    try {
      const answer = await ask(name, { project, ...request, plan: preview.data?.plan });
      if (answer.preview) return setState({ error: OUTDATED });
      onDone(answer);
      close();
    } catch (error) {
      setState({ error: (error as Error).message });
    }
  };
  return (
    <>
      <div class="preview">
        <Awaited asked={preview} loading={state.isWorking ? "Restoring…" : "Working out what would change…"}>
          {(restored) => (
            <>
              <OtherBranch restored={restored} />
              <p class="quiet">
                To <code>{short(restored.to.snapshot)}</code> “{restored.to.title}”, {moment(restored.to.time)}.{" "}
                {total ? "The files as they are now are saved first, so this can be undone." : "No file would change."}
              </p>
              <WillChange restored={restored} />
            </>
          )}
        </Awaited>
      </div>
      {state.error && (
        <p class="note" role="alert">
          <Message text={state.error} />
        </p>
      )}
      <footer>
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={!total} onClick={confirm}>
          {name === "restore" ? "Restore" : "Put back"} {count(total, "file")}
        </button>
      </footer>
    </>
  );
}

export function WillChange({ restored: { changed, skipped, overwritten = [] } }: { restored: Restored }) {
  return (
    <>
      <Some title="Will change" of={changed}>
        {({ path, change }) => (
          <span class="row">
            <span class={`tag ${change}`}>{change}</span>
            <Path path={path} />
          </span>
        )}
      </Some>
      <Some
        title="Edited after the restore: those edits are saved, then replaced"
        of={{ items: overwritten, total: overwritten.length }}
      >
        {(path) => <Path path={path} />}
      </Some>
      <Some title="Will be left alone" of={skipped}>
        {({ path, reason }) => `${path}: ${reason}`}
      </Some>
    </>
  );
}

export function OtherBranch({ restored: { branches } }: { restored: Restored }) {
  return branches ? (
    <p class="note" role="alert">
      That snapshot was taken on <code>{branches.snapshot}</code>, and git is now on <code>{branches.current}</code>.
      Its files become uncommitted changes there; no branch is switched.
    </p>
  ) : null;
}
