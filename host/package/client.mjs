// Stands in for an assistant, in the project that is the working folder.
//   client.mjs hook SETTINGS EVENT   runs the hooks that Claude Code's settings have for the event
//   client.mjs server CONFIG         starts the server of Claude Code's configuration, and calls a tool
//   client.mjs bundle FOLDER         does so for an unpacked .mcpb, as its manifest says

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const [action, path = "", event = ""] = process.argv.slice(2);
/** @param {string} file */
const read = (file) => JSON.parse(readFileSync(file, "utf8"));

function runHooks() {
  const fields = {
    UserPromptSubmit: { prompt: "Rename rate" },
    PostToolUse: { tool_name: "Edit", tool_input: { file_path: resolve("rate.ts") }, tool_response: {} },
    Stop: { stop_hook_active: false },
  }[event];
  const payload = { session_id: "try", prompt_id: "1", cwd: resolve(), hook_event_name: event, ...fields };
  for (const { hooks } of read(path).hooks[event])
    for (const { command } of hooks)
      process.stdout.write(execFileSync("sh", ["-c", command], { input: JSON.stringify(payload) }));
}

/** @param {{ command: string, args: string[], env?: object }} server */
async function callTool({ command, args, env }) {
  const server = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  /** @param {object} message */
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "try", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  process.exitCode = 1;
  setTimeout(() => server.kill(), 60_000).unref();
  for await (const line of createInterface(server.stdout)) {
    const { id, result, error } = JSON.parse(line);
    assert(!error && !result?.isError, line);
    if (id === 1) {
      send({ method: "notifications/initialized" });
      const params = { name: "get_code_context", arguments: { symbols: [{ name: "rate" }] } };
      send({ id: 2, method: "tools/call", params });
    } else if (id === 2) {
      console.log(result.content[0].text);
      process.exitCode = 0;
      server.stdin.end();
    }
  }
}

function serverOfBundle() {
  const { server, user_config } = read(join(path, "manifest.json"));
  const config = { ...server.mcp_config, ...server.mcp_config.platform_overrides?.[process.platform] };
  /** @type {Record<string, string>} */
  const values = {
    __dirname: resolve(path),
    "user_config.project": resolve(),
    "user_config.toolsets": user_config.toolsets.default,
  };
  // Claude Desktop starts a server in no project.
  process.chdir("/");
  return JSON.parse(JSON.stringify(config), (_, value) =>
    typeof value === "string" ? value.replace(/\$\{(.*?)\}/g, (whole, name) => values[name] ?? whole) : value,
  );
}

if (action === "hook") runHooks();
else await callTool(action === "bundle" ? serverOfBundle() : read(path).mcpServers.shadowlens);
