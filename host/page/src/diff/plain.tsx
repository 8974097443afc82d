// Hunks that are only to be read, as in a comment or a preview.

import { useMemo } from "preact/hooks";
import { CodeLine } from "./line";
import { colour, type Stretch } from "./parse";

export function PlainHunks({ path, stretches }: { path: string; stretches: Stretch[] }) {
  const coloured = useMemo(() => stretches.map(({ lines }) => colour(lines, path)), [stretches, path]);
  return (
    <>
      {coloured.map((lines, at) => (
        <div key={at} class="hunk">
          {lines.map((line, at) => (
            <CodeLine key={at} line={line} sides={["base", "head"]} />
          ))}
        </div>
      ))}
    </>
  );
}
