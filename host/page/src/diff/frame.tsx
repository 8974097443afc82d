// The frame around one file's diff, with what can be done to the whole file.

import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, number } from "../format";
import { useSeen } from "../hooks";
import { CodeLink, Path } from "../parts/lists";
import { Wishes } from "../restore/wishes";
import { Composer, isIn, useWriting } from "../review/composer";
import { Review } from "../review/state";
import { ThreadView } from "../review/thread";
import type { Delta, Tally } from "../types";

const GENERATED = /(\.lock|-lock\.(json|yaml)|\.min\.\w+|\.map|go\.sum)$/;

type Props = {
  path: string;
  was?: string;
  change: Delta;
  tally?: Partial<Tally>;
  /** It is the file that the address names. */
  isTarget?: boolean;
  action?: ComponentChildren;
  children: () => ComponentChildren;
};

/** Its body is made only once it is open and has been in view. */
export function FileFrame({ path, was, change, tally, isTarget, action, children }: Props) {
  const frame = useRef<HTMLElement>(null);
  const isSeen = useSeen(frame);
  const [review, { writing }] = [useContext(Review), useWriting()];
  const isViewed = !!review?.viewed.has(path);
  // The person's own choice holds until the mark changes, as it does when the file is edited again.
  const [choice, choose] = useState<{ isOpen: boolean; isViewed: boolean }>();
  const isOpen = choice?.isViewed === isViewed ? choice.isOpen : !isViewed && (isTarget || !GENERATED.test(path));
  useLayoutEffect(() => {
    if (!isTarget) return;
    if (isViewed) choose({ isOpen: true, isViewed });
    frame.current?.scrollIntoView({ block: "start" });
    frame.current?.querySelector("button")?.focus({ preventScroll: true });
  }, [isTarget]);
  const threads = review?.threads.filter(({ shown }) => shown && (shown.path === path || shown.path === was)) ?? [];
  const isWritingHere = review && writing && !writing.lines && isIn(writing, review.range, { path, was });
  return (
    <section class="file" ref={frame}>
      <header>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => choose({ isOpen: !isOpen, isViewed })}>
          <Path path={path} />
          {was && <span class="quiet">was {was}</span>}
          {change !== "modified" && <span class={`tag ${change}`}>{change}</span>}
          {!isOpen && threads.length > 0 && <span class="tag outgoing">{count(threads.length, "comment")}</span>}
        </button>
        {!!tally?.added && <span class="tally added">+{number(tally.added)}</span>}
        {!!tally?.removed && <span class="tally removed">−{number(tally.removed)}</span>}
        {review && <Actions {...{ review, path, change, isViewed, action }} />}
      </header>
      {isWritingHere && <Composer />}
      {isOpen && threads.map((thread) => !thread.shown?.lines && <ThreadView key={thread.id} thread={thread} />)}
      {isOpen && (isSeen || isTarget ? children() : <div class="placeholder" />)}
    </section>
  );
}

type ActionsProps = Pick<Props, "path" | "change" | "action"> & { review: Review; isViewed: boolean };

function Actions({ review: { range, mark }, path, change, isViewed, action }: ActionsProps) {
  const [wish, { begin }] = [useContext(Wishes), useWriting()];
  const side = change === "removed" ? "base" : "head";
  return (
    <span class="actions">
      <button
        type="button"
        class="plain"
        aria-label={`Comment on ${path}`}
        onClick={() => begin({ range, path, side })}
      >
        Comment
      </button>
      <CodeLink class="plain" path={path} at={range[side]}>
        Open
      </CodeLink>
      {range.base && (
        <button
          type="button"
          class="plain"
          aria-label={`Take back ${path}`}
          onClick={() => wish({ kind: "revert", title: path, request: { range, paths: [path] } })}
        >
          Take back…
        </button>
      )}
      {action}
      <label class="viewed">
        <input
          type="checkbox"
          aria-label={`Viewed ${path}`}
          checked={isViewed}
          onChange={() => mark([path], !isViewed)}
        />
        Viewed
      </label>
    </span>
  );
}
