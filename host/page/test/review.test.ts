import assert from "node:assert/strict";
import { narrowAndDark, numbered, pageTest, SHOP, TAX, type World } from "./world";

const sent = (world: World) =>
  world.call("get_review_comments").sends.flatMap((send: { comments: unknown[] }) => send.comments);

pageTest(
  "a comment is drafted by keyboard, sent, answered, and shows what became of its lines",
  async (world, page) => {
    await narrowAndDark(page);
    const trick = "<img src=x> *b* `c`";
    world.track({ "a.txt": numbered(9), "b.txt": "one\n" });
    world.save("Edit", { "a.txt": numbered(9, { 4: "four", 5: "five" }), "b.txt": "two\n" });
    await world.open("timeline&range=today");
    await page.getByRole("button", { name: "Comment on line 4", exact: true }).focus();
    await page.keyboard.press("Shift+ArrowDown");
    await page.keyboard.press("Enter");
    await world.sees(".editor", "Lines 4–5");
    await page.keyboard.type(trick);
    // The lines must not move from under the words.
    world.save("Meanwhile", { "a.txt": `top\n${numbered(9, { 4: "four", 5: "five" })}` });
    await world.sees(".entry", "Meanwhile");
    await page.keyboard.press("Control+Enter");
    await world.sees(".thread.draft", trick);
    assert.deepEqual(sent(world), []);
    assert.throws(() => world.call("reply_to_review_comment", { id: 1, text: "Seen" }), /No open comment has the id 1/);

    await page.getByRole("checkbox", { name: "Viewed b.txt" }).press("Space");
    await page.getByRole("button", { name: "Send 1 draft" }).press("Enter");
    await world.sees(".thread.sent", trick);
    const [{ range, unviewed, comments }] = world.call("get_review_comments").sends;
    assert.deepEqual(
      [range.label, unviewed, comments[0].anchor.quote, comments[0].now],
      ["Today", ["a.txt"], ["four", "five"], { path: "a.txt", start: 5, end: 6 }],
    );

    world.save("Mend", { "a.txt": `top\n${numbered(9, { 4: "four", 5: "FIVE" })}` });
    world.call("reply_to_review_comment", { id: 1, text: trick });
    await world.sees(".reply", trick);
    await world.sees(".fate .line.add", "FIVE");
    assert.equal(await page.locator("#root img").count(), 0);

    await page.keyboard.press("c");
    await world.sees(".drawer .thread", "a.txt:5–6");
    await page.locator(".drawer").getByRole("button", { name: "Resolve", exact: true }).press("Enter");
    await world.sees(".drawer", "No comment is open");
    assert.deepEqual(sent(world), []);
    await world.press("Resolved");
    await page.locator(".drawer").getByRole("button", { name: "Reopen" }).press("Enter");
    await world.sees(".changes .thread.sent", trick);
  },
);

pageTest("comments go on a removed line in a Lens, on a whole file, and on an open file", async (world, page) => {
  world.track(SHOP);
  world.save("Charge tax", TAX);
  await world.open("lens&step=src/billing/charge.ts");
  const send = async (words: string) => {
    await page.getByRole("textbox", { name: "Comment" }).fill(words);
    await world.press("Send now");
    await world.sees(".thread.sent", words);
  };
  await world.press("Comment on old line 4");
  await world.press("Question");
  await send("Who refunds now?");
  await world.press("Comment on src/tax/rate.ts");
  await send("Move this.");
  await page.locator("summary", { hasText: "refund was removed" }).click();
  await page.locator(".use", { hasText: "cancel.ts:3" }).click();
  const dialog = page.locator("dialog");
  await dialog.getByRole("button", { name: "Comment on line 2" }).click();
  await dialog.getByRole("button", { name: "Comment on line 4" }).click({ modifiers: ["Shift"] });
  await send("Mend this.");
  await dialog.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Comment" }).fill("Remove this.");
  await world.press("Save");
  await world.sees("dialog .words", "Remove this.");

  type Sent = { tag: string; body: string; anchor: { path: string; lines: object; symbol: string } };
  assert.deepEqual(
    sent(world).map(({ tag, body, anchor }: Sent) => [tag, body, anchor.path, anchor.lines, anchor.symbol]),
    [
      ["question", "Who refunds now?", "src/billing/charge.ts", { side: "base", start: 4, end: 4 }, "refund"],
      ["change", "Move this.", "src/tax/rate.ts", null, null],
      ["change", "Remove this.", "src/orders/cancel.ts", { side: "head", start: 2, end: 4 }, "cancel"],
    ],
  );
});

pageTest(
  "a viewed mark holds for one version, and the rest is what changed since I last looked",
  async (world, page) => {
    world.track({ "a.txt": numbered(30), "b.txt": "1\n", "c.txt": "1\n" });
    world.save("Edit all", { "a.txt": numbered(30, { 2: "seen" }), "b.txt": "2\n", "c.txt": "2\n" });
    await world.open("timeline&range=unseen");
    await world.sees(".state", "Nothing is marked as viewed yet");
    const range = page.getByRole("combobox", { name: "Range" });
    await range.selectOption("today");
    await world.sees(".line", "seen");
    for (const file of ["a.txt", "b.txt"]) {
      await page.keyboard.press("n");
      await world.sees(".fold:focus", file);
      await Promise.all([page.waitForResponse("**/mark_viewed"), page.keyboard.press("v")]);
    }
    world.run("stop");
    await page.reload();
    await world.sees("header", "3 files, 2 viewed");

    world.save("Again", { "a.txt": numbered(30, { 2: "seen", 25: "unseen" }) });
    await world.sees("header", "3 files, 1 viewed");
    await range.selectOption("unseen");
    await world.sees("header", "2 files");
    await world.sees(".line.add", "unseen");
    await world.sees(".line.add code", /^2$/);
    assert.deepEqual(await world.texts(".line.add code"), ["unseen", "2"]);
    await world.press("Mark all viewed");
    await world.sees(".state", "Nothing changed here");
  },
);

pageTest("one hunk and one file are taken back with later work kept, and a folder is restored", async (world, page) => {
  await narrowAndDark(page);
  world.track({ "docs/a.txt": numbered(40), "docs/b.txt": "1\n", "c.txt": "1\n" });
  world.save("Edit", { "docs/a.txt": numbered(40, { 5: "five", 20: "twenty" }), "docs/b.txt": "2\n", "c.txt": "2\n" });
  world.save("Later", { "docs/a.txt": `top\n${numbered(40, { 5: "five", 20: "twenty" })}`, "c.txt": "3\n" });
  await world.open("timeline");
  await page.locator(".entry", { hasText: "Edit" }).press("Enter");
  await page.getByRole("button", { name: "Take back the hunk at docs/a.txt:17" }).press("Enter");
  await world.sees("dialog .line.del", "twenty");
  await page.getByRole("button", { name: "Take back 1 file" }).press("Enter");
  await world.sees(".toast", "Took it back");
  assert.equal(world.read("docs/a.txt"), `top\n${numbered(40, { 5: "five" })}`);
  await world.press("Undo");
  await world.press("Put back 1 file");
  await world.sees(".toast", "Undone");

  await world.press("Take back c.txt");
  await world.sees("dialog", "Later work is in the way");
  await page.keyboard.press("Escape");
  await world.press("Take back docs/a.txt");
  await world.press("Take back 1 file");
  await world.sees(".toast", "Took it back");
  assert.equal(world.read("docs/a.txt"), `top\n${numbered(40)}`);

  await world.press("Restore docs/b.txt");
  await page.getByRole("combobox", { name: "What to restore" }).selectOption("docs");
  await world.press("Restore 2 files");
  await world.sees(".toast", "Restored 2 files");
  assert.deepEqual(["docs/a.txt", "docs/b.txt", "c.txt"].map(world.read), [numbered(40), "1\n", "3\n"]);
});

pageTest(
  "the latest work keeps what is left of it, and a comment that is being typed outlives a reload",
  async (world, page) => {
    world.track({ "a.txt": numbered(9), "b.txt": "1\n" });
    world.save("Edit", { "a.txt": numbered(9, { 4: "four" }), "b.txt": "2\n" });
    await world.open("timeline");
    await world.press("Take back b.txt");
    await world.press("Take back 1 file");
    await world.sees(".toast", "Took it back");
    await page.getByRole("button", { name: "Take back b.txt" }).waitFor({ state: "detached" });
    await world.sees(".line.add", "four");

    await world.press("Comment on line 4");
    await page.keyboard.type("Why four?");
    await page.reload();
    assert.equal(await page.getByRole("textbox", { name: "Comment" }).inputValue(), "Why four?");
  },
);
