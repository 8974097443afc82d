// A file whose line ends were converted differs in every line. That is one remark, and the real edits are what is left.

import { diffArrays } from "diff";
import { count } from "../format";
import type { Line, Stretch } from "./parse";

const CONTEXT = 3;
/** With more edits than this beside the conversion, comparing again would take too long. */
const MAX_EDITS = 2000;

export function withoutLineEndChanges(all: Stretch[]): { stretches: Stretch[]; remark: string } {
  const converted = { toCrlf: 0, toLf: 0 };
  const stretches = all.flatMap((stretch) => {
    const lines = comparedAgain(stretch.lines, converted);
    return lines ? aroundEdits(lines) : [stretch];
  });
  const remarks = [
    converted.toCrlf && `Line ends changed from LF to CRLF in ${count(converted.toCrlf, "line")}.`,
    converted.toLf && `Line ends changed from CRLF to LF in ${count(converted.toLf, "line")}.`,
  ];
  return { stretches, remark: remarks.filter(Boolean).join(" ") };
}

/** Undefined if no line changed only its end. */
function comparedAgain(lines: Line[], converted: { toCrlf: number; toLf: number }): Line[] | undefined {
  const ends = new Set(lines.filter((line) => line.type !== "normal").map((line) => line.endsInReturn));
  if (ends.size < 2) return undefined;
  const [old, now] = [lines.filter((line) => line.type !== "add"), lines.filter((line) => line.type !== "del")];
  const comparator = (one: Line, other: Line) => one.text === other.text && one.lacksNewline === other.lacksNewline;
  const parts = diffArrays(old, now, { comparator, maxEditLength: MAX_EDITS }) ?? [];
  const [compared, earlier] = [[] as Line[], converted.toCrlf + converted.toLf];
  let oldAt = 0;
  for (const { value, added, removed } of parts) {
    for (const line of value) {
      const was = added ? undefined : old[oldAt++];
      if (added) compared.push({ ...line, type: "add", before: undefined });
      else if (removed) compared.push({ ...line, type: "del", after: undefined });
      else {
        compared.push({ ...line, type: "normal", before: was?.before });
        if (was?.endsInReturn !== line.endsInReturn) converted[line.endsInReturn ? "toCrlf" : "toLf"]++;
      }
    }
  }
  return converted.toCrlf + converted.toLf > earlier ? compared : undefined;
}

function aroundEdits(lines: Line[]): Stretch[] {
  const stretches: Stretch[] = [];
  let isWithin = false;
  for (const [at, line] of lines.entries()) {
    const isNear = lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some((other) => other.type !== "normal");
    if (isNear && !isWithin) stretches.push({ lines: [] });
    if (isNear) stretches.at(-1)?.lines.push(line);
    isWithin = isNear;
  }
  return stretches;
}
