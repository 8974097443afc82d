import assert from "node:assert/strict";
import { pageTest, SHOP, TAX, type World } from "./world";

function turn(world: World, prompt: string, files: Record<string, string>): void {
  const command = { tool_name: "Bash", tool_input: { command: "npm run <b>edit</b>" } };
  world.hook({ hook_event_name: "UserPromptSubmit", prompt });
  for (const [path, text] of Object.entries(files)) {
    world.hook({ hook_event_name: "PreToolUse", ...command });
    world.write({ [path]: text });
    world.hook({ hook_event_name: "PostToolUse", ...command });
  }
  world.hook({ hook_event_name: "Stop" });
}

pageTest("a turn has its diff and its Lens, and is taken back unless later work is in the way", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  turn(world, "Charge tax", TAX);
  turn(world, "Take notes", { "notes.txt": "one\n" });
  turn(world, "Reword the notes", { "notes.txt": "uno\n" });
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
  await world.sees(".entry.in-turn", "src/tax/rate.ts");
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
