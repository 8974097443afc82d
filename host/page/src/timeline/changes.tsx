// The files that differ over a range.

import { useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { parseFiles } from "../diff/parse";
import { FileBody, FileFrame } from "../diff/view";
import { count, moment, short } from "../format";
import { useKeys, useSeen } from "../hooks";
import { Awaited, Empty, Message } from "../parts/states";
import { Switch } from "../parts/switch";
import { go, link, spell } from "../route";
import type { Diff, FileChange, Logged, Range, Turn } from "../types";
import type { Wish } from "./restore";
import { TurnFacts } from "./turn";

const FILES_AT_ONCE = 100;
const MAX_DIFF_BYTES = 1 << 20;
let prefersSplit = false;

type Props = {
  title: string;
  row?: Logged;
  turn?: Turn;
  range: Range;
  onRestore: (wish: Wish) => void;
  onRevert: (turn: Turn) => void;
};

export function Changes({ range, ...rest }: Props) {
  const asked = useAnswer("diff", { from: range.base ?? "", to: range.head, namesOnly: true }, true);
  return (
    <article class="changes">
      <Awaited asked={asked} loading="Comparing…">
        {(diff) => <Files diff={diff} {...rest} />}
      </Awaited>
    </article>
  );
}

function Files({ title, row, turn, diff, onRestore, onRevert }: Omit<Props, "range"> & { diff: Diff }) {
  const { from, to, files } = diff;
  const [isSplit, setSplit] = useState(prefersSplit);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(FILES_AT_ONCE);
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  prefersSplit = isSplit;
  const matching = [...files.items.entries()].filter(([, file]) =>
    file.path.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <>
      <header>
        <h1>{title}</h1>
        {row?.message && <p class="message">{row.message}</p>}
        {turn && <TurnFacts turn={turn} />}
        <p class="quiet">
          {count(files.total, "file")} · {moment(to.time)} ·{" "}
          <code>{`${short(from?.snapshot ?? null)} → ${short(to.snapshot)}`}</code>
        </p>
        <div class="toolbar">
          <input
            ref={field}
            type="search"
            class="grow"
            placeholder="Filter files"
            aria-label="Filter files"
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          <Switch label="Layout" choices={{ Unified: false, Split: true }} value={isSplit} onChange={setSplit} />
          {!turn && row?.work && row.files > 0 && (
            <Switch
              label="Extent"
              choices={{ "Last step": row.base, "Whole checkpoint": row.work.base }}
              value={from?.snapshot ?? null}
              onChange={(base) => go({ range: spell({ base, head: to.snapshot }) })}
            />
          )}
          <a class="button" href={link({ view: "lens" })}>
            Read as a Lens
          </a>
          {turn && (
            <button type="button" onClick={() => onRevert(turn)}>
              Take this back…
            </button>
          )}
          <button type="button" onClick={() => onRestore({ from, to, paths: [] })}>
            Restore all…
          </button>
        </div>
      </header>
      {files.total === 0 && (
        <Empty title="Nothing changed here" next="Edits appear within seconds. Or pick a snapshot, or another range." />
      )}
      {files.total > 0 && matching.length === 0 && <Empty title="No file matches" next="Shorten the filter." />}
      {matching.slice(0, limit).map(([offset, file]) => (
        <File
          key={file.path}
          {...{ diff, file, offset, isSplit }}
          onRestore={() => onRestore({ from, to, paths: [file.path] })}
        />
      ))}
      {matching.length > limit && (
        <button type="button" onClick={() => setLimit(limit * 3)}>
          {count(matching.length - limit, "more file")}
        </button>
      )}
    </>
  );
}

type FileProps = { diff: Diff; file: FileChange; offset: number; isSplit: boolean; onRestore: () => void };

function File({ diff: { from, to }, file: { path, change }, offset, isSplit, onRestore }: FileProps) {
  const place = useRef<HTMLDivElement>(null);
  const request = { from: from?.snapshot ?? "", to: to.snapshot, offset, limit: 1, maxBytes: MAX_DIFF_BYTES };
  const asked = useAnswer("diff", useSeen(place) ? request : null, true);
  const own = asked.data?.files.items[0];
  const file = useMemo(() => parseFiles(own?.diff ?? "")[0], [own?.diff]);
  const action = (
    <button type="button" class="plain" aria-label={`Restore ${path}`} onClick={onRestore}>
      Restore…
    </button>
  );
  return (
    <div ref={place}>
      <FileFrame {...{ path, change, file, action }}>
        {() => (
          <Awaited asked={asked} loading="Comparing…">
            {() => (
              <>
                {file && <FileBody file={file} isSplit={isSplit} />}
                {own?.cut && (
                  <p class="remark">
                    <Message text="The diff is cut at 1 MiB. `shadowlens diff` prints all of it." />
                  </p>
                )}
              </>
            )}
          </Awaited>
        )}
      </FileFrame>
    </div>
  );
}
