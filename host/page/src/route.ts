// What is shown lives in the address, so that reloading and going back work.

import { useEffect, useState } from "preact/hooks";
import type { NamedRanges, Range } from "./types";

export type Route = Partial<{
  view: string;
  project: string;
  range: string;
  /** In a diff, the file to go to. On the map, the one that is picked. */
  file: string;
  /** The words that the timeline is searched for. */
  search: string;
  /** A step of the Lens, by one of its files, since its number changes as the range grows. */
  step: string;
  /** By path and name, likewise. */
  card: string;
  /** On the map: what is picked, and the ids of the boxes that are open. */
  box: string;
  /** In the docs too. */
  area: string;
  symbol: string;
  panel: string;
  open: string;
  /** The file that is open above the view, with its snapshot and line. */
  code: string;
  at: string;
  line: string;
  comments: string;
}>;

const read = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute(): Route {
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const follow = () => setRoute(read());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** The present address with some parts changed. An empty part is dropped. */
export function link(change: Route): string {
  return `#${new URLSearchParams(Object.entries({ ...read(), ...change }).filter(([, value]) => value))}`;
}

export function go(change: Route, replace = false): void {
  if (replace) location.replace(link(change));
  else location.hash = link(change);
}

const NOTHING_PICKED: Route = { file: "", card: "", box: "", area: "", symbol: "", panel: "" };
export const NO_CODE: Route = { code: "", at: "", line: "" };

/** Opens one thing on the map, in place of whatever was open. */
export const onMap = (target: Route): Route => ({ view: "map", ...NOTHING_PICKED, ...target });
export const toView = (view: string): Route => ({ view, ...NOTHING_PICKED });
export const toRange = (range: string): Route => ({
  range,
  step: "",
  card: "",
  ...(read().view !== "map" && { file: "" }),
});

export function toProject(project: string): string {
  const { view } = read();
  return `#${new URLSearchParams({ project, ...(view && { view }) })}`;
}

/** Without a snapshot, the file as it is now. */
export const toCode = (code: string, line?: number | null, at?: string | null): Route => ({
  code,
  line: line ? `${line}` : "",
  at: at ?? "",
});

export const rangeNames: Record<keyof NamedRanges | "unseen", string> = {
  latest: "Latest work",
  unseen: "Since I last looked",
  checkpoint: "Since the last checkpoint",
  session: "Last session",
  today: "Today",
};

export const isRangeName = (text: string): text is keyof typeof rangeNames => Object.hasOwn(rangeNames, text);

export const spell = ({ base, head }: Range): string => `${base ?? ""}..${head}`;

export function unspell(text: string): Range {
  const [base, head = ""] = text.split("..");
  return { base: base || null, head };
}
