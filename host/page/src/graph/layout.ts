// Where a graph's boxes and lines go.

import type { Size } from "../hooks";

export type Point = { x: number; y: number };
/** By its top left corner. */
export type Frame = Point & Size;
export type Link = { from: string; to: string; label?: string };
export type Layout = Size & { frames: Map<string, Frame>; routes: Map<string, { path: string; label?: Point }> };

/** Below this scale, names are too small to read, and scrolling is better. */
export const SMALLEST_FIT = 0.8;
const CORNER = 7;

export const linkId = ({ from, to }: Link): string => JSON.stringify([from, to]);
export const fit = (drawing: Size, room: Size) =>
  Math.min((room.width - 2) / drawing.width, (room.height - 2) / drawing.height);

/** Straight lines through the points, with round corners. */
export function pathThrough(points: Point[]): string {
  const towards = (corner: Point, other: Point) => {
    const length = Math.hypot(other.x - corner.x, other.y - corner.y);
    const share = length ? Math.min(CORNER, length / 2) / length : 0;
    return `${corner.x + (other.x - corner.x) * share},${corner.y + (other.y - corner.y) * share}`;
  };
  const parts = points.map((point, at) => {
    const [before, after, own] = [points[at - 1], points[at + 1], `${point.x},${point.y}`];
    if (!before) return `M${own}`;
    return after ? `L${towards(point, before)}Q${own} ${towards(point, after)}` : `L${own}`;
  });
  return parts.join("");
}
