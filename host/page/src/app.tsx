// The live page: which project, view and range are shown.

import { useErrorBoundary, useLayoutEffect, useMemo } from "preact/hooks";
import { Scope, useAnswer, usePolled } from "./api";
import { CodeView } from "./code/view";
import { DocsView } from "./docs/view";
import { useKeys, usePaging, useToday } from "./hooks";
import { LensView } from "./lens/view";
import { MapView } from "./map/view";
import { Header } from "./parts/header";
import { Awaited, Empty, Message } from "./parts/states";
import { type Chosen, labelOf, RangePicker, useRange, whyAbsent } from "./ranges";
import { Granting } from "./restore/wishes";
import { useWritingState, WritingContext } from "./review/composer";
import { CommentButtons, CommentDrawer } from "./review/drawer";
import { go, link, type Route, toProject, toView, useRoute } from "./route";
import { TimelineView } from "./timeline/view";
import type { Project } from "./types";

const VIEWS = { timeline: "Timeline", lens: "Lens", map: "Map", docs: "Docs" };

export function App() {
  const route = useRoute();
  const asked = usePolled("projects", {}, 3);
  const projects = useMemo(() => asked.data ?? [], [JSON.stringify(asked.data)]);
  const project = route.project ? projects.find(({ path }) => path === route.project) : projects[0];
  // Once it is in the address, no other project can take its place.
  useLayoutEffect(() => {
    if (project && !route.project) go({ project: project.path }, true);
  }, [project, route]);
  if (project) return <Live key={project.path} {...{ project, projects, route }} />;
  const absence = route.project
    ? {
        title: "That project is not tracked",
        next: `Run \`shadowlens track\` in ${route.project}, or pick another above.`,
      }
    : {
        title: "No project is tracked yet",
        next: "Run `shadowlens track` in a project's folder, and it appears here.",
      };
  return (
    <>
      <Header>
        {projects.length > 0 && <ProjectPicker projects={projects} />}
        <span class="grow" />
      </Header>
      <Awaited asked={asked} loading="Looking for projects…">
        {() => <Empty {...absence} />}
      </Awaited>
    </>
  );
}

function ProjectPicker({ projects, open = "" }: { projects: Project[]; open?: string }) {
  return (
    <select
      aria-label="Project"
      value={open}
      onChange={({ currentTarget }) => location.assign(toProject(currentTarget.value))}
    >
      {!open && (
        <option value="" disabled>
          Pick a project
        </option>
      )}
      {projects.map(({ name, path }) => (
        <option key={path} value={path}>
          {projects.some((other) => other.name === name && other.path !== path) ? path : name}
        </option>
      ))}
    </select>
  );
}

type Props = { project: Project; projects: Project[]; route: Route };

function Live({ project, projects, route }: Props) {
  const hasEngine = project.owner === "engine";
  const pulse = usePolled("pulse", hasEngine ? { project: project.path } : null, 1);
  const [revision, warning] = [pulse.data?.revision ?? "", pulse.error ?? pulse.data?.error];
  const scope = useMemo(
    () => ({ project: project.path, revision, hasEngine, refresh: pulse.retry }),
    [revision, hasEngine],
  );
  // A poll that brings nothing new draws nothing.
  const views = useMemo(() => <Views {...{ project, projects, route, warning }} />, [projects, route, warning]);
  document.title = `${project.name} · Shadowlens`;
  return (
    <Scope.Provider value={scope}>
      {!hasEngine || pulse.data || pulse.error ? views : <p class="state loading">Starting…</p>}
    </Scope.Provider>
  );
}

function Views({ project, projects, route, warning }: Props & { warning?: string | null }) {
  const hasEngine = project.owner === "engine";
  const view = route.view && Object.hasOwn(VIEWS, route.view) ? route.view : hasEngine ? "timeline" : "lens";
  const [writing, today] = [useWritingState(), useToday()];
  const chosen = useRange(route.range ?? "latest", today, writing.isHolding);
  const threads = useAnswer("comments", hasEngine ? {} : null);
  const hasDrawer = hasEngine && !!route.comments;
  usePaging();
  useKeys({
    ...Object.fromEntries(Object.keys(VIEWS).map((name, at) => [at + 1, () => go(toView(name))])),
    c: () => go({ comments: hasDrawer ? "" : "open" }),
  });
  return (
    <WritingContext.Provider value={writing}>
      <Header>
        <ProjectPicker projects={projects} open={project.path} />
        <nav class="grow">
          {Object.entries(VIEWS).map(([name, title], at) => (
            <a
              key={name}
              href={link(toView(name))}
              title={`Key ${at + 1}`}
              aria-current={name === view ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        {hasEngine && view !== "docs" && <RangePicker chosen={chosen} />}
        {hasEngine && (
          <CommentButtons
            threads={threads}
            isOpen={hasDrawer}
            range={chosen.data && { ...chosen.data, label: labelOf(chosen) }}
          />
        )}
      </Header>
      {warning && (
        <p class="banner" role="alert">
          <Message text={warning} />
        </p>
      )}
      <Granting>
        <div class="stack">
          <View key={view} {...{ view, route, chosen, today, hasEngine }} />
          {hasDrawer && <CommentDrawer threads={threads} />}
        </div>
        {hasEngine && route.code && (
          <CodeView
            key={[route.code, route.at, route.line].join("\n")}
            path={route.code}
            at={route.at}
            line={Number(route.line) || undefined}
          />
        )}
      </Granting>
    </WritingContext.Provider>
  );
}

type ViewProps = { view: string; route: Route; chosen: Chosen; today: number; hasEngine: boolean };

function View({ view, route, chosen, today, hasEngine }: ViewProps) {
  const [crash, recover] = useErrorBoundary();
  if (crash) {
    return (
      <Awaited asked={{ error: `${crash}. Please report this.`, retry: recover }} loading="">
        {() => null}
      </Awaited>
    );
  }
  if (view === "docs") return <DocsView route={route} />;
  if (view === "map") return <MapView route={route} range={hasEngine ? chosen.data : undefined} />;
  if (!hasEngine) {
    const next = "For its timeline here, close the app and run `shadowlens track` in the project. Its history is kept.";
    return view === "lens" ? (
      <LensView route={route} />
    ) : (
      <Empty title="The ShadowGit app keeps this project" next={next} />
    );
  }
  if (view === "timeline") return <TimelineView {...{ route, chosen, today }} />;
  if (chosen.isAbsent) return <Empty {...whyAbsent(chosen.spelt)} />;
  return (
    <Awaited asked={chosen} loading="Reading the history…">
      {(range) => <LensView key={chosen.spelt} {...{ route, range }} />}
    </Awaited>
  );
}
