// Nothing is restored, taken back or undone before its preview has been shown.

import { useState } from "preact/hooks";
import { useAnswer, useWrite } from "../api";
import { count } from "../format";
import { Dialog } from "../parts/dialog";
import { Awaited, Failure } from "../parts/states";
import { Switch } from "../parts/switch";
import type { Restored, Reverted, Stamp } from "../types";
import { RestorePreview, RevertPreview } from "./preview";

type RestoreWish = { kind: "restore"; from: Stamp | null; to: Stamp; path?: string };
/** An undo names its restore by that one's `undo`. */
export type Wish = RestoreWish | { kind: "revert"; title: string; request: object } | { kind: "undo"; undo: string };

const OUTDATED = "Files changed after the preview, so nothing was restored. This is what would change now.";
const VERBS = { restore: "Restore", revert: "Take back", undo: "Put back" };

type Props<W = Wish> = { wish: W; onClose: () => void; onDone: (restored: Restored) => void };

export function WishDialog({ wish, onClose, onDone }: Props) {
  if (wish.kind === "restore") return <RestoreDialog {...{ wish, onClose, onDone }} />;
  const [title, request] =
    wish.kind === "undo" ? ["Undo this restore", { undo: wish.undo }] : [`Take back ${wish.title}`, wish.request];
  return (
    <Dialog title={title} onClose={onClose}>
      {(close) => <Confirming kind={wish.kind} {...{ request, close, onDone }} />}
    </Dialog>
  );
}

function RestoreDialog({ wish: { from, to, path: file = "" }, onClose, onDone }: Props<RestoreWish>) {
  const [target, setTarget] = useState(from ?? to);
  const [path, setPath] = useState(file);
  const names = file.split("/");
  const folders = names.slice(1).map((_, up) => names.slice(0, -1 - up).join("/"));
  return (
    <Dialog title={`Restore ${path || "all files"}`} onClose={onClose}>
      {(close) => (
        <>
          <div class="toolbar">
            {from && (
              <Switch
                label="Restore to"
                choices={{ "As before this change": from, "As after it": to }}
                value={target}
                onChange={setTarget}
              />
            )}
            {folders.length > 0 && (
              <select
                aria-label="What to restore"
                value={path}
                onChange={(event) => setPath(event.currentTarget.value)}
              >
                <option value={file}>This file</option>
                {folders.map((folder) => (
                  <option key={folder} value={folder}>
                    The folder {folder}
                  </option>
                ))}
              </select>
            )}
          </div>
          <Confirming
            kind="restore"
            request={{ to: target.snapshot, paths: path ? [path] : [] }}
            {...{ close, onDone }}
          />
        </>
      )}
    </Dialog>
  );
}

type ConfirmingProps = Pick<Props, "onDone"> & { kind: Wish["kind"]; request: object; close: () => void };

const outcomeOf = (answer?: Restored | Reverted) => (answer && "conflicts" in answer ? answer.restored : answer);

function Confirming({ kind, request, close, onDone }: ConfirmingProps) {
  const { write, isWorking, error } = useWrite();
  const [isOutdated, setOutdated] = useState(false);
  const preview = useAnswer(kind, isWorking ? null : { ...request, preview: true });
  const planned = outcomeOf(preview.data);
  const confirm = async () => {
    const answer = await write(kind, { ...request, plan: planned?.plan });
    const outcome = outcomeOf(answer);
    if (!outcome || outcome.preview) return answer && setOutdated(true);
    onDone(outcome);
    close();
  };
  return (
    <>
      <div class="preview">
        <Awaited asked={preview} loading={isWorking ? "Writing the files…" : "Working out what would change…"}>
          {(answer) =>
            "conflicts" in answer ? <RevertPreview reverted={answer} /> : <RestorePreview restored={answer} />
          }
        </Awaited>
      </div>
      <Failure text={error ?? (isOutdated ? OUTDATED : undefined)} />
      <footer>
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={!planned?.changed.total} onClick={confirm}>
          {VERBS[kind]} {planned && count(planned.changed.total, "file")}
        </button>
      </footer>
    </>
  );
}
