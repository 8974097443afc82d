// The files that differ over a range.

import { useContext, useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { FileBody } from "../diff/body";
import { FileFrame } from "../diff/frame";
import { parseFiles, tallyOf } from "../diff/parse";
import { count, moment, number, short } from "../format";
import { useKeys, useSeen } from "../hooks";
import { Awaited, Empty, Message } from "../parts/states";
import { Switch } from "../parts/switch";
import { Wishes } from "../restore/wishes";
import { Review, Reviewing } from "../review/state";
import { go, link, spell, toRange, toView } from "../route";
import type { Diff, FileChange, Logged, Range, Turn } from "../types";
import { TurnFacts } from "./turn";

const FILES_AT_ONCE = 100;
const MAX_DIFF_BYTES = 1 << 20;
let prefersSplit = false;

/** `target` is the file that the address names. */
type Props = { title: string; row?: Logged; turn?: Turn; range: Range; target?: string };

export function Changes({ range, ...heading }: Props) {
  const request = { from: range.base ?? "", to: range.head, namesOnly: true };
  const asked = useAnswer("diff", request, { fixed: true, lingers: true });
  // While a named range moves on, its old files keep their old heading.
  const shown = useRef(heading);
  if (asked.data?.to.snapshot.startsWith(range.head) || !asked.data) shown.current = heading;
  return (
    <article class="changes pane">
      <Awaited asked={asked} loading="Comparing…">
        {(diff) => (
          <Reviewing range={{ base: diff.from?.snapshot ?? null, head: diff.to.snapshot }}>
            <Files diff={diff} {...shown.current} target={heading.target} />
          </Reviewing>
        )}
      </Awaited>
    </article>
  );
}

function Files({ title, row, turn, diff, target }: Omit<Props, "range"> & { diff: Diff }) {
  const { from, to, files } = diff;
  const [wish, review] = [useContext(Wishes), useContext(Review)];
  const [isSplit, setSplit] = useState(prefersSplit);
  const [filter, setFilter] = useState("");
  const [wanted, setWanted] = useState(FILES_AT_ONCE);
  const field = useRef<HTMLInputElement>(null);
  prefersSplit = isSplit;
  const matching = [...files.items.entries()].filter(([, { path }]) =>
    path.toLowerCase().includes(filter.toLowerCase()),
  );
  const at = matching.findIndex(([, { path }]) => path === target);
  const limit = Math.max(wanted, at + 1);
  const goTo = (at: number) => matching[at] && go({ file: matching[at][1].path }, true);
  const unviewed = files.items.map(({ path }) => path).filter((path) => !review?.viewed.has(path));
  useKeys({
    "/": () => field.current?.focus(),
    n: () => goTo(at + 1),
    p: () => goTo(at - 1),
    v: () => target && at >= 0 && review?.mark([target], !review.viewed.has(target)),
  });
  return (
    <>
      <header>
        <h1>{title}</h1>
        {row?.message && <p class="message">{row.message}</p>}
        {turn && <TurnFacts turn={turn} />}
        <p class="quiet">
          {count(files.total, "file")}
          {unviewed.length < files.total && `, ${number(files.total - unviewed.length)} viewed`} · {moment(to.time)} ·{" "}
          <code>{`${short(from?.snapshot ?? null)} → ${short(to.snapshot)}`}</code>
        </p>
        <div class="toolbar">
          <input
            ref={field}
            type="search"
            class="grow"
            placeholder="Filter files   /"
            aria-label="Filter files"
            onInput={(event) => setFilter(event.currentTarget.value)}
            onKeyDown={({ key }) => key === "Enter" && goTo(0)}
          />
          <Switch label="Layout" choices={{ Unified: false, Split: true }} value={isSplit} onChange={setSplit} />
          {!turn && row?.work && row.files > 0 && (
            <Switch
              label="Extent"
              choices={{ "Last step": row.base, "Whole checkpoint": row.work.base }}
              value={from?.snapshot ?? null}
              onChange={(base) => go(toRange(spell({ base, head: to.snapshot })))}
            />
          )}
          <a class="button" href={link(toView("lens"))}>
            Read as a Lens
          </a>
          {unviewed.length > 0 && (
            <button type="button" onClick={() => review?.mark(unviewed, true)}>
              Mark all viewed
            </button>
          )}
          {turn && (
            <button
              type="button"
              onClick={() => wish({ kind: "revert", title: `turn ${turn.id}`, request: { what: `turn ${turn.id}` } })}
            >
              Take this back…
            </button>
          )}
          <button type="button" onClick={() => wish({ kind: "restore", from, to })}>
            Restore all…
          </button>
        </div>
      </header>
      {files.total === 0 && (
        <Empty title="Nothing changed here" next="Edits appear within seconds. Or pick a snapshot, or another range." />
      )}
      {files.total > 0 && matching.length === 0 && <Empty title="No file matches" next="Shorten the filter." />}
      {matching.slice(0, limit).map(([offset, file]) => (
        <File key={file.path} {...{ diff, file, offset, isSplit }} isTarget={file.path === target} />
      ))}
      {matching.length > limit && (
        <button type="button" onClick={() => setWanted(limit * 3)}>
          {count(matching.length - limit, "more file")}
        </button>
      )}
    </>
  );
}

type FileProps = { diff: Diff; file: FileChange; offset: number; isSplit: boolean; isTarget: boolean };

function File({ diff: { from, to }, file: { path, change }, offset, isSplit, isTarget }: FileProps) {
  const [place, wish] = [useRef<HTMLDivElement>(null), useContext(Wishes)];
  const ends = { from: from?.snapshot ?? "", to: to.snapshot };
  const request = { ...ends, offset, limit: 1, maxBytes: MAX_DIFF_BYTES, countLines: true };
  const asked = useAnswer("diff", useSeen(place) || isTarget ? request : null, { fixed: true, lingers: true });
  const own = asked.data?.files.items[0];
  const file = useMemo(() => parseFiles(own?.diff ?? "")[0], [own?.diff]);
  const tally = useMemo(() => (own?.onlyLineEnds ? undefined : own?.cut ? own.lines : file && tallyOf(file)), [own]);
  const action = (
    <button
      type="button"
      class="plain"
      aria-label={`Restore ${path}`}
      onClick={() => wish({ kind: "restore", from, to, path })}
    >
      Restore…
    </button>
  );
  const body = () =>
    own?.onlyLineEnds ? (
      <p class="remark">Only the line ends changed, between LF and CRLF.</p>
    ) : (
      <>
        {file && <FileBody file={file} isSplit={isSplit} />}
        {own?.cut && (
          <p class="remark">
            <Message text="The diff is cut at 1 MiB. `shadowlens diff` prints all of it." />
          </p>
        )}
      </>
    );
  return (
    <div ref={place}>
      <FileFrame {...{ path, change, tally, isTarget, action }}>
        {() => (
          <Awaited asked={asked} loading="Comparing…">
            {body}
          </Awaited>
        )}
      </FileFrame>
    </div>
  );
}
