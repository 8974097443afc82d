// Boxes within boxes, with links that go around them. ELK works it out, in a worker.

import ELK, { type ElkNode, type ELK as Engine } from "elkjs/lib/elk-api.js";
import { token } from "../api";
import type { Size } from "../hooks";
import { type Layout, type Link, linkId, type Point, pathThrough } from "./layout";

/** The size of one with children is its least. Its links join its own children. */
export type Nest = Size & { id: string; children: Nest[]; links: (Link & { weight: number })[] };

/** Room for an open box's name. */
const HEADING = 32;
const MARGIN = 12;

type TrustedTypes = { createPolicy: (name: string, rules: object) => { createScriptURL: (url: string) => string } };

let started: { engine: Engine; failure: Promise<never> } | undefined;

function start() {
  const address = `/layout.js?token=${token()}`;
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  const policy = trustedTypes?.createPolicy("layout", { createScriptURL: () => address });
  const worker = new Worker(policy?.createScriptURL(address) ?? address);
  const failure = new Promise<never>((_, reject) =>
    worker.addEventListener("error", () => {
      started = undefined;
      reject(new Error("The map's layout did not load. Check that `shadowlens ui` still runs."));
    }),
  );
  return { engine: new ELK({ workerFactory: () => worker }), failure };
}

function toElk({ id, width, height, children, links }: Nest, aspect: number, isRoot = false): ElkNode {
  if (!children.length) return { id, width, height };
  const layoutOptions = {
    "elk.algorithm": "layered",
    "elk.direction": "DOWN",
    "elk.aspectRatio": `${aspect}`,
    "elk.padding": `[top=${isRoot ? MARGIN : HEADING},left=${MARGIN},bottom=${MARGIN},right=${MARGIN}]`,
    "elk.nodeSize.constraints": "MINIMUM_SIZE",
    // ELK swaps the two in a layout that runs down.
    "elk.nodeSize.minimum": `(${Math.max(width, height)},${Math.max(width, height)})`,
    "elk.spacing.nodeNode": "14",
    "elk.spacing.componentComponent": "14",
    "elk.spacing.edgeNode": "10",
    "elk.spacing.edgeEdge": "7",
    "elk.layered.spacing.nodeNodeBetweenLayers": "26",
    "elk.layered.spacing.edgeNodeBetweenLayers": "13",
    "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
    "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
    "elk.layered.thoroughness": "20",
  };
  const edges = links.map((link) => ({
    id: linkId(link),
    sources: [link.from],
    targets: [link.to],
    layoutOptions: { "elk.layered.priority.direction": `${link.weight}` },
  }));
  return { id, layoutOptions, edges, children: children.map((child) => toElk(child, aspect)) };
}

export async function nested(root: Nest, aspect: number): Promise<Layout> {
  started ??= start();
  const laid = await Promise.race([started.engine.layout(toElk(root, aspect, true)), started.failure]);
  const layout: Layout = { width: laid.width ?? 0, height: laid.height ?? 0, frames: new Map(), routes: new Map() };
  const collect = (node: ElkNode, origin: Point) => {
    const moved = ({ x = 0, y = 0 }: Partial<Point>) => ({ x: origin.x + x, y: origin.y + y });
    for (const { id, sections = [] } of node.edges ?? []) {
      const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
        startPoint,
        ...bendPoints,
        endPoint,
      ]);
      layout.routes.set(id, { path: pathThrough(points.map(moved)) });
    }
    for (const child of node.children ?? []) {
      layout.frames.set(child.id, { ...moved(child), width: child.width ?? 0, height: child.height ?? 0 });
      collect(child, moved(child));
    }
  };
  collect(laid, { x: 0, y: 0 });
  return layout;
}
