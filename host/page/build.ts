// Writes dist/, which is committed so that cargo alone can install the page.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "page" },
    { in: "src/styles/main.css", out: "page" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  banner: { js: "/* Includes open-source libraries: see LICENSES.txt in Shadowlens's host/page/dist. */" },
  metafile: true,
});

// Inside a script element, these two would change where HTML thinks that it ends.
const script = readFileSync("dist/page.js", "utf8").replace(/<(?=!--|\/?script)/gi, "\\x3c");
writeFileSync("dist/page.js", script);

// ELK's worker is served as its makers built it.
const WORKER = "node_modules/elkjs/lib/elk-worker.min.js";
copyFileSync(WORKER, "dist/layout.js");

const ELK_SOURCE =
  "layout.js is elkjs, unchanged, under the Eclipse Public License 2.0. Its source is at\n" +
  "https://github.com/kieler/elkjs and https://github.com/eclipse/elk.\n";

const folders = [...Object.keys(metafile.inputs), WORKER].flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = [...new Set(folders)].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `== ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});
writeFileSync("dist/LICENSES.txt", [ELK_SOURCE, ...licences].join("\n"));
