// A laid-out graph that fits its room, and can be zoomed, dragged and tabbed through.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Size, useSize } from "../hooks";
import { freePath, type Layout, type Link, lay, linkId } from "./layout";
import { layRows } from "./rows";

export type GraphNode = Size & { id: string; class: string; title: string; content: ComponentChildren };
/** Only links that are `laid` decide where the nodes go. */
export type GraphLink = Link & { class: string; laid: boolean; weight?: number };

/** Below this, names are too small to read, and scrolling is better. */
const SMALLEST_FIT = 0.85;

type Props = {
  label: string;
  nodes: GraphNode[];
  links: GraphLink[];
  focus?: string[];
  /** Sets the nodes in rows, in their order. */
  inRows?: boolean;
  onPick: (id: string) => void;
  /** Told which node has the pointer or the keyboard's focus. */
  onPoint?: (id?: string) => void;
};

export function Canvas({ label, nodes, links, focus = [], inRows, onPick, onPoint }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const room = useSize(frame);
  const [zoom, setZoom] = useState(1);
  const fit = (it: Layout) => Math.min((room.width - 2) / it.width, (room.height - 2) / it.height);
  const laid = links.filter((link) => link.laid);
  const shape = JSON.stringify([
    nodes.map((it) => [it.id, it.width, it.height]),
    laid.map((it) => [linkId(it), it.label]),
    room,
  ]);
  const layout = useMemo(() => {
    if (!room.width) return;
    const sizes = new Map(nodes.map(({ id, width, height }) => [id, { width, height }]));
    if (inRows) return layRows(sizes, laid, room);
    const [across, down] = [lay(sizes, laid, true, room), lay(sizes, laid, false, room)];
    return fit(down) > fit(across) ? down : across;
  }, [shape]);
  const scale = zoom * Math.min(1.1, Math.max(SMALLEST_FIT, layout ? fit(layout) : 1));

  useLayoutEffect(() => {
    const boxes = focus.flatMap((id) => layout?.boxes.get(id) ?? []);
    const middle = (axis: "x" | "y") => (boxes.reduce((sum, box) => sum + box[axis], 0) / boxes.length) * scale;
    if (boxes.length) frame.current?.scrollTo(middle("x") - room.width / 2, middle("y") - room.height / 2);
  }, [layout, focus.join("\n"), zoom]);

  const zoomBy = (factor: number) => setZoom(Math.min(3, Math.max(0.2, zoom * factor)));
  const drag = ({ buttons, pointerType, movementX, movementY }: PointerEvent) => {
    if (buttons === 1 && pointerType === "mouse") frame.current?.scrollBy(-movementX, -movementY);
  };
  return (
    <section class={inRows ? "canvas rows" : "canvas"} aria-label={label}>
      <div class="frame" ref={frame} onPointerMove={drag}>
        {layout && (
          <div class="extent" style={{ width: `${layout.width * scale}px`, height: `${layout.height * scale}px` }}>
            <div class="drawing" style={{ transform: `scale(${scale})` }}>
              <Lines layout={layout} links={links} />
              {nodes.map(({ id, width, height, content, ...looks }) => {
                const { x = 0, y = 0 } = layout.boxes.get(id) ?? {};
                const style = {
                  left: `${x - width / 2}px`,
                  top: `${y - height / 2}px`,
                  width: `${width}px`,
                  height: `${height}px`,
                };
                return (
                  <button
                    type="button"
                    key={id}
                    class={`node ${looks.class}`}
                    title={looks.title}
                    style={style}
                    onClick={() => onPick(id)}
                    onPointerEnter={() => onPoint?.(id)}
                    onPointerLeave={() => onPoint?.()}
                    onFocus={() => onPoint?.(id)}
                    onBlur={() => onPoint?.()}
                  >
                    {content}
                  </button>
                );
              })}
            </div>
          </div>
        )}
      </div>
      <div class="zoom switch">
        <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.8)}>
          −
        </button>
        <button type="button" onClick={() => setZoom(layout ? Math.min(1, (fit(layout) * zoom) / scale) : 1)}>
          Fit
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoomBy(1.25)}>
          +
        </button>
      </div>
    </section>
  );
}

function Lines({ layout, links }: { layout: Layout; links: GraphLink[] }) {
  return (
    <svg width={layout.width} height={layout.height} aria-hidden="true">
      <marker
        id="arrow"
        viewBox="0 0 8 8"
        refX="7"
        refY="4"
        markerWidth="7"
        markerHeight="7"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0 8 4 0 8z" />
      </marker>
      {links.map((link) => {
        const route = layout.routes.get(linkId(link));
        const [from, to] = [layout.boxes.get(link.from), layout.boxes.get(link.to)];
        if (!from || !to) return null;
        return (
          <g key={linkId(link)} class={`link ${link.class}`}>
            <path
              d={route?.path ?? freePath(from, to, layout.isAcross)}
              stroke-width={link.weight ?? 1.25}
              marker-end="url(#arrow)"
            />
            {route && link.label && <text {...route.label}>{link.label}</text>}
          </g>
        );
      })}
    </svg>
  );
}
