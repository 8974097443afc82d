// Finds folders, areas, files and symbols by any part of the name, as one types.

import { useContext, useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import { Scope, useAnswer } from "../api";
import { fileName, number } from "../format";
import { useKeys } from "../hooks";
import { Path } from "../parts/lists";
import type { Route } from "../route";
import type { Area } from "../types";
import type { Tree } from "./folders";

const OF_EACH_KIND = 6;

type Found = { name: string; kind: string; path: string; target: Route };
type Props = { tree: Tree; areas: Area[]; onPick: (target: Route) => void };

/** Lower is better. Undefined where the text is not in the path at all. */
function rankOf({ name, path }: Found, text: string): number | undefined {
  const own = (name.split(/[./]/).includes(text) ? text : name).toLowerCase();
  const rank = [own === text, own.startsWith(text), own.includes(text), path.toLowerCase().includes(text)].indexOf(
    true,
  );
  return rank < 0 ? undefined : rank;
}

function placesOf({ byId, graph }: Tree, areas: Area[]): Found[][] {
  const folders = [...byId.values()].filter(({ kind }) => kind === "folder");
  const paths = new Map(folders.map(({ path, files }) => [path, files]));
  // An area that is a whole folder is found as that folder.
  const partial = areas.filter(({ path, files }) => paths.get(path) !== files);
  return [
    folders.map(({ id, path }) => ({ name: fileName(path), kind: "folder", path, target: { box: id } })),
    partial.map(({ label, path }) => ({ name: label, kind: "area", path, target: { area: label } })),
    graph.leaves
      .filter(({ isFile }) => isFile)
      .map(({ path }) => ({ name: fileName(path), kind: "file", path, target: { file: path } })),
  ];
}

export function Search({ tree, areas, onPick }: Props) {
  const [field, list, { hasEngine }] = [useRef<HTMLInputElement>(null), useId(), useContext(Scope)];
  const [typed, setTyped] = useState("");
  const [cursor, setCursor] = useState(0);
  /** Enter came before the symbols did. */
  const isWaiting = useRef(false);
  useKeys({ "/": () => field.current?.select() });
  const text = typed.trim().toLowerCase();
  const symbols = useAnswer("find_symbols", hasEngine && text ? { text } : null);
  const places = useMemo(() => placesOf(tree, areas), [tree, areas]);
  const { found, more } = useMemo(() => {
    const ranked = (all: Found[]) =>
      all.flatMap((one) => {
        const rank = rankOf(one, text);
        return rank === undefined ? [] : [{ ...one, rank }];
      });
    const named = symbols.data?.items.map(({ name, kind, file }) => {
      const one = { name, kind, path: file, target: { symbol: name, file } };
      return { ...one, rank: Math.min(2, rankOf(one, text) ?? 2) };
    });
    const kinds = text ? places.map((all) => ranked(all).sort((one, other) => one.rank - other.rank)) : [];
    const total = kinds.flat().length + (symbols.data?.total ?? 0);
    const found = [...kinds.flatMap((all) => all.slice(0, OF_EACH_KIND)), ...(named?.slice(0, 2 * OF_EACH_KIND) ?? [])];
    return { found: found.sort((one, other) => one.rank - other.rank), more: total - found.length };
  }, [places, text, symbols.data]);

  // With nothing found, the panel suggests near spellings.
  const pick = (target: Route = { symbol: typed.trim() }) => {
    isWaiting.current = false;
    setTyped("");
    onPick(target);
  };
  const isComplete = !hasEngine || !!(symbols.data ?? symbols.error);
  useEffect(() => {
    if (isWaiting.current && isComplete) pick(found[0]?.target);
  }, [isComplete]);
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setCursor((cursor + step + found.length) % Math.max(1, found.length));
    else if (event.key === "Enter" && text && !isComplete && cursor === 0) isWaiting.current = true;
    else if (event.key === "Enter" && text) pick(found[cursor]?.target);
    else if (event.key === "Escape" && text) setTyped("");
    else return;
    event.preventDefault();
  };
  useEffect(() => document.getElementById(`${list}-${cursor}`)?.scrollIntoView({ block: "nearest" }), [cursor]);
  return (
    <div class="search grow">
      <input
        ref={field}
        role="combobox"
        placeholder="Search a symbol, file or folder   /"
        aria-label="Search a symbol, file or folder"
        aria-expanded={!!text}
        aria-controls={list}
        aria-activedescendant={found[cursor] && `${list}-${cursor}`}
        value={typed}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          setCursor(0);
        }}
        onKeyDown={press}
      />
      {text && (
        <div class="found" role="listbox" id={list}>
          {found.map(({ name, kind, path, target }, at) => (
            <button
              type="button"
              role="option"
              key={at}
              id={`${list}-${at}`}
              class="row"
              tabIndex={-1}
              aria-selected={at === cursor}
              onPointerDown={(event) => event.preventDefault()}
              onClick={() => pick(target)}
            >
              <b>{name}</b> <small>{kind}</small> <Path path={path} />
            </button>
          ))}
          {symbols.error && <p class="note">Symbols were not searched. {symbols.error}</p>}
          {more > 0 && <p class="quiet">{number(more)} more. Type more of the name.</p>}
          {isComplete && !found.length && (
            <p class="quiet">
              {hasEngine
                ? "No name has that in it. Enter looks for near spellings."
                : "Enter looks for a symbol of this name."}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
