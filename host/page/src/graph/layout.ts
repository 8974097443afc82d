// Where a graph's boxes and lines go.

import dagre from "@dagrejs/dagre";
import { curveBasis, line } from "d3-shape";
import type { Size } from "../hooks";

export type Point = { x: number; y: number };
export type Box = Point & Size;
export type Link = { from: string; to: string; label?: string };
export type Layout = Size & {
  boxes: Map<string, Box>;
  routes: Map<string, { path: string; label: Point }>;
  isAcross: boolean;
};

const MARGIN = 24;
const LABEL_LETTER = 6.2;
const curve = line<Point>(
  (it) => it.x,
  (it) => it.y,
).curve(curveBasis);

export const linkId = ({ from, to }: Link): string => JSON.stringify([from, to]);

export function lay(sizes: Map<string, Size>, links: Link[], isAcross: boolean, room: Size): Layout {
  // Dagre keeps nodes in plain objects, where a name such as `constructor` would be trouble.
  const numbers = new Map([...sizes.keys()].map((id, at) => [id, `n${at}`]));
  const number = (id: string) => numbers.get(id) ?? "";
  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({
    rankdir: isAcross ? "LR" : "TB",
    nodesep: 12,
    edgesep: 8,
    ranksep: 44,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const [id, size] of sizes) if (linked.has(id)) graph.setNode(number(id), { ...size });
  for (const { from, to, label } of links) {
    graph.setEdge(
      number(from),
      number(to),
      label ? { width: label.length * LABEL_LETTER, height: 16, labelpos: "c" } : {},
    );
  }
  if (links.length) dagre.layout(graph);

  let { width = 0, height = MARGIN } = graph.graph();
  const boxes = new Map<string, Box>([...linked].map((id) => [id, graph.node(number(id))]));
  // Boxes without a line would make one long row, so they are set in rows below the rest.
  const rowWidth = Math.max(width, room.width - 2 * MARGIN);
  let [x, y] = [MARGIN, height];
  for (const [id, size] of sizes) {
    if (linked.has(id)) continue;
    if (x > MARGIN && x + size.width + MARGIN > rowWidth) [x, y] = [MARGIN, height - MARGIN + 12];
    boxes.set(id, { ...size, x: x + size.width / 2, y: y + size.height / 2 });
    x += size.width + 12;
    [width, height] = [Math.max(width, x - 12 + MARGIN), Math.max(height, y + size.height + MARGIN)];
  }
  const routes = links.map((link) => {
    const { points, x = 0, y = 0 } = graph.edge(number(link.from), number(link.to));
    return [linkId(link), { path: curve(points) ?? "", label: { x, y } }] as const;
  });
  return { width, height, boxes, routes: new Map(routes), isAcross };
}

/** A line that the layout made no room for. It runs behind the boxes. */
export function freePath(from: Box, to: Box, isAcross: boolean): string {
  const [along, extent] = isAcross ? (["x", "width"] as const) : (["y", "height"] as const);
  const isLevel = Math.abs(to[along] - from[along]) < (from[extent] + to[extent]) / 2;
  const leaving = isLevel ? 1 : Math.sign(to[along] - from[along]);
  const reach = isLevel ? 40 : Math.abs(to[along] - from[along]) / 3;
  const out = (box: Box, side: number, by: number) => {
    const { x, y }: Point = { ...box, [along]: box[along] + side * (box[extent] / 2 + by) };
    return `${x},${y}`;
  };
  const arriving = isLevel ? 1 : -leaving;
  return `M${out(from, leaving, 0)}C${out(from, leaving, reach)} ${out(to, arriving, reach)} ${out(to, arriving, 0)}`;
}
