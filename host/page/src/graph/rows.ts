// A layout for graphs with too many links to route: the boxes in even rows that fill the room.

import type { Size } from "../hooks";
import type { Box, Layout, Link } from "./layout";

/** Leaves room for the arc of a link within the last row. */
const MARGIN = 32;
const GAP = { x: 18, least: 26, most: 64 };
const SWEEPS = 4;

/** Rows are filled in the order of `sizes`. Within its row, each box moves towards those that it is linked to. */
export function layRows(sizes: Map<string, Size>, links: Link[], room: Size): Layout {
  const ids = [...sizes.keys()];
  const cell = { width: 0, height: 0 };
  for (const size of sizes.values())
    for (const it of ["width", "height"] as const) cell[it] = Math.max(cell[it], size[it]);
  const pitch = cell.width + GAP.x;
  const roomy = Math.floor((room.width - 2 * MARGIN + GAP.x) / pitch);
  const rowCount = Math.max(Math.ceil(ids.length / Math.max(4, roomy)), Math.min(ids.length, 4));
  const start = (row: number) => Math.ceil((row * ids.length) / rowCount);
  const rows = Array.from({ length: rowCount }, (_, row) => ids.slice(start(row), start(row + 1)));

  const places = new Map<string, number>();
  const place = (row: string[]) => {
    for (const [at, id] of row.entries()) places.set(id, at - (row.length - 1) / 2);
  };
  const pull = (id: string) => {
    const others = links.flatMap(({ from, to }) => (from === id ? [to] : to === id ? [from] : []));
    return others.reduce((sum, other) => sum + (places.get(other) ?? 0), 0) / Math.max(1, others.length);
  };
  rows.forEach(place);
  for (let sweep = 0; sweep < SWEEPS; sweep++) for (const row of rows) place(row.sort((a, b) => pull(a) - pull(b)));

  const spare = (room.height - 2 * MARGIN - 4 - rowCount * cell.height) / Math.max(1, rowCount - 1);
  const step = cell.height + Math.min(GAP.most, Math.max(GAP.least, spare));
  const width = Math.max(...rows.map((row) => row.length)) * pitch - GAP.x + 2 * MARGIN;
  const box = (id: string, row: number): [string, Box] => [
    id,
    { ...cell, x: width / 2 + (places.get(id) ?? 0) * pitch, y: MARGIN + cell.height / 2 + row * step },
  ];
  const boxes = new Map(rows.flatMap((row, at) => row.map((id) => box(id, at))));
  return { width, height: 2 * MARGIN + cell.height + (rowCount - 1) * step, boxes, routes: new Map(), isAcross: false };
}
