import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { midnight } from "./format";

/** Single-key shortcuts. They are off while the user types, and behind a dialog. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (event.defaultPrevented) return;
      const field =
        event.target instanceof HTMLElement &&
        event.target.closest<HTMLElement>("input:not([type=checkbox]), select, textarea");
      if (field && event.key === "Escape") field.blur();
      const isTyping =
        field &&
        event.key !== "Escape" &&
        !event.key.startsWith("Page") &&
        !(field.matches("select") && /^\d$/.test(event.key));
      const action = actions[event.key.toLowerCase()];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (document.querySelector("dialog[open]")) return;
      event.preventDefault();
      action(event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}

export type Size = { width: number; height: number };

export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const observer = new ResizeObserver(() => setSize({ width: box.offsetWidth, height: box.offsetHeight }));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Whether the element has ever been in view. */
export function useSeen(element: RefObject<HTMLElement | null>): boolean {
  const [isSeen, setSeen] = useState(false);
  useEffect(() => {
    if (isSeen || !element.current) return;
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)));
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [isSeen]);
  return isSeen;
}

/** The clock is looked at this often, since a timer that is set for midnight stands still while the machine sleeps. */
const CLOCK_MS = 10_000;

/** When today began, in seconds. */
export function useToday(): number {
  const read = () => midnight(Date.now() / 1000);
  const [today, setToday] = useState(read);
  useEffect(() => {
    const timer = setInterval(() => setToday(read), CLOCK_MS);
    return () => clearInterval(timer);
  }, []);
  return today;
}

/** PageDown and PageUp move the pane that has the focus, or else the one that is there to be read. */
export function usePaging(): void {
  const page = (direction: number) => () => {
    const pane = document.activeElement?.closest(".pane") ?? document.querySelector("main .pane");
    pane?.scrollBy(0, direction * pane.clientHeight * 0.85);
  };
  useKeys({ pagedown: page(1), pageup: page(-1) });
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** Arrow keys move the focus among many buttons that share one stop of the Tab key. Gives the one that now has it. */
export function moveFocus(event: KeyboardEvent, selector: string): HTMLElement | undefined {
  const step = STEPS[event.key];
  const all = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const at = all.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return undefined;
  event.preventDefault();
  all[at + step]?.focus();
  return all[at + step];
}
