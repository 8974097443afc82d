// One step: its words always, and its code while it is the current one.

import { useMemo } from "preact/hooks";
import { useAnswer } from "../api";
import { type FileDiff, parseFiles } from "../diff/parse";
import { FileBody, FileFrame } from "../diff/view";
import { classes, count } from "../format";
import { all, Path, Some } from "../parts/lists";
import { Awaited } from "../parts/states";
import type { Excerpt, Range, Step } from "../types";

type CodeProps = { step: Step; range?: Range; firstFile?: string };
type Props = CodeProps & { number: number; isCurrent: boolean; open: (card?: string) => void };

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

function Code({ step, range, firstFile }: CodeProps) {
  const isPart = !!range && step.diff.endsWith("…");
  const full = useAnswer("get_lens", isPart ? { ...range, step: step.id } : null, true);
  const diff = full.data?.lens?.steps[0]?.diff ?? step.diff;
  const files = useMemo(() => parseFiles(diff), [diff]);
  const excerpt = useMemo(() => step.excerpt && cutOut(files, step.excerpt), [files, step.excerpt]);
  const ordered = files.toSorted((a, b) => Number(b.path === firstFile) - Number(a.path === firstFile));
  const cutFrom = all(step.files.filter((path) => !files.slice(0, -1).some((file) => file.path === path)));
  return (
    <>
      {excerpt && (
        <figure class="file excerpt">
          <figcaption>
            <b>{step.excerpt?.name}</b> <Path path={excerpt.path} />
          </figcaption>
          <FileBody file={excerpt} />
        </figure>
      )}
      {ordered.map((file) => (
        <FileFrame key={file.path} path={file.path} change={file.change} file={file}>
          {() => <FileBody file={file} />}
        </FileFrame>
      ))}
      {isPart && !full.data ? (
        <Awaited asked={full} loading="Reading the rest of this step…">
          {() => null}
        </Awaited>
      ) : (
        diff.endsWith("…") && (
          <Some title="The diff is cut. Not shown in full:" of={cutFrom}>
            {(path) => <Path path={path} />}
          </Some>
        )
      )}
    </>
  );
}

function cutOut(files: FileDiff[], { path, side, lines: { start, end } }: Excerpt): FileDiff | undefined {
  const file = files.find((it) => it.path === path || it.was === path);
  const numbered = side === "head" ? "after" : "before";
  const hunks = file?.hunks.map((hunk) =>
    hunk.filter((line) => (line[numbered] ?? 0) >= start && (line[numbered] ?? 0) <= end),
  );
  return file && hunks && { ...file, remark: "", hunks };
}
