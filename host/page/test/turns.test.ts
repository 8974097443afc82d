import assert from "node:assert/strict";
import { pageTest, SHOP, TAX } from "./world";

pageTest("a turn has its diff and its Lens, and is taken back unless later work is in the way", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.turn("Charge tax", TAX);
  world.turn("Take notes", { "notes.txt": "one\n" });
  world.turn("Reword the notes", { "notes.txt": "uno\n" });
  await world.open("timeline");
  await world.sees("h1", "Reword the notes");
  assert.deepEqual(await world.texts(".entry.turn .title"), ["Reword the notes", "Take notes", "Charge tax"]);
  assert.equal(await page.locator(".entry.snapshot").count(), 4);

  await page.getByRole("button", { name: "Take notes" }).click();
  await page.getByRole("button", { name: "Take this back" }).click();
  await world.sees("dialog", "Line 1, from turn 3: uno");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Charge tax" }).click();
  await world.sees(".turn-facts", "$ npm run <b>edit</b>");
  await world.sees(".entry.in-turn", "rate.ts");
  assert.deepEqual(await world.texts(".file .path"), Object.keys(TAX).sort());
  await page.getByRole("button", { name: "Take this back" }).click();
  await page.getByRole("button", { name: `Take back ${Object.keys(TAX).length} files` }).click();
  await world.sees(".toast", "Undo");
  assert.deepEqual(
    [world.read("src/billing/charge.ts"), world.read("notes.txt")],
    [SHOP["src/billing/charge.ts"], "uno\n"],
  );
  await page.getByRole("link", { name: "Read as a Lens" }).click();
  await world.sees("main", "rate");
});

pageTest("the timeline is searched, and a file's blame leads to the turn", async (world, page) => {
  world.track(SHOP);
  world.turn("Charge tax\nas the accountant asked", TAX);
  world.save("Take notes", { "notes.txt": "one\n" });
  await world.open("timeline");
  await world.sees(".entry", "Take notes");
  await page.keyboard.press("s");
  for (const [words, titles] of [
    ["notes.TXT", ["Take notes"]],
    ["nowhere", []],
    ["accountant rate.ts", ["Charge tax"]],
  ] as const) {
    await Promise.all([
      page.waitForResponse((response) => !!response.request().postData()?.includes(words)),
      page.getByRole("searchbox", { name: "Search the timeline" }).fill(words),
    ]);
    await world.sees("aside", titles[0] ?? "Nothing matches");
    assert.deepEqual(await world.texts(".entry .title"), titles);
  }
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await world.sees("h1", "Charge tax");

  await page.locator(".file", { hasText: "report.py" }).getByRole("link", { name: "Open" }).click();
  await world.sees("dialog .author", "Turn 1: Charge tax");
  assert.match((await world.texts("dialog .author")).join(), /^No turn · \w{8},Turn 1/);
  await page.locator("dialog .author.turn").click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await world.sees(".turn-facts", "Turn 1");
  assert.equal(world.address().file, "src/jobs/report.py");
});
