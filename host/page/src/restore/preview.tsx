// What a restore or a take-back would do.

import { useMemo } from "preact/hooks";
import { useAnswer } from "../api";
import { parseFiles } from "../diff/parse";
import { PlainHunks } from "../diff/plain";
import { moment, short } from "../format";
import { all, Path, Some } from "../parts/lists";
import type { Conflict, Range, Restored, Reverted } from "../types";

/** Of one file's diff. */
const PREVIEW_BYTES = 16 << 10;
const CONFLICTS: Record<Conflict["kind"], string> = {
  edited: "Later work changed the same lines, or those beside them.",
  addedThenEdited: "The change added it, and later work builds on it.",
  removed: "It was removed since.",
  occupied: "Something else is now in its place.",
  unmergeable: "It changed since, and is no text that can be merged.",
  notStored: "It could not be stored before the change, so what it held is unknown.",
};

export function RestorePreview({ restored }: { restored: Restored }) {
  const { to, changed } = restored;
  return (
    <>
      <OtherBranch restored={restored} />
      <p class="quiet">
        To <code>{short(to.snapshot)}</code> “{to.title}”, {moment(to.time)}.{" "}
        {changed.total ? "The files as they are now are saved first, so this can be undone." : "No file would change."}
      </p>
      <WillChange restored={restored} />
    </>
  );
}

export function RevertPreview({ reverted: { restored, conflicts, range } }: { reverted: Reverted }) {
  if (!restored) {
    return (
      <Some title="Later work is in the way. Take that back first" of={conflicts}>
        {(conflict) => <InTheWay conflict={conflict} />}
      </Some>
    );
  }
  const { total } = restored.changed;
  return (
    <>
      <OtherBranch restored={restored} />
      <p class="quiet">{total ? "Later work is kept, and this can be undone." : "No file would change."}</p>
      <WillChange restored={restored} />
      {range && total > 0 && <WouldBreak range={range} />}
      {range && total === 1 && <Lines range={range} />}
    </>
  );
}

function WillChange({ restored: { changed, skipped, overwritten = [] } }: { restored: Restored }) {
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
      <Some title="Edited after the restore: those edits are saved, then replaced" of={all(overwritten)}>
        {(path) => <Path path={path} />}
      </Some>
      <Some title="Will be left alone" of={skipped}>
        {({ path, reason }) => `${path}: ${reason}`}
      </Some>
    </>
  );
}

function OtherBranch({ restored: { branches } }: { restored: Restored }) {
  return branches ? (
    <p class="note" role="alert">
      That snapshot was taken on <code>{branches.snapshot}</code>, and git is now on <code>{branches.current}</code>.
      Its files become uncommitted changes there; no branch is switched.
    </p>
  ) : null;
}

function Lines({ range: { base, head } }: { range: Range }) {
  const asked = useAnswer("diff", { from: base, to: head, maxBytes: PREVIEW_BYTES }, { fixed: true });
  const changed = asked.data?.files.items[0];
  const file = useMemo(() => parseFiles(changed?.diff ?? "")[0], [changed]);
  return file ? (
    <div class="file">
      {file.remark && <p class="remark">{file.remark}</p>}
      <PlainHunks path={file.path} stretches={file.stretches} />
      {changed?.cut && <p class="remark">The rest is not shown.</p>}
    </div>
  ) : null;
}

function WouldBreak({ range }: { range: Range }) {
  const asked = useAnswer("would_break", range, { fixed: true });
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
