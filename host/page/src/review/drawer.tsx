// All comments of the project in one list, and the button that sends the drafts.

import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Asked, Scope, useWrite } from "../api";
import { count } from "../format";
import { Awaited, Empty, Failure } from "../parts/states";
import { Switch } from "../parts/switch";
import { go, link } from "../route";
import type { Range, Thread } from "../types";
import { placeOf, ThreadView } from "./thread";

type Threads = Asked<{ comments: Thread[] }>;
type ButtonsProps = { threads: Threads; isOpen: boolean; range?: Range & { label: string } };

const AT_ONCE = 50;

export function CommentButtons({ threads, isOpen, range }: ButtonsProps) {
  const { write, error } = useWrite();
  const all = threads.data?.comments ?? [];
  const open = all.filter(({ status }) => status !== "resolved").length;
  const drafts = all.filter(({ status }) => status === "draft").length;
  return (
    <>
      <a class="button" href={link({ comments: isOpen ? "" : "open" })} aria-current={isOpen} title="Key C">
        Comments {open > 0 && <span class="tag outgoing">{open}</span>}
      </a>
      {drafts > 0 && (
        <button type="button" class="primary" onClick={() => write("send_comments", { range })}>
          Send {count(drafts, "draft")}
        </button>
      )}
      {drafts > 0 && <Failure text={error} />}
    </>
  );
}

const asText = (thread: Thread) =>
  [`${placeOf(thread)} (${thread.tag})`, ...thread.anchor.quote.map((line) => `> ${line}`), thread.body].join("\n");

export function CommentDrawer({ threads }: { threads: Threads }) {
  const [showsResolved, setShowsResolved] = useState(false);
  const [limit, setLimit] = useState(AT_ONCE);
  const [copied, setCopied] = useState<{ revision: string; outcome: string }>();
  const [{ revision }, drawer] = [useContext(Scope), useRef<HTMLElement>(null)];
  useLayoutEffect(() => drawer.current?.focus(), []);
  const shown = threads.data?.comments.filter(({ status }) => (status === "resolved") === showsResolved) ?? [];
  const copy = () =>
    navigator.clipboard.writeText(shown.map(asText).join("\n\n")).then(
      () => setCopied({ revision, outcome: "Copied" }),
      () => setCopied({ revision, outcome: "The browser refused" }),
    );
  return (
    <aside class="drawer pane" aria-label="Comments" tabIndex={-1} ref={drawer}>
      <div class="toolbar">
        <Switch
          label="Show"
          choices={{ Open: false, Resolved: true }}
          value={showsResolved}
          onChange={setShowsResolved}
        />
        <span class="grow" />
        <button type="button" disabled={!shown.length} onClick={copy}>
          {copied?.revision === revision ? copied.outcome : "Copy as text"}
        </button>
        <button type="button" onClick={() => go({ comments: "" })}>
          Close
        </button>
      </div>
      <Awaited asked={threads} loading="Reading the comments…">
        {() =>
          shown.length ? (
            shown.slice(0, limit).map((thread) => <ThreadView key={thread.id} thread={thread} isApart />)
          ) : (
            <Empty
              title={showsResolved ? "No comment is resolved" : "No comment is open"}
              next="Click a line's number in any diff to write one. The assistant reads it once you send it."
            />
          )
        }
      </Awaited>
      {shown.length > limit && (
        <button type="button" onClick={() => setLimit(limit * 3)}>
          {count(shown.length - limit, "more comment")}
        </button>
      )}
    </aside>
  );
}
