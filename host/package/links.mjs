// The links in a package's Markdown.
//   links.mjs unlink PACKAGE CHECKOUT   leaves only the text of each link to a file that stayed in the checkout
//   links.mjs check PACKAGE             fails on a link to a file or heading that the package lacks

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const [action, folder = ".", checkout = "."] = process.argv.slice(2);
const pages = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".md"));
/** @param {string} page */
const read = (page) => readFileSync(join(folder, page), "utf8");

const FENCE = /^ *```[\s\S]*?^ *```/gm;
/** Code comes first, so that what looks like a link in it is passed over. */
const LINK = new RegExp(`${FENCE.source}|\`[^\`]*\`|!?\\[((?:\`[^\`]*\`|[^\\][\`])*)\\]\\(([^)\\s]+)[^)]*\\)`, "gm");
/** Links by reference and in HTML, which are checked but never rewritten. */
const OTHER_LINK = /^\[[^\]^]+\]: +(\S+)|<(?:a|img)\b[^>]*\b(?:href|src)="([^"]+)"/gm;

/**
 * Nothing for an address on the web.
 * @param {string} page
 * @param {string | undefined} link
 */
function target(page, link) {
  if (!link || /^[a-z]+:/.test(link)) return undefined;
  const [path, heading] = decodeURI(link).split("#");
  return { file: path ? join(dirname(page), path) : page, heading };
}

/**
 * As GitHub names them.
 * @param {string} page
 */
function headings(page) {
  const lines = read(page)
    .replace(FENCE, "")
    .matchAll(/^#+ +(.*)/gm);
  return [...lines].map(([, title = ""]) =>
    title
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

if (action === "unlink") {
  for (const page of pages) {
    const text = read(page).replace(LINK, (whole, words, link) => {
      const file = target(page, link)?.file;
      return file && !existsSync(join(folder, file)) && existsSync(join(checkout, file)) ? words : whole;
    });
    writeFileSync(join(folder, page), text);
  }
} else {
  let count = 0;
  for (const page of pages) {
    const inline = [...read(page).matchAll(LINK)].map((found) => found[2]);
    const others = [...read(page).replace(FENCE, "").matchAll(OTHER_LINK)].map((found) => found[1] ?? found[2]);
    for (const link of [...inline, ...others]) {
      const { file, heading } = target(page, link) ?? {};
      if (!file) continue;
      count += 1;
      const isThere = !file.startsWith("..") && existsSync(join(folder, file));
      if (!isThere || (heading && file.endsWith(".md") && !headings(file).includes(heading))) {
        console.error(`${page}: dead link to ${link}`);
        process.exitCode = 1;
      }
    }
  }
  console.log(`Checked ${count} links in ${pages.length} pages.`);
  if (count === 0) process.exitCode = 1;
}
