// The map's canvas.

import { useMemo, useState } from "preact/hooks";
import { classes, count, number } from "../format";
import { Canvas, type GraphLink, type GraphNode } from "../graph/canvas";
import { go, onMap } from "../route";
import type { AreaCount, Fact, Summary } from "../types";
import { type Changed, type Part, picture, tally } from "./picture";

const SIGNS = { added: "+", modified: "~", removed: "−" };
const LETTER = 7.4;
/** In each direction. Its panel lists them all. */
const OWN_LINKS = 10;
/** Up to this many areas, there is room to lead links around them. */
const ROUTED_PARTS = 16;

type Props = {
  summary: Summary;
  byLayer: boolean;
  changed: Changed[];
  facts: Fact[];
  /** The area that is open, or that holds what is. */
  open?: string;
  /** For an open symbol or file: where its dependents are. */
  reach?: AreaCount[];
};

export function Areas({ summary, byLayer, changed, facts, open, reach }: Props) {
  const wanted = new Set([open ?? "", ...changed.map((file) => file.area)]);
  const { parts, links, backbone, hidden, isDense } = useMemo(
    () => picture(summary, byLayer, wanted),
    [summary, byLayer, [...wanted].join("\0")],
  );
  const partOf = (area?: string) => parts.find((part) => part.areas.includes(area ?? ""));
  const picked = (parts.find((part) => part.label === open) ?? partOf(open))?.label;
  const [pointed, setPointed] = useState<string>();
  const lit = picked ?? parts.find((part) => isDense && part.label === pointed)?.label;
  const all = reach ? [] : links.filter((link) => link.from === lit || link.to === lit);
  const ends = (end: "from" | "to") => all.filter((link) => link[end] === lit).slice(0, OWN_LINKS);
  const own = [...ends("from"), ...ends("to")];
  const fresh = facts.filter((fact) => fact.kind === "new" || fact.kind === "both");
  const inRows = isDense && parts.length > ROUTED_PARTS;
  const most = Math.max(1, links[0]?.count ?? 1);

  const drawn = links.flatMap((link): GraphLink[] => {
    const isNew = fresh.some(
      ({ from, to }) => partOf(from.label)?.label === link.from && partOf(to.label)?.label === link.to,
    );
    const state = own.includes(link) ? (link.from === lit ? "outgoing" : "incoming") : lit ? "dim" : isNew && "added";
    const isShown = backbone.has(link) || isNew || (state && state !== "dim");
    return isShown
      ? [
          {
            ...link,
            class: state || "",
            laid: backbone.has(link) || (isNew && !inRows),
            weight: 1 + 2.5 * Math.sqrt(link.count / most),
          },
        ]
      : [];
  });
  const node = (part: Part): GraphNode => {
    const deltas = tally(changed.filter((file) => part.areas.includes(file.area)));
    const reached = reach?.reduce((sum, it) => sum + (part.areas.includes(it.area) ? it.count : 0), 0);
    const isNear =
      !lit || !!reached || part.label === lit || all.some((it) => it.from === part.label || it.to === part.label);
    return {
      id: part.label,
      width: inRows ? 122 : Math.min(230, Math.max(120, 24 + part.label.length * LETTER)),
      height: 40,
      class: classes(
        "area",
        deltas.some(([delta, files]) => delta === "added" && files >= part.files)
          ? "added"
          : deltas.length > 0 && "modified",
        part.label === picked && "picked",
        !!reached && "reached",
        !isNear && "dim",
      ),
      title: `${part.path || part.label}\n${count(part.files, "file")}, ${count(part.symbols, "symbol")}`,
      content: (
        <>
          <b>{part.label}</b>
          <small>
            {reached ? `${number(reached)} reached` : count(part.files, "file")}
            {deltas.map(([delta, files]) => (
              <span key={delta} class={`tally ${delta}`}>{` ${SIGNS[delta]}${files}`}</span>
            ))}
          </small>
        </>
      ),
    };
  };
  const pick = (label: string) => {
    const part = parts.find((it) => it.label === label);
    go(
      onMap(label === picked && !reach ? {} : { area: part?.areas.length === 1 ? part.areas[0] : part?.path || label }),
    );
  };
  const total = links.length + summary.links.total - summary.links.items.length;
  return (
    <>
      <Canvas
        label="Areas and their links"
        nodes={parts.map(node)}
        links={drawn}
        focus={picked ? [picked] : []}
        inRows={inRows}
        onPick={pick}
        onPoint={setPointed}
      />
      <p class="hint">
        {own.length ? (
          <>
            <span class="key outgoing">depends on</span> <span class="key incoming">is used by</span>
          </>
        ) : (
          <>
            <span class="key added">new</span> <span class="key modified">changed</span>{" "}
            <span class="key removed">removed</span>
          </>
        )}
        <span class="grow" />
        {own.length < all.length && `The ${own.length} heaviest of its ${all.length} links. `}
        {!lit &&
          backbone.size < total &&
          `${inRows ? "Foundations are at the bottom. " : ""}The ${backbone.size} heaviest of ${number(total)} links; point at an area for its own. `}
        {hidden > 0 && `${count(hidden, "small area")} not drawn: search for them.`}
      </p>
    </>
  );
}
