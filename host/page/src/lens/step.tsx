// One step: its words always, and its code while it is the current one.

import { useMemo } from "preact/hooks";
import { useAnswer } from "../api";
import { FileBody } from "../diff/body";
import { FileFrame } from "../diff/frame";
import { isWithin } from "../diff/line";
import { type FileDiff, parseFiles, tallyOf } from "../diff/parse";
import { PlainHunks } from "../diff/plain";
import { classes, count } from "../format";
import { all, CodeLink, Path, Some } from "../parts/lists";
import { Awaited } from "../parts/states";
import type { Card, Excerpt, Range, SideLines, Step } from "../types";

/** `card` and `file` are those that the address names. */
type CodeProps = { step: Step; range?: Range; card?: Card; file?: string };
type Props = CodeProps & { number: number; isCurrent: boolean; open: (card?: string) => void };

export const symbolOf = (step: Step | undefined, card: Card) =>
  step?.symbols?.find(({ name, path }) => name === card.name && path === card.path);

function linesOf(step: Step, card?: Card): SideLines | undefined {
  const { head, base } = (card && symbolOf(step, card)) ?? {};
  return head ? { ...head, side: "head" } : base ? { ...base, side: "base" } : undefined;
}

export function StepView({ number, isCurrent, open, ...code }: Props) {
  const { title, files, pieces, body, why } = code.step;
  const linked = pieces?.map(({ text, card }, at) =>
    card ? (
      <button type="button" key={at} class="plain" onClick={() => open(card)}>
        {text}
      </button>
    ) : (
      text
    ),
  );
  return (
    <li class={classes("step", isCurrent && "current")}>
      <h2>
        <button type="button" aria-expanded={isCurrent} onClick={() => open()}>
          <span class="ordinal">{number}</span>
          <span class="grow">{title}</span>
          <small>{count(files.length, "file")}</small>
        </button>
      </h2>
      {body && <p>{linked ?? body}</p>}
      {why && <blockquote title="From a checkpoint's message">{why.quote}</blockquote>}
      {isCurrent && <Code {...code} />}
    </li>
  );
}

function Code({ step, range, card, file: target }: CodeProps) {
  const isPart = !!range && step.diff.endsWith("…");
  const full = useAnswer("get_lens", isPart ? { ...range, step: step.id } : null, { fixed: true });
  const diff = full.data?.lens?.steps[0]?.diff ?? step.diff;
  const files = useMemo(() => parseFiles(diff), [diff]);
  const excerpt = useMemo(() => step.excerpt && cutOut(files, step.excerpt), [files, step.excerpt]);
  // The last file of a diff that is cut has more lines than could be counted here.
  const cutShort = diff.endsWith("…") ? files.at(-1) : undefined;
  const cutFrom = all(step.files.filter((path) => !files.slice(0, -1).some((file) => file.path === path)));
  return (
    <>
      {excerpt && (
        <figure class="file excerpt">
          <figcaption>
            <b>{step.excerpt?.name}</b> <Path path={excerpt.path} />
          </figcaption>
          <PlainHunks path={excerpt.path} stretches={excerpt.stretches} />
        </figure>
      )}
      {files.map((file) => (
        <FileFrame
          key={file.path}
          path={file.path}
          was={file.was}
          change={file.change}
          tally={file === cutShort ? step.stats?.[step.files.indexOf(file.path)] : tallyOf(file)}
          isTarget={file.path === target}
        >
          {() => <FileBody file={file} target={file.path === card?.path ? linesOf(step, card) : undefined} />}
        </FileFrame>
      ))}
      {isPart && !full.data ? (
        <Awaited asked={full} loading="Reading the rest of this step…">
          {() => null}
        </Awaited>
      ) : (
        diff.endsWith("…") && (
          <Some title="The diff is cut. Not shown in full:" of={cutFrom}>
            {(path) => <CodeLink path={path} at={range?.head} />}
          </Some>
        )
      )}
    </>
  );
}

function cutOut(files: FileDiff[], { path, side, lines: { start, end } }: Excerpt): FileDiff | undefined {
  const file = files.find((file) => file.path === path || file.was === path);
  const within = file?.stretches.map(({ lines }) => ({
    lines: lines.filter((line) => isWithin(line, { side, start, end })),
  }));
  return file && within && { ...file, stretches: within.filter(({ lines }) => lines.length) };
}
