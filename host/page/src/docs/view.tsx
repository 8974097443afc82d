// The living docs: a list of pages, beside the one that is open.

import { useContext } from "preact/hooks";
import { Scope, useAnswer } from "../api";
import { useKeys } from "../hooks";
import { Awaited, Empty, Failure } from "../parts/states";
import { go, link, type Route } from "../route";
import { PageView } from "./page";
import type { DocsPage } from "./types";

type Row = { area: string; label: string; state?: string };

const STATES: Record<string, [string, string]> = {
  current: ["current", "added"],
  behind: ["behind", "modified"],
  "not-in-map": ["gone", "removed"],
  "not-counted": ["unknown", ""],
};

/** The app gives only the pages that are named, so its overview supplies the other rows. */
function rowsOf(pages: DocsPage[], hasEngine: boolean): Row[] {
  if (hasEngine) return pages.map(({ page, label, state }) => ({ area: page.area ?? "", label, state }));
  const areas = pages.flatMap(({ facts }) => (facts && "areas" in facts ? facts.areas.items : []));
  return [{ area: "", label: "" }, ...areas.map(({ id, label }) => ({ area: id, label }))];
}

export function DocsView({ route: { area = "" } }: { route: Route }) {
  const { hasEngine } = useContext(Scope);
  const asked = useAnswer("get_docs", hasEngine ? { every: true } : { overview: true, areas: area ? [area] : [] });
  const rows = rowsOf(asked.data?.pages ?? [], hasEngine);
  const move = (by: number) => () => {
    const row = rows[rows.findIndex((row) => row.area === area) + by];
    if (row) go({ area: row.area }, true);
  };
  useKeys({ j: move(1), k: move(-1) });
  return (
    <Awaited asked={asked} loading="Reading the docs…">
      {({ pages, rulesFailure, cut }) => {
        const open = pages.find(({ page }) => (page.area ?? "") === area);
        return (
          <main class="docs">
            <nav class="pane" aria-label="Pages">
              {rows.map((row) => (
                <RowLink key={row.area} {...row} isOpen={row.area === area} />
              ))}
            </nav>
            <article key={area} class="pane" tabIndex={-1}>
              {open ? <PageView page={open} /> : <Empty title="There is no such page" next="Pick one from the list." />}
              <Failure text={rulesFailure} />
              <Failure text={cut} />
            </article>
          </main>
        );
      }}
    </Awaited>
  );
}

function RowLink({ area, label, state = "", isOpen }: Row & { isOpen: boolean }) {
  const [word, tone] = STATES[state] ?? [];
  return (
    <a class="row" href={link({ area })} title={area} aria-current={isOpen ? "page" : undefined}>
      <span class="grow">{area ? label : "Overview"}</span>
      {word && <span class={`tag ${tone}`}>{word}</span>}
    </a>
  );
}
