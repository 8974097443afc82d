// A small graph in layers, with room for the labels of its links. It needs no worker, so a shared Lens has it too.

import dagre from "@dagrejs/dagre";
import { curveBasis, line } from "d3-shape";
import type { Size } from "../hooks";
import { type Frame, type Layout, type Link, linkId, type Point } from "./layout";

const MARGIN = 16;
const GAP = 12;
const LABEL_LETTER = 6.2;
const curve = line<Point>(
  (point) => point.x,
  (point) => point.y,
).curve(curveBasis);

export function inLayers(sizes: Map<string, Size>, links: Link[], isAcross: boolean, room: Size): Layout {
  // Dagre keeps nodes in plain objects, where a name such as `constructor` would be trouble.
  const numbers = new Map([...sizes.keys()].map((id, at) => [id, `n${at}`]));
  const number = (id: string) => numbers.get(id) ?? "";
  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({
    rankdir: isAcross ? "LR" : "TB",
    nodesep: GAP,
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
  const frames = new Map<string, Frame>();
  for (const id of linked) {
    const { x, y, width, height } = graph.node(number(id));
    frames.set(id, { x: x - width / 2, y: y - height / 2, width, height });
  }
  // Boxes without a line would make one long row, so they are set in rows below the rest.
  const rowWidth = Math.max(width, room.width - 2 * MARGIN);
  let [x, y] = [MARGIN, height];
  for (const [id, size] of sizes) {
    if (linked.has(id)) continue;
    if (x > MARGIN && x + size.width + MARGIN > rowWidth) [x, y] = [MARGIN, height - MARGIN + GAP];
    frames.set(id, { ...size, x, y });
    x += size.width + GAP;
    [width, height] = [Math.max(width, x - GAP + MARGIN), Math.max(height, y + size.height + MARGIN)];
  }
  const routes = links.map((link) => {
    const { points, x = 0, y = 0 } = graph.edge(number(link.from), number(link.to));
    return [linkId(link), { path: curve(points) ?? "", label: { x, y } }] as const;
  });
  return { width, height, frames, routes: new Map(routes) };
}
