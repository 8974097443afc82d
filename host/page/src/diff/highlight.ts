// Colours code as tokens, never as HTML.

import type { RootContent } from "hast";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import markdown from "highlight.js/lib/languages/markdown";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import swift from "highlight.js/lib/languages/swift";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";

export type Token = { text: string; kind: string; isChanged?: boolean };

/** Minified code takes long to colour, and nobody reads it. */
const MAX_LINE = 1000;

const lowlight = createLowlight({
  bash,
  c,
  cpp,
  csharp,
  css,
  go,
  ini,
  java,
  json,
  kotlin,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  typescript,
  xml,
  yaml,
});
lowlight.registerAlias({
  typescript: ["js", "jsx", "mjs", "cjs"],
  xml: ["vue", "svelte"],
  css: ["scss"],
  python: ["pyi"],
});

/** One list of tokens for each line. */
export function highlight(lines: string[], path: string): Token[][] {
  const language = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  if (!lowlight.registered(language) || lines.some((line) => line.length > MAX_LINE)) {
    return lines.map((text) => [{ text, kind: "" }]);
  }
  const coloured: Token[][] = [[]];
  const walk = (node: RootContent, kind: string): void => {
    if (node.type === "element") {
      const [name] = (node.properties.className ?? []) as string[];
      for (const child of node.children) walk(child, name ?? kind);
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, at) => {
        if (at > 0) coloured.push([]);
        if (text) coloured.at(-1)?.push({ text, kind });
      });
    }
  };
  for (const node of lowlight.highlight(language, lines.join("\n")).children) walk(node, "");
  return coloured;
}
