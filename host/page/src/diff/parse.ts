// From the text of a unified diff to lines that can be drawn.

import { diffWordsWithSpace } from "diff";
import parseDiff from "parse-diff";
import type { Delta, Hunk, Tally } from "../types";
import { highlight, type Token } from "./highlight";
import { withoutLineEndChanges } from "./line-ends";

export type Line = {
  type: "add" | "del" | "normal";
  before?: number;
  after?: number;
  text: string;
  endsInReturn?: boolean;
  lacksNewline?: boolean;
};
export type ColouredLine = Line & { tokens: Token[] };
/** Only a stretch with a `hunk` is one of the engine's own, and can be taken back alone. */
export type Stretch = { lines: Line[]; hunk?: Hunk };
export type FileDiff = { path: string; was?: string; change: Delta; remark: string; stretches: Stretch[] };

const MAX_WORD_EDITS = 40;

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const decoded = (octal: string) => {
    const bytes = Uint8Array.from(octal.split("\\").slice(1), (digits) => Number.parseInt(digits, 8));
    return JSON.stringify(new TextDecoder().decode(bytes)).slice(1, -1);
  };
  return JSON.parse(
    name.replace(/((?:\\[0-7]{3})+)|\\./g, (whole, octal?: string) => (octal ? decoded(octal) : whole)),
  );
}

function parseFile(text: string): FileDiff {
  const header = text.split("\n@@", 1)[0]?.split("\n") ?? [];
  const field = (name: string) => header.find((line) => line.startsWith(name))?.slice(name.length);
  // Without a rename the two names are the same, so the second is the second half, whatever it holds.
  const names = field("diff --git ") ?? "";
  const [was, renamed] = [field("rename from "), field("rename to ")].map((name) => name && unquoted(name));
  const { stretches, remark } = withoutLineEndChanges(parseHunks(text));
  const mode = field("new mode ") && `The mode changed from ${field("old mode ")} to ${field("new mode ")}.`;
  return {
    path: renamed ?? unquoted(names.slice(Math.ceil(names.length / 2))).slice(2),
    was,
    change: field("new file") ? "added" : field("deleted file") ? "removed" : "modified",
    remark: field("Binary files")
      ? "A binary file."
      : [mode, remark].filter(Boolean).join(" ") ||
        (stretches.length ? "" : was ? "Moved unchanged." : "An empty file."),
    stretches,
  };
}

export function parseHunks(text: string): Stretch[] {
  return (parseDiff(text)[0]?.chunks ?? []).map(({ changes, oldStart, oldLines, newStart, newLines }) => {
    const lines: Line[] = [];
    for (const change of changes) {
      const last = lines.at(-1);
      if (change.content.startsWith("\\") && last) last.lacksNewline = true;
      if (!/^[-+ ]/.test(change.content)) continue;
      const numbers =
        change.type === "normal"
          ? { before: change.ln1, after: change.ln2 }
          : { [change.type === "add" ? "after" : "before"]: change.ln };
      const endsInReturn = change.content.endsWith("\r");
      lines.push({
        type: change.type,
        text: change.content.slice(1, endsInReturn ? -1 : undefined),
        endsInReturn,
        ...numbers,
      });
    }
    return { lines, hunk: { oldStart, oldLines, newStart, newLines } };
  });
}

export function tallyOf({ stretches }: FileDiff): Tally {
  const lines = stretches.flatMap((stretch) => stretch.lines);
  const of = (type: Line["type"]) => lines.filter((line) => line.type === type).length;
  return { added: of("add"), removed: of("del") };
}

/** A diff that was cut ends in `…`. Its last line is dropped, since it may be half of one. */
export function parseFiles(diff: string): FileDiff[] {
  const whole = diff.endsWith("…") ? diff.slice(0, diff.lastIndexOf("\n") + 1) : diff;
  return whole
    .split(/\n(?=diff --git )/)
    .filter(Boolean)
    .map(parseFile);
}

/** Lines side by side: each removed line beside the one that was added in its place. */
export function paired<L extends Line>(lines: L[]): [L?, L?][] {
  const pairs: [L?, L?][] = [];
  let waiting = 0;
  for (const line of lines) {
    const partner = pairs[waiting];
    if (line.type === "del") pairs.push([line]);
    else if (line.type === "add" && partner) pairs[waiting++] = [partner[0], line];
    else waiting = pairs.push([line.type === "add" ? undefined : line, line]);
  }
  return pairs;
}

export function colour(hunk: Line[], path: string): ColouredLine[] {
  const lines = hunk.map((line): ColouredLine => ({ ...line, tokens: [] }));
  for (const other of ["add", "del"]) {
    const side = lines.filter((line) => line.type !== other);
    const tokens = highlight(
      side.map((line) => line.text),
      path,
    );
    for (const [at, line] of side.entries()) line.tokens = tokens[at] ?? [];
  }
  for (const [old, now] of paired(lines)) if (old && now && old !== now) markWords(old, now);
  return lines;
}

function markWords(old: ColouredLine, now: ColouredLine): void {
  const parts = diffWordsWithSpace(old.text, now.text, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const kept = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  // Marks in lines that have little in common are only noise.
  if (kept * 2 < Math.min(old.text.trim().length, now.text.trim().length) || kept === 0) return;
  for (const [line, other] of [
    [old, "added"],
    [now, "removed"],
  ] as const) {
    const left = line.tokens;
    line.tokens = [];
    for (const part of parts.filter((it) => !it[other])) {
      for (let wanted = part.value.length, token = left[0]; wanted > 0 && token; token = left[0]) {
        const text = token.text.slice(0, wanted);
        line.tokens.push({ text, kind: token.kind, isChanged: part.added || part.removed });
        token.text = token.text.slice(wanted);
        wanted -= text.length;
        if (!token.text) left.shift();
      }
    }
  }
}
