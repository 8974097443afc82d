// One line of code, with its numbers.

import type { ComponentChildren } from "preact";
import { classes } from "../format";
import type { Side, SideLines } from "../types";
import type { ColouredLine, Line } from "./parse";

const SIGNS = { add: "+", del: "−", normal: "" };

export const numberOn = (line: Line | undefined, side: Side) => (side === "head" ? line?.after : line?.before);

export function isWithin(line: Line | undefined, lines: SideLines | null | undefined): boolean {
  const at = lines && numberOn(line, lines.side);
  return !!lines && !!at && lines.start <= at && at <= lines.end;
}

type Props = {
  line?: ColouredLine;
  /** The sides whose numbers it shows. */
  sides: Side[];
  class?: string;
  /** It has a button that starts a comment, and this is that button's place in the order of the Tab key. */
  tabIndex?: 0 | -1;
  margin?: ComponentChildren;
};

export function CodeLine({ line, sides, class: looks, tabIndex, margin }: Props) {
  const side = sides.findLast((side) => numberOn(line, side));
  const numbers = sides.map((side) => (
    <span key={side} class="number">
      {numberOn(line, side)}
    </span>
  ));
  return (
    <div class={classes("line", line?.type ?? "absent", looks)}>
      {margin}
      {side && tabIndex !== undefined ? (
        <button
          type="button"
          class="gutter"
          tabIndex={tabIndex}
          data-side={side}
          data-line={numberOn(line, side)}
          aria-label={`Comment on ${side === "base" ? "old " : ""}line ${numberOn(line, side)}`}
        >
          {numbers}
        </button>
      ) : (
        numbers
      )}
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
