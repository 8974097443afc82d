// A Lens: its steps to read, beside the canvas that follows them.

import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { ask, Scope } from "../api";
import { count, short } from "../format";
import { useKeys } from "../hooks";
import { all, Some } from "../parts/lists";
import { Empty } from "../parts/states";
import { go, type Route, toCode } from "../route";
import type { Card, Lens, LensAnswer } from "../types";
import { Cards } from "./cards";
import { Findings } from "./findings";
import { StepView, symbolOf } from "./step";

/** A shared Lens has no server to ask. */
type Props = { answer: LensAnswer; route: Route; isShared?: boolean };

export const stepWith = (lens: Lens | null | undefined, file?: string): number =>
  lens?.steps.findIndex((step) => !!file && step.files.includes(file)) ?? -1;
const cardKey = ({ path, name }: Card) => `${path}#${name}`;

export function LensReader({ answer, route, isShared = false }: Props) {
  if (answer.lens) return <Steps {...{ answer, route, isShared }} lens={answer.lens} />;
  const next = isShared
    ? "Ask its sender for the Lens of another range."
    : "Pick another range above, or a snapshot on the timeline, which shows every kind of file.";
  return (
    <main class="no-lens">
      <div class="pane">
        <Empty title="This range has no steps" next={next} />
        <Findings answer={answer} openStep={() => {}} />
      </div>
    </main>
  );
}

function Steps({ answer, route, lens, isShared }: Required<Props> & { lens: Lens }) {
  const [story, { project, hasEngine }] = [useRef<HTMLElement>(null), useContext(Scope)];
  // Until the address names a step, the one that was first stays the current one.
  const firstSeen = useRef(lens.steps[0]?.files[0]);
  const at = Math.max(0, stepWith(lens, route.step ?? route.file ?? firstSeen.current));
  const picked = lens.components.find((card) => cardKey(card) === route.card);
  const open = (at: number, card?: Card, replace = false) =>
    go(
      {
        step: lens.steps[at]?.files[0],
        card: card ? cardKey(card) : "",
        file: card && symbolOf(lens.steps[at], card) ? card.path : "",
      },
      replace,
    );
  const files = lens.steps[at]?.files ?? [];
  const toFile = (by: number) => {
    const file = files[files.indexOf(route.file ?? "") + by];
    if (file) go({ step: files[0], file, card: "" }, true);
  };
  useKeys({
    j: () => open(Math.min(at + 1, lens.steps.length - 1), undefined, true),
    k: () => (at > 0 ? open(at - 1, undefined, true) : story.current?.scrollTo(0, 0)),
    n: () => toFile(1),
    p: () => toFile(-1),
  });
  useLayoutEffect(() => {
    if (route.step && !route.file) story.current?.querySelector(".step.current")?.scrollIntoView();
  }, [route.step]);

  /** One that changed is in its step's diff. Any other is in a file as it is now. */
  const openCard = async (card: Card, from = at) => {
    const changedIn = lens.steps.findIndex((step) => symbolOf(step, card));
    const holder = lens.steps[from]?.components.includes(card.id)
      ? from
      : lens.steps.findIndex((step) => step.components.includes(card.id));
    open(changedIn >= 0 ? changedIn : holder, card);
    if (changedIn >= 0 || !hasEngine) return;
    const input = { project, symbols: [{ name: card.name, file: card.path }] };
    const target = (await ask("get_code_context", input).catch(() => undefined))?.context.targets[0];
    go(target?.kind === "symbol" ? toCode(card.path, target.symbol.line) : toCode(card.path, null, answer.range.head));
  };
  const quotes = lens.quotes ?? [];
  return (
    <main class="lens">
      <article class="story pane" ref={story}>
        <header>
          <h1>{quotes.length === 1 ? quotes[0]?.split("\n")[0] : lens.title}</h1>
          <p class="quiet">
            {count(lens.steps.length, "step")} · {count(new Set(lens.steps.flatMap((step) => step.files)).size, "file")}{" "}
            · <code>{`${short(answer.range.base)} → ${short(answer.range.head)}`}</code>
            {lens.words.author && ` · words by ${lens.words.author}`}
          </p>
          {lens.summary && <p class="summary">{lens.summary}</p>}
          {!lens.words.author && !isShared && (
            <p class="quiet">
              Nobody has worded this yet. Ask your assistant to write the Lens words, and they appear here.
            </p>
          )}
          {quotes.length > 1 && (
            <Some title="Checkpoints" of={all(quotes)} first={3}>
              {(quote) => quote.split("\n")[0]}
            </Some>
          )}
        </header>
        <Findings answer={answer} openStep={(id) => open(lens.steps.findIndex((step) => step.id === id))} />
        <ol>
          {lens.steps.map((step, number) => (
            <StepView
              key={step.files[0] ?? step.id}
              step={step}
              number={number + 1}
              range={isShared ? undefined : answer.range}
              isCurrent={number === at}
              card={picked}
              file={route.file}
              open={(id) => {
                const card = lens.components.find((card) => card.id === id);
                return card ? openCard(card, number) : open(number);
              }}
            />
          ))}
        </ol>
      </article>
      <Cards {...{ lens, at, picked }} onPick={openCard} />
    </main>
  );
}
