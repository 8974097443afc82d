// Requests to the page's server, and their answers as state.

import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { DocsPage } from "./docs/types";
import type * as t from "./types";

type Done = Record<string, never>;

type Answers = {
  projects: t.Project[];
  pulse: t.Pulse;
  ranges: t.NamedRanges;
  log: t.Log;
  diff: t.Diff;
  restore: t.Restored;
  revert: t.Reverted;
  would_break: t.Listed<string>;
  undo: t.Restored;
  get_lens: t.LensAnswer;
  get_map: t.MapAnswer;
  get_code_context: { context: { targets: t.Target[] } };
  get_docs: { pages: DocsPage[]; rulesFailure?: string; cut?: string };
  check_rules: t.RulesReport;
  link_facts: { items: (t.LinkFacts | null)[] };
  new_links: t.LinkPage;
  last_restore: { undo: string | null };
  file_text: t.FileText;
  blame: t.Blame;
  file_graph: t.FileGraph;
  find_symbols: t.Listed<t.CodeSymbol>;
  comments: { comments: t.Thread[] };
  add_comment: t.Thread;
  change_comment: Done;
  send_comments: { ids: number[] };
  viewed: { paths: string[]; lensBase: string | null };
  mark_viewed: Done;
  unseen: { range: t.Range | null };
};

export const Scope = createContext({
  /** The open project's path. */
  project: "",
  /** Changes whenever its history, its comments or its marks do. */
  revision: "",
  /** The engine keeps it. A shared Lens and a project of the ShadowGit app have no files or comments to ask for. */
  hasEngine: false,
  /** Looks for a new revision at once. */
  refresh: () => {},
});

export const token = () => new URLSearchParams(location.search).get("token") ?? "";

export async function ask<N extends keyof Answers>(name: N, input: object, signal?: AbortSignal): Promise<Answers[N]> {
  const headers = { authorization: `Bearer ${token()}`, "content-type": "application/json" };
  const reply = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input), signal }).catch(
    () => {
      throw new Error("Shadowlens does not answer. Run `shadowlens ui` again, and open the address that it prints.");
    },
  );
  if (reply.ok) return reply.json();
  const isJson = reply.headers.get("content-type") === "application/json";
  throw new Error(isJson ? (await reply.json()).error : await reply.text());
}

export type Asked<T> = { data?: T; error?: string; retry: () => void };

type Options = {
  /** It cannot change, so it is not asked for again when the history does. */
  fixed?: boolean;
  /** The answer to an earlier input stays until the next one comes. Only for one that tells what it is about. */
  lingers?: boolean;
};

/** The answer about the open project. With no input, nothing is asked. */
export function useAnswer<N extends keyof Answers>(
  name: N,
  input: object | null,
  { fixed = false, lingers = false }: Options = {},
): Asked<Answers[N]> {
  const { project, revision } = useContext(Scope);
  const [state, setState] = useState<{ question?: string; data?: Answers[N]; error?: string }>({});
  const [attempt, setAttempt] = useState(0);
  const question = JSON.stringify([name, project, input]);
  useEffect(() => {
    if (!input) return setState({});
    const stop = new AbortController();
    ask(name, { project, ...input }, stop.signal).then(
      (data) => stop.signal.aborted || setState({ question, data }),
      (error: Error) => stop.signal.aborted || setState({ question, error: error.message }),
    );
    return () => stop.abort();
  }, [question, fixed || revision, attempt]);
  const isCurrent = state.question === question;
  const data: Answers[N] | undefined = isCurrent || lingers ? state.data : undefined;
  return { data, error: isCurrent ? state.error : undefined, retry: () => setAttempt((count) => count + 1) };
}

type Write = <N extends keyof Answers>(name: N, input: object) => Promise<Answers[N] | undefined>;

/** Requests that change something. One that is made while another runs, as by a double click, is dropped. */
export function useWrite(): { write: Write; isWorking: boolean; error?: string } {
  const { project, refresh } = useContext(Scope);
  const [state, setState] = useState<{ isWorking: boolean; error?: string }>({ isWorking: false });
  const isRunning = useRef(false);
  const write: Write = async (name, input) => {
    if (isRunning.current) return undefined;
    isRunning.current = true;
    setState({ isWorking: true });
    try {
      const answer = await ask(name, { project, ...input });
      setState({ isWorking: false });
      return answer;
    } catch (error) {
      setState({ isWorking: false, error: (error as Error).message });
      return undefined;
    } finally {
      isRunning.current = false;
      refresh();
    }
  };
  return { write, ...state };
}

/** Asks every `seconds` while the page is seen, and at once when it is seen again. */
export function usePolled<N extends keyof Answers>(name: N, input: object | null, seconds: number): Asked<Answers[N]> {
  const asked = useAnswer(name, input, { fixed: true });
  useEffect(() => {
    const again = () => document.hidden || asked.retry();
    const timer = setTimeout(again, seconds * 1000);
    document.addEventListener("visibilitychange", again);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", again);
    };
  }, [asked.data, asked.error ? asked.retry : null]);
  return asked;
}
