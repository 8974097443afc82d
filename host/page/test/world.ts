// A scratch machine with the real binary, and a real browser on its page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { type Browser, chromium, type Page } from "playwright-core";

const target = resolve(import.meta.dirname, "../../../target");
const binary = process.env.SHADOWLENS ?? join(target, "debug/shadowlens");

export function launch(): Promise<Browser> {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((it) => join(it, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert.ok(executablePath, "Install Chromium, or name it in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export class World {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "shadowlens-page-")));
  readonly project = join(this.home, "shop");
  private readonly state = join(this.home, "state");
  private readonly options = {
    cwd: this.project,
    env: { PATH: process.env.PATH, HOME: this.home, SHADOWLENS_HOME: this.state },
  };
  private server?: ReturnType<typeof spawn>;

  constructor(readonly page: Page) {
    const compiled = join(target, "tmp/compiled");
    for (const folder of [this.project, this.state, compiled]) mkdirSync(folder, { recursive: true });
    symlinkSync(compiled, join(this.state, "compiled"));
    // An automatic snapshot amid a test's writes would split them between two rows.
    this.saveEvery(3600);
  }

  /** It must come before the project is tracked. */
  saveEvery = (seconds: number) => writeFileSync(join(this.state, "settings.toml"), `interval_seconds = ${seconds}\n`);

  write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.project, path)), { recursive: true });
      writeFileSync(join(this.project, path), text);
    }
  }

  read = (path: string) => readFileSync(join(this.project, path), "utf8");
  run = (...args: string[]) => execFileSync(binary, args, { ...this.options, encoding: "utf8" });
  call = (tool: string, input = {}) => JSON.parse(this.run("call", tool, JSON.stringify(input), "--json"));
  hook = (event: object) =>
    execFileSync(binary, ["hook", "codex", "--within", "60"], { ...this.options, input: JSON.stringify(event) });

  save(title: string, files: Record<string, string>): void {
    this.write(files);
    this.call("checkpoint", { title });
  }

  /** One turn of an assistant, with a shell command for each file. */
  turn(prompt: string, files: Record<string, string>): void {
    const command = { tool_name: "Bash", tool_input: { command: "npm run <b>edit</b>" } };
    this.hook({ hook_event_name: "UserPromptSubmit", prompt });
    for (const [path, text] of Object.entries(files)) {
      this.hook({ hook_event_name: "PreToolUse", ...command });
      this.write({ [path]: text });
      this.hook({ hook_event_name: "PostToolUse", ...command });
    }
    this.hook({ hook_event_name: "Stop" });
  }

  track(files: Record<string, string>): void {
    this.write(files);
    this.run("track");
  }

  /** `view` may go on with more of the address, after an `&`. */
  async open(view: string): Promise<void> {
    const server = spawn(binary, ["ui", "--no-open"], this.options);
    this.server = server;
    const [address] = await once(createInterface(server.stdout), "line");
    await this.page.goto(`${address}#view=${view}`);
  }

  sees = (selector: string, hasText: string | RegExp) => this.page.locator(selector, { hasText }).first().waitFor();
  texts = (selector: string) => this.page.locator(selector).allTextContents();
  press = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true }).first().click();
  address = () => Object.fromEntries(new URLSearchParams(new URL(this.page.url()).hash.slice(1)));
  stopServer = () => this.server?.kill();

  end(): void {
    this.stopServer();
    this.run("stop");
    rmSync(this.home, { recursive: true });
  }
}

/** Half a laptop's width, in the dark. */
export async function narrowAndDark(page: Page): Promise<void> {
  await page.setViewportSize({ width: 640, height: 720 });
  await page.emulateMedia({ colorScheme: "dark" });
}

export const numbered = (count: number, edits: Record<number, string> = {}): string =>
  Array.from({ length: count }, (_, at) => `${edits[at + 1] ?? `line ${at + 1}`}\n`).join("");

/** Any error in the page, breach of its content security policy, or overflow to the side fails the test. */
export function pageTest(name: string, body: (world: World, page: Page) => Promise<void>): void {
  test(name, async (context) => {
    const browser = await launch();
    context.after(() => browser.close());
    const page = await browser.newPage();
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 90_000));
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (it) => it.type() === "error" && !it.text().startsWith("Failed to load") && faults.push(it.text()),
    );
    const world = new World(page);
    context.after(() => world.end());
    await body(world, page).catch(async (error) => {
      error.message += `\nAt ${page.url()} the page shows:\n${await page.locator("body").innerText()}\n${faults}`;
      throw error;
    });
    assert.deepEqual(faults, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize()?.width);
  });
}

export const SHOP = {
  "src/billing/charge.ts": "export function charge() {\n  return 100;\n}\nexport function refund() {}\n",
  "src/orders/cancel.ts":
    "import { charge, refund } from '../billing/charge';\nexport function cancel() {\n  refund();\n}\nexport function place() {\n  charge();\n}\n",
  "src/jobs/report.py": "def report():\n    return 1\n",
  ".shadowgit-rules":
    "src/billing never depends on src/tax because tax is bought in\nsrc/job never depends on src/orders\nbe nice\n",
};

export const TAX = {
  "src/tax/rate.ts": "export function rate() {\n  return 19;\n}\n",
  "src/billing/charge.ts":
    "import { rate } from '../tax/rate';\nexport function charge() {\n  return 100 + rate();\n}\n",
  "src/jobs/report.py": "def report():\n    return 2\n",
};
