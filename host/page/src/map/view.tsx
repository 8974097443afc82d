import { useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { useKeys } from "../hooks";
import { Awaited, Empty } from "../parts/states";
import { Switch } from "../parts/switch";
import { go, link, onMap, type Route } from "../route";
import type { MapAnswer, Range, Summary } from "../types";
import { Areas } from "./areas";
import { AreaPanel, Overview, TargetPanel } from "./panels";
import { changedCode } from "./picture";
import { RulesPanel } from "./rules";

const LIMIT = 1000;

type Props = { route: Route; range?: Range };

export function MapView(props: Props) {
  const next = "The map reads source files that are not ignored. Check `.shadowgit-ignore` and `.gitignore`.";
  return (
    <Awaited asked={useAnswer("get_map", { limit: LIMIT })} loading="Making the map…">
      {(map) =>
        map.summary?.areas.total ? (
          <Explorer {...props} map={map} summary={map.summary} />
        ) : (
          <Empty title="No code to map yet" next={next} />
        )
      }
    </Awaited>
  );
}

function Explorer({ route, range, map, summary }: Props & { map: MapAnswer; summary: Summary }) {
  const { area, symbol, file, panel } = route;
  const field = useRef<HTMLInputElement>(null);
  const [byLayer, setByLayer] = useState(false);
  useKeys({ "/": () => field.current?.select(), escape: () => go(onMap({})) });

  // The first snapshot adds every file, which says nothing.
  const lit = range?.base ? range : null;
  const diff = useAnswer("diff", lit && { from: lit.base, to: lit.head, namesOnly: true }, true);
  const lens = useAnswer("get_lens", lit, true);
  const changed = useMemo(
    () => changedCode(diff.data?.files.items ?? [], lens.data?.lens ?? null, summary.areas.items),
    [diff.data, lens.data, summary],
  );
  const wanted = symbol ? { symbols: [{ name: symbol, file }] } : file ? { files: [file] } : null;
  const context = useAnswer("get_code_context", wanted && { ...wanted, limit: LIMIT });
  const target = context.data?.context.targets[0];
  const [home, reach] =
    target?.kind === "symbol"
      ? [target.symbol.area, target.reach.byArea]
      : target?.kind === "file"
        ? [target.area, target.dependentsByArea]
        : [];

  const search = (event: Event) => {
    event.preventDefault();
    const text = field.current?.value.trim() ?? "";
    const isArea = summary.areas.items.some((it) => it.label === text || it.path === text) || /\/[^.]*$/.test(text);
    const isFile =
      text.includes("/") || /\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|[ch](pp)?|cc|php|rb|swift|vue|svelte)$/.test(text);
    go(onMap(isArea ? { area: text } : isFile ? { file: text } : { symbol: text }));
  };
  const body = () => {
    if (panel === "rules") return <RulesPanel map={map} />;
    if (area) return <AreaPanel key={area} area={area} changed={changed} />;
    if (!wanted) return <Overview {...{ summary, changed }} gaps={map.gaps} rangeError={diff.error ?? lens.error} />;
    return (
      <Awaited asked={context} loading="Looking it up…">
        {() => target && <TargetPanel key={JSON.stringify(wanted)} target={target} isFile={!symbol} />}
      </Awaited>
    );
  };
  const faults = (map.rules?.unread?.length ?? 0) + (map.rules?.unknown?.length ?? 0);
  const open =
    home ?? summary.areas.items.find((it) => it.label === area || it.path === area)?.label ?? area?.split("/").at(-1);
  return (
    <main class="map">
      <div class="stage">
        <form class="toolbar" onSubmit={search}>
          <input
            ref={field}
            type="search"
            class="grow"
            list="areas"
            placeholder="Search a symbol, file or area   /"
            aria-label="Search a symbol, file or area"
          />
          <datalist id="areas">
            {summary.areas.items.map(({ label }) => (
              <option key={label} value={label} />
            ))}
          </datalist>
          <Switch label="Group by" choices={{ Areas: false, Layers: true }} value={byLayer} onChange={setByLayer} />
          <a class="button" href={link(onMap({ panel: panel ? "" : "rules" }))} aria-current={panel === "rules"}>
            Rules {faults > 0 && <span class="tag modified">{faults}</span>}
          </a>
        </form>
        <Areas {...{ summary, byLayer, changed, open, reach }} facts={lens.data?.lens?.dependencies?.facts ?? []} />
      </div>
      <aside class="panel" aria-label="Details">
        {(area || wanted || panel) && (
          <a class="back" href={link(onMap({}))}>
            ← Whole project
          </a>
        )}
        {body()}
      </aside>
    </main>
  );
}
