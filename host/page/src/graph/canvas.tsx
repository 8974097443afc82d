// A laid-out graph that fits its room, and can be zoomed, dragged and walked with the arrow keys.

import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { moveFocus, type Size } from "../hooks";
import { type Frame, fit, type Layout, type Link, linkId, SMALLEST_FIT } from "./layout";

export type GraphNode = {
  id: string;
  class: string;
  title: string;
  content: ComponentChildren;
  /** For one that holds others. */
  isOpen?: boolean;
};
export type GraphLink = Link & { class: string; width?: number };

const LARGEST_FIT = 1.15;

type Props = {
  label: string;
  /** Measured by the caller, who lays the graph out for it. */
  frame: RefObject<HTMLDivElement | null>;
  room: Size;
  layout?: Layout;
  /** Each after the one that holds it. */
  nodes: GraphNode[];
  links: GraphLink[];
  focus?: string[];
  onPick: (id: string) => void;
  onToggle?: (id: string) => void;
};

export function Canvas({ label, frame, room, layout, nodes, links, focus = [], onPick, onToggle }: Props) {
  const [zoom, setZoom] = useState(1);
  const scale = zoom * Math.min(LARGEST_FIT, Math.max(SMALLEST_FIT, layout ? fit(layout, room) : 1));
  useLayoutEffect(() => {
    const frames = focus.flatMap((id) => layout?.frames.get(id) ?? []);
    // Of more than fits, the start is shown.
    const offset = (axis: "x" | "y", extent: keyof Size) => {
      const start = Math.min(...frames.map((frame) => frame[axis])) * scale;
      const end = Math.max(...frames.map((frame) => frame[axis] + frame[extent])) * scale;
      return Math.min(start - 16, (start + end - room[extent]) / 2);
    };
    if (frames.length) frame.current?.scrollTo(offset("x", "width"), offset("y", "height"));
  }, [layout, focus.join("\n"), zoom]);

  const zoomBy = (factor: number) => setZoom(Math.min(3, Math.max(0.2, zoom * factor)));
  const drag = ({ buttons, pointerType, movementX, movementY }: PointerEvent) => {
    if (buttons === 1 && pointerType === "mouse") frame.current?.scrollBy(-movementX, -movementY);
  };
  const placed = nodes.flatMap((node) => {
    const frame = layout?.frames.get(node.id);
    return frame ? [{ node, frame }] : [];
  });
  const tabStop = (placed.find(({ node }) => focus.includes(node.id)) ?? placed[0])?.node;
  return (
    <section class="canvas" aria-label={label} onKeyDown={(event) => moveFocus(event, ".node")}>
      <div class="frame" ref={frame} onPointerMove={drag}>
        {layout && (
          <div class="extent" style={{ width: `${layout.width * scale}px`, height: `${layout.height * scale}px` }}>
            <div class="drawing" style={{ transform: `scale(${scale})` }}>
              {placed.map(({ node, frame }) => (
                <Node key={node.id} {...{ node, frame, onPick, onToggle }} isTabStop={node === tabStop} />
              ))}
              <Lines layout={layout} links={links} />
            </div>
          </div>
        )}
      </div>
      <div class="zoom switch">
        <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.8)}>
          −
        </button>
        <button type="button" onClick={() => setZoom(layout ? Math.min(1, (fit(layout, room) * zoom) / scale) : 1)}>
          Fit
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoomBy(1.25)}>
          +
        </button>
      </div>
    </section>
  );
}

type NodeProps = Pick<Props, "onPick" | "onToggle"> & { node: GraphNode; frame: Frame; isTabStop: boolean };

function Node({ node: { id, isOpen, content, ...looks }, frame, isTabStop, onPick, onToggle }: NodeProps) {
  const style = { left: `${frame.x}px`, top: `${frame.y}px`, width: `${frame.width}px`, height: `${frame.height}px` };
  const toggle = isOpen === undefined ? undefined : () => onToggle?.(id);
  return (
    <div class={isOpen ? "spot open" : "spot"} style={style}>
      <button
        type="button"
        class={`node ${looks.class}`}
        title={looks.title}
        tabIndex={isTabStop ? 0 : -1}
        aria-expanded={isOpen}
        onClick={() => onPick(id)}
        onDblClick={toggle}
        onKeyDown={({ key }) => key === (isOpen ? "-" : "+") && toggle?.()}
      >
        {content}
      </button>
      {toggle && (
        <button
          type="button"
          class="toggle"
          tabIndex={-1}
          aria-label={`${isOpen ? "Close" : "Open"} ${looks.title.split("\n")[0]}`}
          onClick={toggle}
        >
          {isOpen ? "−" : "+"}
        </button>
      )}
    </div>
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
        markerWidth="8"
        markerHeight="8"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0 8 4 0 8z" />
      </marker>
      {links.map((link) => {
        const route = layout.routes.get(linkId(link));
        return (
          route && (
            <g key={linkId(link)} class={`link ${link.class}`}>
              <path d={route.path} stroke-width={link.width ?? 1.25} marker-end="url(#arrow)" />
              {route.label && link.label && <text {...route.label}>{link.label}</text>}
            </g>
          )
        );
      })}
    </svg>
  );
}
