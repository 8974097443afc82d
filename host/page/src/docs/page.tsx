// One page of the docs: its words, what has changed since, and the map's facts.

import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Scope } from "../api";
import { count, short } from "../format";
import { all, CodeLink, Path, Some } from "../parts/lists";
import { Failure, Message } from "../parts/states";
import { link, onMap, spell, toRange, toView } from "../route";
import type { Range } from "../types";
import type { AreaFacts, Changes, DocsPage, Neighbour, OverviewFacts, Piece, Words } from "./types";

const UNWRITTEN =
  "Nobody has written about this yet. Run `shadowlens connect CLIENT --toolsets core,docs`, and ask your assistant to write the docs.";

export function PageView({ page }: { page: DocsPage }) {
  const { words, facts, changes } = page;
  return (
    <>
      <h1>{page.page.area ? page.label : "Overview"}</h1>
      <p class="quiet">
        {words ? `Words by ${words.author}, about snapshot ${short(words.at)}` : <Message text={UNWRITTEN} />}
      </p>
      {page.state === "not-in-map" && <p class="note">This area is no longer on the map.</p>}
      <Failure text={page.countFailure} />
      {changes && changes.count > 0 && (
        <Since changes={changes} range={words && facts && { base: words.at, head: facts.at }} />
      )}
      {words && <Prose words={words.words} />}
      {page.former.map(({ area, words }) => (
        <details key={area} class="some">
          <summary>The words of {area}, whose files are here now</summary>
          <Prose words={words} />
        </details>
      ))}
      {facts && ("areas" in facts ? <Overview facts={facts} /> : <Area facts={facts} />)}
      <Some title="Rules" of={all(page.rules)}>
        {(rule) => <code>{rule}</code>}
      </Some>
    </>
  );
}

function AreaLink({ id, children }: { id: string; children: ComponentChildren }) {
  return (
    <a class="plain" href={link({ area: id })}>
      {children}
    </a>
  );
}

function Prose({ words }: { words: Words }) {
  const shown = ({ text, symbol, area }: Piece) => {
    if (area) return <AreaLink id={area}>{text}</AreaLink>;
    if (!symbol) return <Message text={text} />;
    return (
      <a class="plain" href={link(onMap({ symbol: symbol.name, file: symbol.file }))}>
        {text}
      </a>
    );
  };
  return (
    <div class="prose">
      <p class="summary">
        <Message text={words.summary} />
      </p>
      {words.body.map((pieces, at) => (
        <p key={at}>{pieces.map(shown)}</p>
      ))}
    </div>
  );
}

function Since({ changes, range }: { changes: Changes; range: Range | null }) {
  const { hasEngine } = useContext(Scope);
  const turnover = Object.entries({ area: changes.areas, layer: changes.layers }).flatMap(([kind, some]) => [
    ...(some?.added ?? []).map((name) => `The ${kind} ${name} is new.`),
    ...(some?.removed ?? []).map((name) => `The ${kind} ${name} is gone.`),
  ]);
  const deadLinks = changes.goneLinks.map((target) => `The link to ${target} leads nowhere.`);
  return (
    <section class="since">
      <h2>{count(changes.count, "change")} since these words</h2>
      {hasEngine && range && (
        <a class="plain" href={link({ ...toView("lens"), ...toRange(spell(range)) })}>
          Read them as a Lens
        </a>
      )}
      <Some of={changes.symbols}>
        {({ name, path }) => (
          <CodeLink path={path}>
            <b>{name}</b>
            <Path path={path} />
          </CodeLink>
        )}
      </Some>
      <Some of={all([...turnover, ...changes.dependencies, ...deadLinks])}>{(sentence) => sentence}</Some>
    </section>
  );
}

function Overview({ facts }: { facts: OverviewFacts }) {
  return (
    <>
      <Some title="Areas" of={facts.areas} first={20}>
        {({ id, label, files }) => (
          <>
            <AreaLink id={id}>{label}</AreaLink> <small>{count(files, "file")}</small>
          </>
        )}
      </Some>
      <Some title="Dependencies" of={facts.links}>
        {({ from, to, count: links }) => (
          <>
            <AreaLink id={from.id}>{from.label}</AreaLink> → <AreaLink id={to.id}>{to.label}</AreaLink>{" "}
            <small>{count(links, "link")}</small>
          </>
        )}
      </Some>
    </>
  );
}

function Area({ facts }: { facts: AreaFacts }) {
  const neighbour = ({ id, label, count: links }: Neighbour) => (
    <>
      <AreaLink id={id}>{label}</AreaLink> <small>{count(links, "link")}</small>
    </>
  );
  return (
    <>
      <p class="some">
        <code>{facts.id}</code> has {count(facts.files, "file")} and {count(facts.symbols, "symbol")}.{" "}
        <a class="plain" href={link(onMap({ area: facts.id }))}>
          Show it on the map
        </a>
      </p>
      <Some title="Most used" of={facts.mostDepended}>
        {({ symbol, dependents }) => (
          <CodeLink path={symbol.file} line={symbol.line}>
            <b>{symbol.name}</b>
            <Path path={symbol.file} line={symbol.line} />
            <small>{count(dependents, "dependent")}</small>
          </CodeLink>
        )}
      </Some>
      <Some title="Depends on" of={all(facts.dependsOn)}>
        {neighbour}
      </Some>
      <Some title="Used by" of={all(facts.dependedOnBy)}>
        {neighbour}
      </Some>
    </>
  );
}
