#!/usr/bin/env node
// Runs this platform's binary on the same stdio, and ends as it ends.

const { spawn } = require("node:child_process");
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;
const program = join(__dirname, "native", platform, process.platform === "win32" ? "shadowlens.exe" : "shadowlens");
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });

child.on("error", (error) => {
  console.error(`This package cannot run on ${platform} (${error.message}). Install Shadowlens with cargo instead.`);
  process.exit(1);
});
child.on("exit", (code) => process.exit(code ?? 1));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));
