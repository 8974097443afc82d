import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { numbered, pageTest, SHOP, TAX, type World } from "./world";

pageTest("empty and failed states say what to do, and new work appears without a reload", async (world) => {
  world.saveEvery(1);
  await world.open("timeline");
  await world.sees(".state", "shadowlens track");
  world.write(SHOP);
  world.run("track");
  await world.sees(".state", "Nothing changed here");
  world.call("start_session", { description: "Add tax" });
  world.save("Charge tax", TAX);
  await world.sees(".entry.session", "Add tax");
  await world.sees(".entry.checkpoint", "Charge tax");
  await world.sees(".line.add .hljs-keyword", "return");
  await world.sees(".line.add .word", "rate");
  world.write({ "notes.txt": "typed just now\n" });
  await world.sees(".file", "notes.txt");
  world.stopServer();
  await world.sees("[role=alert]", "Run shadowlens ui again");
});

pageTest("keys move through snapshots, and Shift makes a range", async (world, page) => {
  world.run("track");
  for (const name of ["a", "b", "c"]) world.save(`Add ${name}`, { [`${name}.txt`]: name });
  await world.open("timeline");
  await world.sees(".file", "c.txt");
  await world.sees(".entry[aria-pressed=true]", "Add c");
  await page.getByRole("button", { name: "Add b" }).click();
  await world.sees("h1", "Add b");
  await page.keyboard.press("Shift+K");
  await world.sees(".file", "c.txt");
  await page.reload();
  await world.sees(".file", "c.txt");
  assert.deepEqual(await world.texts(".file .path"), ["b.txt", "c.txt"]);
});

pageTest("a restore is previewed, done and undone", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.save("Charge tax", TAX);
  await world.open("timeline");
  await page.getByRole("button", { name: "Restore src/jobs/report.py" }).click();
  await world.sees("dialog li", "report.py");
  assert.equal(world.read("src/jobs/report.py"), TAX["src/jobs/report.py"]);
  const undoLast = page.getByRole("button", { name: "Undo the last restore" });
  assert.equal(await undoLast.count(), 0);
  let restores = 0;
  page.on("request", (request) => request.url().endsWith("/restore") && request.postDataJSON().plan && restores++);
  await page.getByRole("button", { name: "Restore 1 file" }).evaluate((button: HTMLElement) => {
    button.click();
    button.click();
  });
  await world.sees(".toast", "Restored 1 file");
  await undoLast.waitFor();
  assert.equal(restores, 1);
  assert.equal(world.read("src/jobs/report.py"), SHOP["src/jobs/report.py"]);
  assert.equal(world.read("src/tax/rate.ts"), TAX["src/tax/rate.ts"]);
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByRole("button", { name: "Put back 1 file" }).click();
  await world.sees(".toast", "Undone");
  await undoLast.waitFor({ state: "detached" });
  assert.equal(world.read("src/jobs/report.py"), TAX["src/jobs/report.py"]);

  await page.getByRole("button", { name: "Charge tax" }).last().click();
  await world.sees("h1", "Charge tax");
  await page.getByRole("button", { name: "Restore all" }).click();
  await page.getByRole("button", { name: "Restore 3 files" }).click();
  await world.sees(".toast", "Restored 3 files");
  assert.throws(() => world.read("src/tax/rate.ts"));
});

pageTest(
  "as before a deletion is the moment before it, with the small edits that led up to it",
  async (world, page) => {
    const lines = "line\n".repeat(40);
    world.write({ "docs/guide.md": lines, "notes.txt": "one\n" });
    world.run("track");
    await world.open("timeline");
    const edits = { "docs/guide.md": `${lines}more\n`, "notes.txt": "one\ntwo\n", "docs/new.md": "new\n" };
    world.write(edits);
    await world.sees(".entry.snapshot", "new.md");
    // Stopped, so that no snapshot catches the deletion halfway.
    world.run("stop");
    rmSync(join(world.project, "docs"), { recursive: true });
    await page.locator(".entry.snapshot", { hasText: "removed 2" }).click();
    await world.sees(".file", "new.md");
    await page.getByRole("button", { name: "Restore all" }).click();
    await page.getByRole("button", { name: "Restore 2 files" }).click();
    await world.sees(".toast", "Restored 2 files");
    for (const [path, text] of Object.entries(edits)) assert.equal(world.read(path), text);
  },
);

pageTest("a checkpoint shows its last step, or its whole work", async (world, page) => {
  world.run("track");
  world.write({ "a.txt": "a" });
  world.run("log");
  world.save("Add both", { "b.txt": "b" });
  await world.open("timeline");
  await page.locator(".entry.checkpoint", { hasText: "added 1" }).click();
  await world.sees("header .quiet", "1 file");
  await page.getByText("Whole checkpoint").click();
  await world.sees(".file", "a.txt");
  await world.sees("h1", "Add both");
  assert.deepEqual(await world.texts(".file .path"), ["a.txt", "b.txt"]);
});

pageTest("a restore does only what was shown, and its Undo takes back no other", async (world, page) => {
  world.write({ "a.txt": "1", "b.txt": "1" });
  world.run("track");
  world.save("Edit both", { "a.txt": "2", "b.txt": "2" });
  await world.open("timeline");
  await page.getByRole("button", { name: "Restore all" }).click();
  await page.route("**/api/restore", (route) => {
    if (route.request().postDataJSON().plan) world.write({ "late.txt": "new" });
    return route.continue();
  });
  await page.getByRole("button", { name: "Restore 2 files" }).click();
  await world.sees("dialog [role=alert]", "nothing was restored");
  await world.sees("dialog li", "late.txt");
  assert.equal(world.read("a.txt"), "2");
  await page.getByRole("button", { name: "Restore 3 files" }).click();
  await world.sees(".toast", "Restored 3 files");

  world.write({ "other.txt": "1" });
  world.run("restore", "Edit both", "other.txt");
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByRole("button", { name: "Put back 3 files" }).click();
  await world.sees(".toast", "Undone");
  assert.equal(world.read("late.txt"), "new");
  assert.throws(() => world.read("other.txt"));
});

/** Empty snapshots on top of the history, the first of them at this second. */
function addSnapshots(world: World, count: number, from: number, parent = ""): void {
  const head = execFileSync("git", ["--git-dir=.shadowgit.git", "symbolic-ref", "HEAD"], { cwd: world.project });
  const commit = (at: number) =>
    `commit ${head}committer A <a@example.invalid> ${from + (parent ? 0 : at * 600)} +0000\ndata <<END\nChange ${at}\nEND\n${at || !parent ? "" : `from ${parent}\n`}`;
  const input = Array.from({ length: count }, (_, at) => commit(at)).join("");
  execFileSync("git", ["--git-dir=.shadowgit.git", "fast-import", "--quiet"], { cwd: world.project, input });
}

pageTest("a long history is read to its start, with few rows drawn", async (world, page) => {
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", ".shadowgit.git"], { cwd: world.project });
  addSnapshots(world, 2500, 1.7e9);
  world.run("track");
  await world.open("timeline");
  await page.waitForFunction(() => {
    const list = document.querySelector(".entries");
    list?.scrollTo(0, list.scrollHeight);
    return [...document.querySelectorAll(".entry .title")].at(-1)?.textContent === "Change 0";
  });
  assert.ok((await world.texts(".entry")).length < 60);
  assert.ok((await page.locator(".entries").evaluate((list) => list.scrollHeight)) > 2500 * 46);
});

pageTest("the address of an old session brings back its title, and its row in view", async (world, page) => {
  world.track({ "a.txt": "1" });
  world.call("start_session", { description: "Add tax" });
  world.save("Charge tax", { "a.txt": "2" });
  world.call("end_session");
  const { base, head } = world.call("get_lens").range;
  world.run("stop");
  addSnapshots(world, 330, Math.floor(Date.now() / 1000), head);
  await world.open(`timeline&range=${base}..${head}`);
  await world.sees("h1", "Add tax");
  await world.sees(".entry.session[aria-pressed=true]", "Add tax");
  const top = (await page.locator(".entry.session").boundingBox())?.y ?? -1;
  assert.ok(top > 48 && top < 670, `${top}`);
});

pageTest("an unknown project gets a message, and no other in its place", async (world, page) => {
  world.track({ "a.txt": "1" });
  await world.open("timeline&project=/nowhere");
  await world.sees(".state", "That project is not tracked");
  assert.equal(await page.getByRole("button", { name: "Restore" }).count(), 0);
  await page.getByRole("combobox", { name: "Project" }).selectOption(world.project);
  await world.sees(".entry", "First snapshot");
  world.run("untrack");
  await world.sees(".state", "That project is not tracked");
});

pageTest("new line ends are one remark, and a huge file has its true count", async (world) => {
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  world.track({ "a.txt": numbered(50), "b.txt": numbered(50), "c.txt": numbered(150_000) });
  world.save("Windows", {
    "a.txt": crlf(numbered(50)),
    "b.txt": crlf(numbered(50, { 20: "twenty" })),
    "c.txt": crlf(numbered(150_000)),
    "d.txt": numbered(400_000),
  });
  await world.open("timeline");
  await world.sees(".tally", "+400,000");
  await world.sees(".remark", "Only the line ends changed");
  await world.sees(".remark", "Line ends changed from LF to CRLF in 50 lines.");
  await world.sees(".remark", "Line ends changed from LF to CRLF in 49 lines.");
  assert.deepEqual(await world.texts(".line.del code"), ["line 20"]);
  assert.deepEqual(await world.texts(".tally"), ["+1", "−1", "+400,000"]);
});

pageTest("PageDown scrolls, the theme outlives a reload, and Today moves on at midnight", async (world, page) => {
  world.track({});
  world.save("Add", { "a.txt": numbered(200) });
  await page.clock.install();
  await world.open("timeline&range=today");
  await world.sees(".line", "line 200");
  await page.keyboard.press("PageDown");
  assert.ok((await page.locator(".changes").evaluate((pane) => pane.scrollTop)) > 400);

  await world.press("Switch between light and dark");
  await page.reload();
  await world.sees(".entry.day", "Today");
  assert.equal(await page.evaluate(() => document.documentElement.dataset.theme), "dark");
  await page.clock.fastForward(86_400_000);
  await world.sees(".entry.day", "Yesterday");
  await world.sees(".state", "Nothing changed here");
});
