// Requests to the page's server, and their answers as state.

import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type * as t from "./types";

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
  check_rules: t.RulesReport;
};

/** The open project's path, and a text that changes whenever its history does. */
export const Scope = createContext({ project: "", revision: "" });

export async function ask<N extends keyof Answers>(name: N, input: object, signal?: AbortSignal): Promise<Answers[N]> {
  const token = new URLSearchParams(location.search).get("token");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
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

/**
 * The answer about the open project. It is asked for again when the history changes, unless it is `fixed`.
 * The last answer stays until the next one comes, so give a component a `key` if that would mislead.
 */
export function useAnswer<N extends keyof Answers>(name: N, input: object | null, fixed = false): Asked<Answers[N]> {
  const { project, revision } = useContext(Scope);
  const [state, setState] = useState<{ data?: Answers[N]; error?: string }>({});
  const [attempt, setAttempt] = useState(0);
  const request = JSON.stringify([name, project, input, fixed || revision, attempt]);
  useEffect(() => {
    if (!input) return setState({});
    const stop = new AbortController();
    ask(name, { project, ...input }, stop.signal).then(
      (data) => stop.signal.aborted || setState({ data }),
      (error: Error) => stop.signal.aborted || setState({ error: error.message }),
    );
    return () => stop.abort();
  }, [request]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}

/** Asks every `seconds` while the page is seen, and at once when it is seen again. */
export function usePolled<N extends keyof Answers>(name: N, input: object | null, seconds: number): Asked<Answers[N]> {
  const asked = useAnswer(name, input, true);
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
