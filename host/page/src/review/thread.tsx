// One comment, with its replies and with what became of its lines.

import { useMemo, useState } from "preact/hooks";
import { useWrite } from "../api";
import { parseHunks } from "../diff/parse";
import { PlainHunks } from "../diff/plain";
import { classes, moment, span } from "../format";
import { CodeLink } from "../parts/lists";
import { Failure } from "../parts/states";
import type { Thread } from "../types";
import { Editor } from "./composer";

const TONES = { change: "modified", question: "incoming", note: "" };
const when = (iso: string) => moment(Date.parse(iso) / 1000);

/** Where its lines are today, or else where they were. */
export function placeOf({ now, anchor }: Thread): string {
  const lines = now ? now.start && now.end && { start: now.start, end: now.end } : anchor.lines;
  return (now ?? anchor).path + (lines ? `:${span(lines)}` : "");
}

/** One that is apart from its lines names and quotes them. */
export function ThreadView({ thread, isApart = false }: { thread: Thread; isApart?: boolean }) {
  const { id, tag, body, status, created, anchor, now, replies } = thread;
  const { write, error } = useWrite();
  const [mode, setMode] = useState<"editing" | "deleting" | "unfolded">();
  const change = async (action: string, words = {}) =>
    (await write("change_comment", { id, action, ...words })) && setMode(undefined);
  const button = (label: string, onClick: () => void) => (
    <button type="button" class="plain" onClick={onClick}>
      {label}
    </button>
  );
  const isFolded = status === "resolved" && !isApart && !mode;
  return (
    <article class={classes("thread", status)} aria-label={`Comment ${id}`}>
      <header>
        <span class={`tag ${TONES[tag]}`}>{tag}</span>
        <small class="grow" title={when(created)}>
          #{id} · {status === "draft" ? "draft, seen only by you" : status}
        </small>
        {isFolded && button("Show", () => setMode("unfolded"))}
        {status !== "draft" &&
          (status === "sent" ? button("Resolve", () => change("resolve")) : button("Reopen", () => change("reopen")))}
        {status !== "resolved" && button("Edit", () => setMode("editing"))}
        {mode === "deleting"
          ? button("Delete for good", () => change("delete"))
          : button("Delete…", () => setMode("deleting"))}
      </header>
      {isApart && (
        <CodeLink
          class="place"
          path={(now ?? anchor).path}
          line={now ? now.start : anchor.lines?.start}
          at={now ? null : anchor.snapshot}
        >
          {placeOf(thread)}
        </CodeLink>
      )}
      {isApart && !thread.change && anchor.quote.length > 0 && <pre class="quote">{anchor.quote.join("\n")}</pre>}
      {mode === "editing" ? (
        <Editor
          title="Edit"
          first={{ tag, body }}
          onCancel={() => setMode(undefined)}
          onSave={(words) => change("edit", words)}
        />
      ) : (
        !isFolded && <p class="words">{body}</p>
      )}
      {!isFolded && <Fate thread={thread} />}
      {!isFolded &&
        replies.map(({ by, text, at }, number) => (
          <div key={number} class="reply">
            <small>
              <b>{by}</b> · {when(at)}
            </small>
            <p class="words">{text}</p>
          </div>
        ))}
      <Failure text={error} />
    </article>
  );
}

function Fate({ thread: { anchor, now, since, change } }: { thread: Thread }) {
  const isCut = !!change?.endsWith("…");
  const stretches = useMemo(() => parseHunks(change?.slice(0, change.lastIndexOf("\n") + 1) ?? ""), [change]);
  const [subject, is] = anchor.lines ? ["These lines", "are"] : ["This file", "is"];
  // Lines that the diff itself removed were gone when the comment was written.
  if (!since && (now || anchor.lines?.side === "base")) return null;
  const title = now ? `${subject} changed since` : `${subject} ${is} gone`;
  if (!stretches.length) return <p class="fate">{title}.</p>;
  return (
    <details class="fate" open={!!anchor.lines}>
      <summary>{title}</summary>
      <PlainHunks path={anchor.path} stretches={stretches} />
      {isCut && <p class="remark">The rest is not shown.</p>}
    </details>
  );
}
