// The one comment that is being written.

import { createContext } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useWrite } from "../api";
import { span } from "../format";
import { Failure } from "../parts/states";
import { Switch } from "../parts/switch";
import { storage } from "../storage";
import type { Lines, Range, Side, Tag } from "../types";

export type Place = { range: Range; path: string; side: Side; lines?: Lines };
type Words = { tag: Tag; body: string };

type Writing = {
  writing?: Place;
  /** What was typed goes along to the new place. */
  begin: (place?: Place) => void;
  /** It outlives the editor, which goes when its file does. */
  typed: { current: Words };
  /** An editor is on the page. The range then stays as it is, so that the lines do. */
  isHolding: boolean;
  setHolding: (isHolding: boolean) => void;
};

const BLANK: Words = { tag: "change", body: "" };

export const WritingContext = createContext<Writing>({
  begin: () => {},
  typed: { current: BLANK },
  isHolding: false,
  setHolding: () => {},
});

export const useWriting = () => useContext(WritingContext);

/** Kept for the tab, so that a reload loses no word. */
const UNSAVED = "unsaved-comment";
const tab = storage("sessionStorage");
type Unsaved = { place?: Place; words: Words };
const unsaved: Unsaved = JSON.parse(tab?.getItem(UNSAVED) ?? "null") ?? { words: BLANK };

export function useWritingState(): Writing {
  const [[writing, begin], [isHolding, setHolding]] = [useState(unsaved.place), useState(false)];
  const typed = useRef(unsaved.words);
  return useMemo(() => ({ writing, begin, typed, isHolding, setHolding }), [writing, isHolding]);
}

export const isIn = (place: Place, range: Range, file: { path: string; was?: string }): boolean =>
  place.range.head === range.head && place.range.base === range.base && [file.path, file.was].includes(place.path);

export function Composer() {
  const { writing, begin, typed, setHolding } = useWriting();
  const { write, error } = useWrite();
  useLayoutEffect(() => {
    setHolding(true);
    return () => setHolding(false);
  }, []);
  if (!writing) return null;
  const close = () => {
    typed.current = BLANK;
    tab?.removeItem(UNSAVED);
    begin(undefined);
  };
  const save = async (words: Words, send: boolean) =>
    (await write("add_comment", { ...writing, ...words, send })) && close();
  const { lines, side } = writing;
  const title = lines
    ? `${side === "base" ? "Old line" : "Line"}${lines.end > lines.start ? "s" : ""} ${span(lines)}`
    : "The whole file";
  return (
    <div class="thread">
      <Editor
        {...{ title, error }}
        first={typed.current}
        onChange={(words) => {
          typed.current = words;
          tab?.setItem(UNSAVED, JSON.stringify({ place: writing, words } satisfies Unsaved));
        }}
        onCancel={close}
        onSave={(words) => save(words, false)}
        onSend={(words) => save(words, true)}
      />
    </div>
  );
}

type EditorProps = {
  title: string;
  first: Words;
  error?: string;
  onChange?: (words: Words) => void;
  onCancel: () => void;
  onSave: (words: Words) => void;
  /** Only a new comment can be sent from here. */
  onSend?: (words: Words) => void;
};

export function Editor({ title, first, error, onChange, onCancel, onSave, onSend }: EditorProps) {
  const [words, setWords] = useState(first);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const [opener, own] = [document.activeElement, field.current];
    own?.focus();
    return () => {
      const isStillHere =
        [document.body, null].includes(document.activeElement as HTMLElement) ||
        own?.form?.contains(document.activeElement);
      if (opener instanceof HTMLElement && isStillHere) opener.focus({ preventScroll: true });
    };
  }, []);
  const change = (part: Partial<Words>) => {
    setWords({ ...words, ...part });
    onChange?.({ ...words, ...part });
  };
  const isBlank = !words.body.trim();
  const press = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isBlank) onSave(words);
    if (event.key !== "Escape") return;
    // One key must not throw words away, nor close the dialog around them.
    event.preventDefault();
    if (words.body === first.body && (isBlank || !onSend)) onCancel();
  };
  return (
    <form class="editor" onKeyDown={press} onSubmit={(event) => event.preventDefault()}>
      <div class="toolbar">
        <b class="grow">{title}</b>
        <Switch<Tag>
          label="Kind"
          choices={{ Change: "change", Question: "question", Note: "note" }}
          value={words.tag}
          onChange={(tag) => change({ tag })}
        />
      </div>
      <textarea
        ref={field}
        aria-label="Comment"
        rows={3}
        value={words.body}
        onInput={({ currentTarget }) => change({ body: currentTarget.value })}
      />
      <Failure text={error} />
      <div class="toolbar">
        <button type="button" class="primary" title="Ctrl+Enter" disabled={isBlank} onClick={() => onSave(words)}>
          {onSend ? "Save draft" : "Save"}
        </button>
        {onSend && (
          <button type="button" disabled={isBlank} onClick={() => onSend(words)}>
            Send now
          </button>
        )}
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
