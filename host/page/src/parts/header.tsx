import type { ComponentChildren } from "preact";

function flipTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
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
