// One file above the view, at a line, with the turn that wrote each part.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { FileBody } from "../diff/body";
import type { FileDiff, Line } from "../diff/parse";
import { count, moment, short } from "../format";
import { Dialog } from "../parts/dialog";
import { Path } from "../parts/lists";
import { Awaited, Empty, Failure } from "../parts/states";
import { Reviewing } from "../review/state";
import { go, link, NO_CODE, toCode, toRange, toView } from "../route";
import type { Blame, FileText } from "../types";

/** On each side of the line that was asked for. */
const LINES_AROUND = 300;

type Props = { path: string; at?: string; line?: number };

export function CodeView({ path, at, line }: Props) {
  const asked = useAnswer("file_text", { path, at }, { fixed: true });
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => pane.current?.focus(), [asked.data]);
  return (
    <Dialog class="code" title={<Path path={path} line={line} />} onClose={() => go(NO_CODE)}>
      {(close) => (
        <>
          <div class="toolbar">
            <span class="quiet grow">
              {asked.data &&
                (asked.data.isCurrent
                  ? "As it is now"
                  : `As it was on ${moment(asked.data.at.time)}. It has changed since.`)}
            </span>
            {asked.data?.isCurrent === false && (
              <a class="button" href={link(toCode(path))}>
                Open today's
              </a>
            )}
            <button type="button" onClick={close}>
              Close
            </button>
          </div>
          <div class="file pane" ref={pane} tabIndex={-1}>
            <Awaited asked={asked} loading="Reading the file…">
              {(file) => <Text {...{ path, file, line }} />}
            </Awaited>
          </div>
        </>
      )}
    </Dialog>
  );
}

function Text({ path, file: { at, text }, line }: { path: string; file: FileText; line?: number }) {
  const all = useMemo(() => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []), [text]);
  const middle = Math.min(line ?? 0, all.length);
  const [[first, last], setWindow] = useState([Math.max(0, middle - LINES_AROUND), middle + LINES_AROUND]);
  const blame = useAnswer("blame", text ? { path, at: at.snapshot } : null, { fixed: true });
  const file = useMemo((): FileDiff => {
    const lines = all.slice(first, last).map((text, at): Line => ({ type: "normal", after: first + at + 1, text }));
    return { path, change: "modified", remark: "", stretches: [{ lines }] };
  }, [all, first, last]);
  if (!text) return <Empty title={text === null ? "A binary file" : "An empty file"} next="It has no lines to show." />;
  const more = (lines: number, where: string, window: [number, number]) =>
    lines > 0 && (
      <button type="button" class="plain remark" onClick={() => setWindow(window)}>
        {count(lines, "more line")} {where}
      </button>
    );
  const step = last - first;
  return (
    <Reviewing range={{ base: null, head: at.snapshot }} kind="text">
      <Failure text={blame.error && `Who wrote each line is not shown. ${blame.error}`} />
      <Failure
        text={line && line > all.length ? `It has ${count(all.length, "line")}, so no line ${line}.` : undefined}
      />
      {more(first, "above", [Math.max(0, first - step), last])}
      <FileBody
        file={file}
        isText
        target={line ? { side: "head", start: line, end: line } : undefined}
        margin={({ after = 0 }) => <Author {...{ path, after }} blame={blame.data} isTop={after === first + 1} />}
      />
      {more(all.length - last, "below", [first, last + step])}
    </Reviewing>
  );
}

type AuthorProps = { path: string; blame?: Blame; after: number; isTop: boolean };

/** It is named on the first line of each run. */
function Author({ path, blame, after, isTop }: AuthorProps) {
  const [own, above] = [blame?.lines[after - 1], blame?.lines[after - 2]];
  if (!own || (own.commit === above?.commit && !isTop)) return <span class="author" />;
  const turn = blame?.turns.find(({ id }) => id === own.turn);
  const label = turn
    ? `Turn ${turn.id}${own.shared ? " (shared)" : ""}: ${turn.prompt ?? turn.client}`
    : `No turn · ${short(own.commit)}`;
  const href = link({ ...NO_CODE, ...toView("timeline"), ...toRange(own.commit), file: path });
  return (
    <a class={turn ? "author first turn" : "author first"} href={href} title={label}>
      {label}
    </a>
  );
}
