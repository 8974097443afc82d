// A Lens: its steps to read, beside the canvas that follows them.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, short } from "../format";
import { useKeys } from "../hooks";
import { all, Some } from "../parts/lists";
import { Empty } from "../parts/states";
import type { Lens, LensAnswer } from "../types";
import { Cards } from "./cards";
import { Findings } from "./findings";
import { StepView } from "./step";

/** A shared Lens has no server to ask. */
type Props = { answer: LensAnswer; isShared?: boolean };

export function LensReader({ answer, isShared = false }: Props) {
  if (answer.lens) return <Steps {...{ answer, isShared }} lens={answer.lens} />;
  const next = isShared
    ? "Ask its sender for the Lens of another range."
    : "Pick another range above, or a snapshot on the timeline, which shows every kind of file.";
  return (
    <main class="no-lens">
      <Empty title="No code changed in this range" next={next} />
      <Findings answer={answer} openStep={() => {}} />
    </main>
  );
}

function Steps({ answer, lens, isShared }: Required<Props> & { lens: Lens }) {
  const story = useRef<HTMLElement>(null);
  const [place, setPlace] = useState<{ at: number; card?: string; isMoved?: boolean }>({ at: 0 });
  const at = Math.min(place.at, lens.steps.length - 1);
  const open = (at: number, card?: string) => setPlace({ at, card, isMoved: true });
  useKeys({
    j: () => open(Math.min(at + 1, lens.steps.length - 1)),
    k: () => (at > 0 ? open(at - 1) : story.current?.scrollTo(0, 0)),
  });
  useLayoutEffect(() => {
    if (place.isMoved) story.current?.querySelector(".step.current")?.scrollIntoView();
  }, [place]);

  const pickCard = (card: string) => {
    const isOwn = lens.steps[at]?.components.includes(card);
    open(isOwn ? at : lens.steps.findIndex((step) => step.components.includes(card)), card);
  };
  const files = lens.steps.reduce((sum, step) => sum + step.files.length, 0);
  const quotes = lens.quotes ?? [];
  return (
    <main class="lens">
      <article class="story" ref={story}>
        <header>
          <h1>{quotes.length === 1 ? quotes[0]?.split("\n")[0] : lens.title}</h1>
          <p class="quiet">
            {count(lens.steps.length, "step")} · {count(files, "file")} ·{" "}
            <code>{`${short(answer.range.base)} → ${short(answer.range.head)}`}</code>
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
              key={step.id}
              step={step}
              number={number + 1}
              range={isShared ? undefined : answer.range}
              isCurrent={number === at}
              firstFile={lens.components.find((card) => card.id === place.card)?.path}
              open={(card) => open(number, card)}
            />
          ))}
        </ol>
      </article>
      <Cards lens={lens} at={at} picked={place.card} onPick={pickCard} />
    </main>
  );
}
