// A sentence about a link between files, as a way to its line.

import { useContext } from "preact/hooks";
import { Scope, useAnswer } from "../api";
import { CodeLink } from "../parts/lists";
import type { Range } from "../types";

// A Lens gives links only as sentences, in ShadowGit's two forms. Any other stays plain text.
const USE = /^.+? \((.+?):(\d+)\) (?:calls|extends|implements) /;
const IMPORT = /^(.+?) imports (?:types from )?(.+?)(?: through .+)?$/;

/** With `isGone`, the link is at the range's base. */
export function Evidence({ text, range, isGone = false }: { text: string; range: Range; isGone?: boolean }) {
  const { hasEngine } = useContext(Scope);
  const [[, user, line] = [], [, from, to] = []] = [USE.exec(text) ?? undefined, IMPORT.exec(text) ?? undefined];
  const at = (isGone && range.base) || range.head;
  const request = { range: { base: range.base, head: at }, links: [{ from, to, isPackage: false }] };
  const facts = useAnswer("link_facts", hasEngine && from && !user ? request : null, { fixed: true });
  const path = user ?? from;
  if (!path) return <code>{text}</code>;
  return (
    <CodeLink class="evidence" path={path} line={Number(line) || facts.data?.items[0]?.line} at={at}>
      <code>{text}</code>
    </CodeLink>
  );
}
