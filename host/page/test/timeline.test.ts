import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pageTest, SHOP, TAX } from "./world";

pageTest("empty and failed states say what to do, and new work appears without a reload", async (world) => {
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
  await page.getByRole("button", { name: "Restore 1 file" }).click();
  await world.sees(".toast", "Restored 1 file");
  assert.equal(world.read("src/jobs/report.py"), SHOP["src/jobs/report.py"]);
  assert.equal(world.read("src/tax/rate.ts"), TAX["src/tax/rate.ts"]);
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByRole("button", { name: "Put back 1 file" }).click();
  await world.sees(".toast", "Undone");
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

pageTest("a long history is read to its start, with few rows drawn", async (world, page) => {
  const commit = (at: number) =>
    `commit refs/heads/main\ncommitter A <a@example.invalid> ${1.7e9 + at * 600} +0000\ndata <<END\nChange ${at}\nEND\n`;
  const git = (input: string, ...args: string[]) => execFileSync("git", args, { cwd: world.project, input });
  git("", "init", "-q", "--bare", "-b", "main", ".shadowgit.git");
  git(
    Array.from({ length: 2500 }, (_, at) => commit(at)).join(""),
    "--git-dir=.shadowgit.git",
    "fast-import",
    "--quiet",
  );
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
