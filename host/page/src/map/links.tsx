// The rows that the map's panels are made of.

import { number } from "../format";
import { all, Path, Some } from "../parts/lists";
import { link, onMap, type Route } from "../route";
import type { AreaCount, CodeSymbol } from "../types";

export type Bar = { name: string; count: number; target: Route };

export const to = (target: Route) => link(onMap(target));

export const fileLink = (file: string) => (
  <a class="row" href={to({ file })}>
    <Path path={file} />
  </a>
);

export const symbolLink = ({ name, file, kind }: CodeSymbol, note: string = kind) => (
  <a class="row" href={to({ symbol: name, file })} title={file}>
    <span class="grow">{name}</span> <small>{note}</small>
  </a>
);

export const areaBars = (counts: AreaCount[]): Bar[] =>
  counts.map(({ area, count }) => ({ name: area, count, target: { area } }));

export function Bars({ title, bars }: { title: string; bars: Bar[] }) {
  const sorted = bars.filter(({ count }) => count > 0).sort((one, other) => other.count - one.count);
  return (
    <Some title={title} of={all(sorted)} first={6}>
      {({ name, count, target }) => (
        <a class="row" href={to(target)} title={name}>
          <span class="grow">{name}</span> <small>{number(count)}</small> <meter value={count} max={sorted[0]?.count} />
        </a>
      )}
    </Some>
  );
}
