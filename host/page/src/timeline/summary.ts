// What happened in a row, in a few words.

import { fileName, number } from "../format";
import type { RowSummary } from "../types";

const VERBS = ["removed", "changed", "added"] as const;

/** Such as "removed 3, changed 2". */
export function happened(summary: RowSummary): string {
  const verbs = VERBS.filter((verb) => summary[verb].total > 0);
  return verbs.map((verb) => `${verb} ${number(summary[verb].total)}`).join(", ") || "no change";
}

export function names(summary: RowSummary): string {
  const listed = VERBS.flatMap((verb) => summary[verb].items.map(fileName));
  const more = VERBS.reduce((sum, verb) => sum + summary[verb].total, -listed.length);
  return listed.join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}
