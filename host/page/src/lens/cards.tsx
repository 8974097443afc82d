// The Lens's canvas. It has the whole Lens with the step lit if that can be read in its room, and else the step alone.

import { useMemo, useRef } from "preact/hooks";
import { classes, count, fileName } from "../format";
import { Canvas, type GraphNode } from "../graph/canvas";
import { inGrid } from "../graph/grid";
import { inLayers } from "../graph/layers";
import { fit, type Layout, SMALLEST_FIT } from "../graph/layout";
import { widthOf } from "../graph/text";
import { type Size, useSize } from "../hooks";
import { Empty } from "../parts/states";
import type { Card, Lens } from "../types";

const DRAWN_WHOLE = 14;
const WIDTH = { least: 130, most: 240, ofRole: 176 };
const PADDING = 24;
const ROLE_LETTERS_PER_LINE = 28;

type Props = { lens: Lens; at: number; picked?: Card; onPick: (card: Card) => void };

export function Cards({ lens, at, picked, onPick }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [room, step] = [useSize(frame), lens.steps[at]];
  const own = step?.components ?? [];
  const layout = useMemo(() => (room.width && own.length ? lay(lens, own, room) : undefined), [lens, at, room]);
  const dimmed = (...ids: string[]) => !ids.every((id) => own.includes(id)) && "dim";
  const links = lens.flows.map((flow) => ({
    ...flow,
    class:
      flow.from === picked?.id ? "outgoing" : flow.to === picked?.id ? "incoming" : classes(dimmed(flow.from, flow.to)),
  }));
  const hidden = (step?.whole?.components ?? own.length) - own.length;
  const pick = (id: string) => {
    const card = lens.components.find((card) => card.id === id);
    if (card) onPick(card);
  };
  return (
    <aside class="stage">
      <Canvas
        label="Cards and flows"
        nodes={lens.components.map((card) => node(card, classes(dimmed(card.id), card === picked && "picked")))}
        focus={picked ? [picked.id] : own}
        onPick={pick}
        {...{ frame, room, layout, links }}
      />
      {!own.length && (
        <Empty title="Nothing to draw" next="This step changes no function or type. Its diff tells all." />
      )}
      <p class="hint">
        <span class="key added">new</span> <span class="key modified">changed</span>{" "}
        <span class="key removed">removed</span>
        <span class="key grow">unchanged{hidden > 0 && ` · ${count(hidden, "more card")} not drawn`}</span>
        <span>
          Step {at + 1} of {lens.steps.length} <kbd>J</kbd> <kbd>K</kbd>
        </span>
      </p>
    </aside>
  );
}

function lay(lens: Lens, own: string[], room: Size): Layout {
  const graphOf = (cards: Card[]) => {
    // With one width for all, no line runs through a wider neighbour.
    const width = Math.min(WIDTH.most, Math.max(WIDTH.least, ...cards.map(wantedWidth)));
    const sizes = new Map(cards.map((card) => [card.id, sizeOf(card, width)]));
    return { sizes, flows: lens.flows.filter(({ from, to }) => from !== to && sizes.has(from) && sizes.has(to)) };
  };
  const layered = ({ sizes, flows }: ReturnType<typeof graphOf>) => {
    const [across, down] = [inLayers(sizes, flows, true, room), inLayers(sizes, flows, false, room)];
    return { down, best: fit(down, room) > fit(across, room) ? down : across };
  };
  const whole = lens.components.length <= DRAWN_WHOLE && layered(graphOf(lens.components)).best;
  if (whole && fit(whole, room) >= SMALLEST_FIT) return whole;
  const step = graphOf(lens.components.filter((card) => own.includes(card.id)));
  const { down, best } = layered(step);
  if (fit(best, room) >= SMALLEST_FIT) return best;
  // In the order of the layers, so that callers still come before what they call.
  const place = (id: string) => down.frames.get(id) ?? { x: 0, y: 0 };
  const ordered = [...step.sizes].sort(
    ([one], [other]) => place(one).y - place(other).y || place(one).x - place(other).x,
  );
  return inGrid(new Map(ordered), step.flows, room);
}

function wantedWidth({ name, kind, path, role }: Card): number {
  const widths = [widthOf(name, "name"), widthOf(`${kind} · ${fileName(path)}`, "caption"), role ? WIDTH.ofRole : 0];
  return PADDING + Math.max(...widths);
}

function sizeOf({ name, role }: Card, width: number): Size {
  const nameLines = Math.ceil(widthOf(name, "name") / (width - PADDING));
  const roleLines = Math.min(4, Math.ceil((role?.length ?? 0) / ROLE_LETTERS_PER_LINE));
  return { width, height: 28 + (nameLines + roleLines) * 16 };
}

function node({ id, name, kind, path, role, delta, context }: Card, state: string): GraphNode {
  return {
    id,
    class: classes("card", !context && delta, state),
    title: [`${name} (${context ? "unchanged" : delta})`, path, role].filter(Boolean).join("\n"),
    content: (
      <>
        <b>{name}</b>
        <small>
          {kind} · {fileName(path)}
        </small>
        {role && <span class="role">{role}</span>}
      </>
    ),
  };
}
