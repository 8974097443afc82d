// What is shown lives in the address, so that reloading and going back work.

import { useEffect, useState } from "preact/hooks";
import type { NamedRanges, Range } from "./types";

export type Route = Partial<Record<"view" | "project" | "range" | "area" | "symbol" | "file" | "panel", string>>;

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

/** Opens one thing on the map, in place of whatever was open. */
export const onMap = (target: Route): Route => ({ view: "map", area: "", symbol: "", file: "", panel: "", ...target });

export const rangeNames: Record<keyof NamedRanges, string> = {
  latest: "Latest work",
  checkpoint: "Since the last checkpoint",
  session: "Last session",
  today: "Today",
};

export const isRangeName = (text: string): text is keyof NamedRanges => Object.hasOwn(rangeNames, text);

export const spell = ({ base, head }: Range): string => `${base ?? ""}..${head}`;

export function unspell(text: string): Range {
  const [base, head = ""] = text.split("..");
  return { base: base || null, head };
}
