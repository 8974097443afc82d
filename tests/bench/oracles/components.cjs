// Prints a line for each Vue or Svelte file below this folder, with the files that it imports. The framework's own
// compiler finds the scripts, and TypeScript's finds and resolves their imports.

// @ts-check
const fs = require("node:fs");
const path = require("node:path");
const svelte = require("svelte/compiler");
const ts = require("typescript");
const vue = require("@vue/compiler-sfc");

/** @param {string} file @returns {string[]} */
function scripts(file) {
  const source = fs.readFileSync(file, "utf8");
  if (file.endsWith(".vue")) {
    const { script, scriptSetup } = vue.parse(source).descriptor;
    return [script?.content ?? "", scriptSetup?.content ?? ""];
  }
  const { module, instance } = svelte.parse(source, { modern: true });
  return [module, instance].map((it) => (it ? source.slice(it.content.start, it.content.end) : ""));
}

/** Where code has a declaration file beside it, the code counts and the declaration is marked `?`.
 * @param {string} specifier @param {string} file @returns {string[]} */
function resolve(specifier, file) {
  const options = { moduleResolution: ts.ModuleResolutionKind.Bundler, allowJs: true };
  const exact = path.join(path.dirname(file), specifier);
  // A bundler takes `a.svelte` before `a.svelte.js`.
  if (/\.(vue|svelte)$/.test(exact) && fs.existsSync(exact)) return [exact];
  const found = ts.resolveModuleName(specifier, path.resolve(file), options, ts.sys).resolvedModule?.resolvedFileName;
  if (!found) return [];
  const typed = path.relative(".", found);
  if (typed.startsWith("..")) return [];
  const code = [".js", ""].map((it) => typed.replace(/\.d\.ts$/, it)).find((it) => fs.existsSync(it));
  return code && code !== typed ? [code, `?${typed}`] : [typed];
}

for (const file of fs.readdirSync(".", { recursive: true, encoding: "utf8" }).filter((it) => /\.(vue|svelte)$/.test(it))) {
  const imports = scripts(file).flatMap((it) => ts.preProcessFile(it).importedFiles);
  console.log([file, ...imports.flatMap((it) => resolve(it.fileName, file))].join("\t"));
}
