import { useState } from "preact/hooks";
import type { Asked } from "../api";
import { count } from "../format";
import { Awaited, Message } from "../parts/states";
import { isRangeName, rangeNames } from "../route";
import type { Range, Restored, Turn } from "../types";
import { Changes } from "./changes";
import { SnapshotList } from "./list";
import { useLog } from "./log";
import { RestoreDialog, type Wish } from "./restore";
import { RevertDialog, turnTitle } from "./turn";

export function TimelineView({ range, chosen }: { range: Asked<Range>; chosen: string }) {
  const log = useLog();
  const [wish, setWish] = useState<Wish>();
  const [reverting, setReverting] = useState<Turn>();
  const [done, setDone] = useState<Restored & { wasUndo: boolean }>();
  const { base, head } = range.data ?? {};
  const only = log.data?.snapshots.find((it) => it.snapshot === head && (it.base === base || it.work?.base === base));
  const session = log.data?.snapshots.find((it) => it.session?.head === head && it.session?.base === base)?.session;
  const turn = log.data?.snapshots.find((row) => row.turn?.head === head && row.turn?.base === base)?.turn;
  const name = isRangeName(chosen) ? rangeNames[chosen] : (only?.title ?? session?.description);
  const title = turn ? turnTitle(turn) : (name ?? "Between two snapshots");
  return (
    <main class="timeline">
      <aside aria-label="Snapshots">
        <Awaited asked={log} loading="Reading the history…">
          {(data) => <SnapshotList log={data} range={range.data} loadOlder={log.loadOlder} />}
        </Awaited>
        {log.data?.warnings?.map((warning) => (
          <p key={warning} class="note" role="alert">
            <Message text={warning} />
          </p>
        ))}
        <p class="hint">
          <kbd>J</kbd> <kbd>K</kbd> move · <kbd>Shift</kbd> selects a range
          <span class="grow" />
          <button type="button" class="plain" onClick={() => setWish({ undo: null })}>
            Take back the last restore…
          </button>
        </p>
      </aside>
      <Awaited asked={range} loading="Reading the history…">
        {(it) => (
          <Changes
            key={chosen}
            title={title}
            row={only}
            turn={turn}
            range={it}
            onRestore={setWish}
            onRevert={setReverting}
          />
        )}
      </Awaited>
      {wish && (
        <RestoreDialog
          wish={wish}
          onClose={() => setWish(undefined)}
          onDone={(it) => setDone({ ...it, wasUndo: "undo" in wish })}
        />
      )}
      {reverting && (
        <RevertDialog
          turn={reverting}
          onClose={() => setReverting(undefined)}
          onDone={(restored) => setDone({ ...restored, wasUndo: false })}
        />
      )}
      {done && (
        <div class="toast" role="status">
          <span>
            {done.wasUndo ? "Undone: put back" : "Restored"} {count(done.changed.total, "file")}.
            {done.skipped.items.map(({ path, reason }) => (
              <small key={path}>
                Left {path}: {reason}
              </small>
            ))}
          </span>
          {!done.wasUndo && done.changed.total > 0 && (
            <button type="button" onClick={() => setWish({ undo: done.undo })}>
              Undo
            </button>
          )}
          <button type="button" onClick={() => setDone(undefined)}>
            Close
          </button>
        </div>
      )}
    </main>
  );
}
