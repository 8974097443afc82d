// The map's canvas.

import { useMemo } from "preact/hooks";
import { classes, count, number } from "../format";
import { Canvas, type GraphLink, type GraphNode } from "../graph/canvas";
import { go, onMap } from "../route";
import type { AreaCount, Fact, Summary } from "../types";
import { type Changed, type Part, picture, tally } from "./picture";

const SIGNS = { added: "+", modified: "~", removed: "−" };
const LETTER = 7.4;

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
  const { parts, links, backbone, hidden } = useMemo(
    () => picture(summary, byLayer, wanted),
    [summary, byLayer, [...wanted].join("\0")],
  );
  const partOf = (area?: string) => parts.find((part) => part.areas.includes(area ?? ""));
  const picked = (parts.find((part) => part.label === open) ?? partOf(open))?.label;
  const own = reach ? [] : links.filter((link) => link.from === picked || link.to === picked);
  const fresh = facts.filter((fact) => fact.kind === "new" || fact.kind === "both");
  const most = Math.max(1, links[0]?.count ?? 1);

  const drawn = links.flatMap((link): GraphLink[] => {
    const isNew = fresh.some(
      ({ from, to }) => partOf(from.label)?.label === link.from && partOf(to.label)?.label === link.to,
    );
    const state = own.includes(link)
      ? link.from === picked
        ? "outgoing"
        : "incoming"
      : picked
        ? "dim"
        : isNew && "added";
    const isShown = backbone.has(link) || (state && state !== "dim");
    return isShown
      ? [{ ...link, class: state || "", laid: backbone.has(link), weight: 1 + 2.5 * Math.sqrt(link.count / most) }]
      : [];
  });
  const node = (part: Part): GraphNode => {
    const deltas = tally(changed.filter((file) => part.areas.includes(file.area)));
    const reached = reach?.reduce((sum, it) => sum + (part.areas.includes(it.area) ? it.count : 0), 0);
    const isNear =
      !picked ||
      !!reached ||
      [part.label, ...own.filter((it) => it.from === part.label || it.to === part.label).map(() => picked)].includes(
        picked,
      );
    return {
      id: part.label,
      width: Math.min(230, Math.max(120, 24 + part.label.length * LETTER)),
      height: 40,
      class: classes(
        "area",
        deltas.length > 1 ? "modified" : deltas[0]?.[0],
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
        onPick={pick}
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
        {backbone.size < total &&
          `The ${backbone.size} heaviest of ${number(total)} links. Open an area for all of its own. `}
        {hidden > 0 && `${count(hidden, "small area")} not drawn: search for them.`}
      </p>
    </>
  );
}
