// For a graph whose layers would not fit the room: the boxes in a grid, with the links in the lanes between them.

import type { Size } from "../hooks";
import { type Frame, fit, type Layout, type Link, linkId, pathThrough, SMALLEST_FIT } from "./layout";

const LANE = { x: 20, y: 28 };
/** Links from different boxes keep to different tracks of a lane, as far as these go. */
const TRACKS = [0, -4, 4];

/** The boxes keep the order of `sizes`. It has as many columns as fit best, or else as fit the width. */
export function inGrid(sizes: Map<string, Size>, links: Link[], room: Size): Layout {
  const width = Math.max(...[...sizes.values()].map((size) => size.width));
  const most = Math.max(1, Math.floor((room.width / SMALLEST_FIT - 2 * LANE.x) / (width + LANE.x)));
  const grids = Array.from({ length: most }, (_, fewer) => withColumns(sizes, links, most - fewer, width));
  const best = grids.reduce((best, grid) => (fit(grid, room) > fit(best, room) ? grid : best));
  return fit(best, room) >= SMALLEST_FIT ? best : (grids[0] ?? best);
}

function withColumns(sizes: Map<string, Size>, links: Link[], columns: number, width: number): Layout {
  const [all, frames] = [[...sizes], new Map<string, Frame>()];
  let y = LANE.y;
  for (let first = 0; first < all.length; first += columns) {
    const row = all.slice(first, first + columns);
    const height = Math.max(...row.map(([, size]) => size.height));
    for (const [column, [id]] of row.entries())
      frames.set(id, { x: LANE.x + column * (width + LANE.x), y, width, height });
    y += height + LANE.y;
  }
  const order = new Map(all.map(([id], at) => [id, at]));
  const routes: Layout["routes"] = new Map();
  for (const link of links) {
    const [from, to] = [frames.get(link.from), frames.get(link.to)];
    const track = TRACKS[(order.get(link.from) ?? 0) % TRACKS.length] ?? 0;
    if (from && to) routes.set(linkId(link), { path: route(from, to, track) });
  }
  return { width: LANE.x + Math.min(columns, all.length) * (width + LANE.x), height: y, frames, routes };
}

/** Out at the bottom and in at the top, or straight across to a neighbour. */
function route(from: Frame, to: Frame, track: number): string {
  if (from.y === to.y && to.x - from.x === from.width + LANE.x) {
    const y = from.y + from.height / 2;
    return pathThrough([
      { x: from.x + from.width, y },
      { x: to.x, y },
    ]);
  }
  const start = { x: from.x + from.width / 2 + 3 * track, y: from.y + from.height };
  const end = { x: to.x + to.width / 2 + 3 * track, y: to.y };
  const [below, above] = [start.y + LANE.y / 2 - 3 + track, end.y - LANE.y / 2 - 3 + track];
  const beside = (to.x > from.x ? to.x - LANE.x / 2 : to.x + to.width + LANE.x / 2) + track;
  const detour =
    below === above
      ? []
      : [
          { x: beside, y: below },
          { x: beside, y: above },
        ];
  return pathThrough([start, { ...start, y: below }, ...detour, { ...end, y: above }, end]);
}
