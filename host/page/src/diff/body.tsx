// The lines of one file, with the comments on them and the means to write one.

import { type ComponentChildren, Fragment } from "preact";
import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, count } from "../format";
import { Wishes } from "../restore/wishes";
import { Composer } from "../review/composer";
import { usePicking } from "../review/picking";
import { Review } from "../review/state";
import { ThreadView } from "../review/thread";
import type { Hunk, Side, SideLines } from "../types";
import { CodeLine, isWithin } from "./line";
import { type ColouredLine, colour, type FileDiff, type Line, paired } from "./parse";

const LINES_AT_ONCE = 400;

type Props = {
  file: FileDiff;
  isSplit?: boolean;
  /** It is a file's text and no diff. All the lines given are drawn, with one number each. */
  isText?: boolean;
  /** Lines to mark, and to bring into view. */
  target?: SideLines;
  margin?: (line: Line) => ComponentChildren;
};

export function FileBody({ file, isSplit = false, isText = false, target, margin }: Props) {
  const [review, box] = [useContext(Review), useRef<HTMLDivElement>(null)];
  const all = useMemo(() => file.stretches.flatMap((stretch) => stretch.lines), [file]);
  const [wanted, setWanted] = useState(LINES_AT_ONCE);
  const throughTarget = target ? all.findIndex((line) => isWithin(line, target)) + LINES_AT_ONCE / 4 : 0;
  const limit = isText ? all.length : Math.max(wanted, throughTarget);
  const stretches = useMemo(() => {
    let room = limit;
    return file.stretches.flatMap(({ lines, hunk }) => {
      const shown = lines.slice(0, room);
      room -= shown.length;
      return shown.length ? [{ lines: colour(shown, file.path), hunk }] : [];
    });
  }, [file, limit]);
  useEffect(() => {
    box.current?.querySelector(".target")?.scrollIntoView({ block: "center" });
  }, [JSON.stringify(target)]);
  const { picked, isWriting, ...handlers } = usePicking(file);

  const drawn = stretches.flatMap(({ lines }) => lines);
  const lastOf = (lines?: SideLines | null) => lines && drawn.findLast((line) => isWithin(line, lines));
  const own = review?.threads.filter(({ shown }) => shown?.lines && [file.path, file.was].includes(shown.path)) ?? [];
  const threads = Map.groupBy(own, (thread) => lastOf(thread.shown?.lines) ?? undefined);
  const composerAfter = isWriting ? lastOf(picked) : undefined;
  const draw = (line: ColouredLine | undefined, sides: Side[]) => {
    const has = (lines?: SideLines | null) => !!lines && sides.includes(lines.side) && isWithin(line, lines);
    const isCommented = own.some(({ shown, status }) => status !== "resolved" && has(shown?.lines));
    return (
      <CodeLine
        {...{ line, sides }}
        class={classes(has(target) && "target", has(picked) && "picked", isCommented && "commented")}
        tabIndex={review ? (line === drawn[0] ? 0 : -1) : undefined}
        margin={line && margin?.(line)}
      />
    );
  };
  const below = (...lines: (ColouredLine | undefined)[]) =>
    [...new Set(lines)].map(
      (line, at) =>
        line && (
          <Fragment key={at}>
            {threads.get(line)?.map((thread) => (
              <ThreadView key={thread.id} thread={thread} />
            ))}
            {line === composerAfter && <Composer />}
          </Fragment>
        ),
    );
  const hasTwoSides = isSplit && file.change === "modified";
  return (
    <div ref={box} {...handlers}>
      {file.remark && <p class="remark">{file.remark}</p>}
      {stretches.map(({ lines, hunk }, at) => (
        <div key={at} class={classes("hunk", hasTwoSides && "split")}>
          {hunk && file.change === "modified" && <HunkBar {...{ file, hunk }} />}
          {hasTwoSides
            ? paired(lines).map(([old, now], at) => (
                <Fragment key={at}>
                  {draw(old, ["base"])}
                  {draw(now, ["head"])}
                  {below(old, now)}
                </Fragment>
              ))
            : lines.map((line, at) => (
                <Fragment key={isText ? line.after : at}>
                  {draw(line, isText ? ["head"] : ["base", "head"])}
                  {below(line)}
                </Fragment>
              ))}
        </div>
      ))}
      {all.length > limit && (
        <button type="button" class="plain remark" onClick={() => setWanted(limit * 4)}>
          {count(all.length - limit, "more line")}
        </button>
      )}
      {threads.get(undefined)?.map((thread) => (
        <ThreadView key={thread.id} thread={thread} isApart />
      ))}
      {isWriting && !composerAfter && <Composer />}
    </div>
  );
}

function HunkBar({ file: { path, was }, hunk }: { file: FileDiff; hunk: Hunk }) {
  const [review, wish] = [useContext(Review), useContext(Wishes)];
  if (!review?.range.base) return null;
  const request = { range: review.range, hunk: { ...hunk, path, was } };
  return (
    <div class="hunk-bar">
      <button
        type="button"
        class="plain"
        aria-label={`Take back the hunk at ${path}:${hunk.newStart}`}
        onClick={() => wish({ kind: "revert", title: `a hunk of ${path}`, request })}
      >
        Take back this hunk…
      </button>
    </div>
  );
}
