// The Lens's canvas. A small Lens is drawn whole with the step lit, and a large one a step at a time.

import { classes, count, fileName } from "../format";
import { Canvas, type GraphNode } from "../graph/canvas";
import { Empty } from "../parts/states";
import type { Card, Lens } from "../types";

const DRAWN_WHOLE = 14;
const CARD_WIDTH = 190;
const ROLE_LETTERS_PER_LINE = 28;

type Props = { lens: Lens; at: number; picked?: string; onPick: (card: string) => void };

export function Cards({ lens, at, picked, onPick }: Props) {
  const step = lens.steps[at];
  const own = step?.components ?? [];
  const cards = lens.components.filter((card) => lens.components.length <= DRAWN_WHOLE || own.includes(card.id));
  const isDrawn = (id: string) => cards.some((card) => card.id === id);
  const dimmed = (...ids: string[]) => !ids.every((id) => own.includes(id)) && "dim";
  const links = lens.flows
    .filter(({ from, to }) => isDrawn(from) && isDrawn(to))
    .map((flow) => ({ ...flow, laid: true, class: classes(dimmed(flow.from, flow.to)) }));
  const hidden = (step?.whole?.components ?? own.length) - own.length;
  return (
    <aside class="stage">
      {cards.length ? (
        <Canvas
          label="Cards and flows"
          nodes={cards.map((card) => node(card, classes(dimmed(card.id), card.id === picked && "picked")))}
          focus={picked ? [picked] : own}
          {...{ links, onPick }}
        />
      ) : (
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

function node({ id, name, kind, path, role, delta, context }: Card, state: string): GraphNode {
  const roleLines = Math.min(4, Math.ceil((role?.length ?? 0) / ROLE_LETTERS_PER_LINE));
  return {
    id,
    width: CARD_WIDTH,
    height: 50 + roleLines * 16,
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
