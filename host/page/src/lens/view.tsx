// The live Lens of a range.

import { useRef } from "preact/hooks";
import { useAnswer } from "../api";
import { Awaited } from "../parts/states";
import { Reviewing } from "../review/state";
import { link, type Route } from "../route";
import type { LensAnswer, Range } from "../types";
import { LensReader, stepWith } from "./reader";

/** Without a range, the latest session's. */
export function LensView({ route, range }: { route: Route; range?: Range }) {
  const asked = useAnswer("get_lens", range ?? {}, { lingers: true });
  const shown = useRef<LensAnswer>(undefined);
  const hasStep = (answer?: LensAnswer) => stepWith(answer?.lens, route.step) >= 0;
  // A named range can move on past the step that is being read.
  const isOvertaken = !!asked.data && hasStep(shown.current) && !hasStep(asked.data);
  if (!isOvertaken) shown.current = asked.data;
  return (
    <Awaited asked={{ ...asked, data: shown.current }} loading="Working out the steps…">
      {(answer) => (
        <div class="column">
          {isOvertaken && (
            <p class="banner" role="status">
              This range has moved on, and no longer has this step.{" "}
              <a class="plain" href={link({ step: "", card: "", file: "" })}>
                Show the newer work
              </a>
            </p>
          )}
          <Reviewing range={answer.range} kind="lens">
            <LensReader {...{ answer, route }} />
          </Reviewing>
        </div>
      )}
    </Awaited>
  );
}
