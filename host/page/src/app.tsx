// The live page: which project, view and range are shown.

import { useErrorBoundary, useMemo } from "preact/hooks";
import { type Asked, Scope, useAnswer, usePolled } from "./api";
import { short, startOfToday } from "./format";
import { useKeys } from "./hooks";
import { LensReader } from "./lens/reader";
import { MapView } from "./map/view";
import { Header } from "./parts/header";
import { Awaited, Empty, Message } from "./parts/states";
import { go, isRangeName, link, onMap, type Route, rangeNames, unspell, useRoute } from "./route";
import { TimelineView } from "./timeline/view";
import type { NamedRanges, Project, Range } from "./types";

const views = { timeline: "Timeline", lens: "Lens", map: "Map" };

export function App() {
  const route = useRoute();
  const asked = usePolled("projects", {}, 3);
  const projects = asked.data ?? [];
  const project = projects.find((it) => it.path === route.project) ?? projects[0];
  if (project) return <Live key={project.path} {...{ project, projects, route }} />;
  return (
    <>
      <Header>
        <span class="grow" />
      </Header>
      <Awaited asked={asked} loading="Looking for projects…">
        {() => (
          <Empty
            title="No project is tracked yet"
            next="Run `shadowlens track` in a project's folder, and it appears here."
          />
        )}
      </Awaited>
    </>
  );
}

type Props = { project: Project; projects: Project[]; route: Route };

function Live(props: Props) {
  const { path, owner, name } = props.project;
  const pulse = usePolled("pulse", owner === "engine" ? { project: path } : null, 1);
  const revision = pulse.data?.revision ?? "";
  const scope = useMemo(() => ({ project: path, revision }), [path, revision]);
  const isReady = owner !== "engine" || !!(pulse.data ?? pulse.error);
  document.title = `${name} · Shadowlens`;
  return (
    <Scope.Provider value={scope}>
      {isReady ? (
        <Views {...props} warning={pulse.error ?? pulse.data?.error} />
      ) : (
        <p class="state loading">Starting…</p>
      )}
    </Scope.Provider>
  );
}

function Views({ project, projects, route, warning }: Props & { warning?: string | null }) {
  const isOurs = project.owner === "engine";
  const { view = isOurs ? "timeline" : "lens", range: chosen = "latest" } = route;
  const ranges = useAnswer("ranges", isOurs ? { from: startOfToday() } : null);
  const named = isRangeName(chosen) ? (ranges.data?.[chosen] ?? ranges.data?.latest ?? undefined) : unspell(chosen);
  const range: Asked<Range> = { ...ranges, data: named };
  const [crash, recover] = useErrorBoundary();
  useKeys(Object.fromEntries(Object.keys(views).map((name, at) => [at + 1, () => go({ view: name })])));

  const body = () => {
    if (crash)
      return (
        <Awaited asked={{ error: `${crash}. Please report this.`, retry: recover }} loading="">
          {() => null}
        </Awaited>
      );
    if (view === "map") return <MapView route={route} range={range.data} />;
    if (view === "lens" && !isOurs) return <LensView />;
    if (!isOurs) {
      const next =
        "For its timeline here, close the app and run `shadowlens track` in the project. Its history is kept.";
      return <Empty title="The ShadowGit app keeps this project" next={next} />;
    }
    if (view !== "lens") return <TimelineView range={range} chosen={chosen} />;
    return (
      <Awaited asked={range} loading="Reading the history…">
        {(it) => <LensView key={chosen} range={it} />}
      </Awaited>
    );
  };
  return (
    <>
      <Header>
        <select
          aria-label="Project"
          value={project.path}
          onChange={({ currentTarget }) =>
            go({ ...onMap({}), view: route.view, range: "", project: currentTarget.value })
          }
        >
          {projects.map(({ name, path }) => (
            <option key={path} value={path}>
              {projects.some((it) => it.name === name && it.path !== path) ? path : name}
            </option>
          ))}
        </select>
        <nav class="grow">
          {Object.entries(views).map(([name, title], at) => (
            <a
              key={name}
              href={link({ view: name })}
              title={`Key ${at + 1}`}
              aria-current={name === view ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        {isOurs && <RangePicker chosen={chosen} ranges={ranges.data} />}
      </Header>
      {warning && (
        <p class="banner" role="alert">
          <Message text={warning} />
        </p>
      )}
      {body()}
    </>
  );
}

function RangePicker({ chosen, ranges }: { chosen: string; ranges?: NamedRanges }) {
  const { base, head } = unspell(chosen);
  return (
    <select aria-label="Range" value={chosen} onChange={({ currentTarget }) => go({ range: currentTarget.value })}>
      {Object.entries(rangeNames).map(([name, title]) => (
        <option key={name} value={name} disabled={name === "session" && !ranges?.session}>
          {title}
        </option>
      ))}
      {!isRangeName(chosen) && <option value={chosen}>{`${short(base)} → ${short(head)}`}</option>}
    </select>
  );
}

function LensView({ range }: { range?: Range }) {
  return (
    <Awaited asked={useAnswer("get_lens", range ?? {})} loading="Working out the steps…">
      {(answer) => <LensReader answer={answer} />}
    </Awaited>
  );
}
