import type { ComponentChildren } from "preact";
import { storage } from "../storage";

const THEME = "shadowlens-theme";

export function recallTheme(): void {
  const theme = storage("localStorage")?.getItem(THEME);
  if (theme) document.documentElement.dataset.theme = theme;
}

function flipTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  storage("localStorage")?.setItem(THEME, root.dataset.theme);
}

export function Header({ children }: { children?: ComponentChildren }) {
  return (
    <header class="top">
      <span class="brand">
        <span>Shadowlens</span>
      </span>
      {children}
      <button
        type="button"
        class="icon"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={flipTheme}
      >
        <span class="half-moon" />
      </button>
    </header>
  );
}
