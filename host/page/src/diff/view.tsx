// One file's diff.

import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { classes, count, number } from "../format";
import { useSeen } from "../hooks";
import { Path } from "../parts/lists";
import type { Delta } from "../types";
import { type ColouredLine, colour, type FileDiff, type Line, paired } from "./parse";

const LINES_AT_ONCE = 400;
const GENERATED = /(\.lock|-lock\.(json|yaml)|\.min\.\w+|\.map|go\.sum)$/;
const SIGNS = { add: "+", del: "−", normal: "" };

type FrameProps = {
  path: string;
  change: Delta;
  file?: FileDiff;
  action?: ComponentChildren;
  children: () => ComponentChildren;
};

/** Its body is made only once it is open and has been in view. */
export function FileFrame({ path, change, file, action, children }: FrameProps) {
  const frame = useRef<HTMLElement>(null);
  const isSeen = useSeen(frame);
  const [isOpen, setOpen] = useState(!GENERATED.test(path));
  const lines = (type: Line["type"]) => file?.hunks.flat().filter((line) => line.type === type).length ?? 0;
  const [added, removed] = [lines("add"), lines("del")];
  return (
    <section class="file" ref={frame}>
      <header>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Path path={path} />
          {file?.was && <span class="quiet">was {file.was}</span>}
          {change !== "modified" && <span class={`tag ${change}`}>{change}</span>}
        </button>
        {added > 0 && <span class="tally added">+{number(added)}</span>}
        {removed > 0 && <span class="tally removed">−{number(removed)}</span>}
        {action}
      </header>
      {isOpen && (isSeen ? children() : <div class="placeholder" />)}
    </section>
  );
}

export function FileBody({ file, isSplit = false }: { file: FileDiff; isSplit?: boolean }) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const hunks = useMemo(() => {
    let room = limit;
    return file.hunks.flatMap((hunk) => {
      const shown = hunk.slice(0, room);
      room -= shown.length;
      return shown.length ? [colour(shown, file.path)] : [];
    });
  }, [file, limit]);
  const hidden = file.hunks.flat().length - limit;
  const hasTwoSides = isSplit && file.change === "modified";
  return (
    <>
      {file.remark && <p class="remark">{file.remark}</p>}
      {hunks.map((lines, at) => (
        <div key={at} class={classes("hunk", hasTwoSides && "split")}>
          {hasTwoSides
            ? paired(lines).map(([old, now]) => [
                <CodeLine key="old" line={old} numbers={[old?.before]} />,
                <CodeLine key="now" line={now} numbers={[now?.after]} />,
              ])
            : lines.map((line, at) => <CodeLine key={at} line={line} numbers={[line.before, line.after]} />)}
        </div>
      ))}
      {hidden > 0 && (
        <button type="button" class="plain remark" onClick={() => setLimit(limit * 4)}>
          {count(hidden, "more line")}
        </button>
      )}
    </>
  );
}

function CodeLine({ line, numbers }: { line?: ColouredLine; numbers: (number | undefined)[] }) {
  return (
    <div class={`line ${line?.type ?? "absent"}`}>
      {numbers.map((value, at) => (
        <span key={at} class="number">
          {value}
        </span>
      ))}
      <span class="sign">{line && SIGNS[line.type]}</span>
      <code>
        {line?.tokens.map(({ text, kind, isChanged }, at) =>
          kind || isChanged ? (
            <span key={at} class={classes(kind, isChanged && "word")}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
        {line?.lacksNewline && <span class="no-newline"> no newline at the end</span>}
      </code>
    </div>
  );
}
