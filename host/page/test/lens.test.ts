import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator } from "playwright-core";
import { narrowAndDark, pageTest, SHOP, TAX } from "./world";

pageTest("a Lens shows its findings, follows J and K, and takes new words", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.save("Charge tax", TAX);
  await world.open("lens");
  await world.sees(".findings", "refund was removed");
  await world.sees(".findings", "because tax is bought in");
  await world.sees(".findings", /billing.*tax/);
  await world.sees(".node", "rate");
  const lit = () => world.texts(".node:not(.dim) b");
  const first = await lit();
  await page.keyboard.press("j");
  await world.sees(".step.current .ordinal", "2");
  assert.deepEqual([first, await lit()].map((names) => names.includes("report")).sort(), [false, true]);
  await page.keyboard.press("k");
  await world.sees(".step.current .ordinal", "1");

  const { range, lens } = world.call("get_lens");
  const step = lens.steps.find((it: { files: string[] }) => it.files.includes("src/tax/rate.ts"));
  const card = lens.components.find((it: { name: string }) => it.name === "rate").id;
  const excerpt = { path: "src/tax/rate.ts", name: "rate", side: "head", lines: { start: 2, end: 2 } };
  const steps = [{ id: step.id, title: "Tax is added", body: [{ text: "See " }, { text: "rate", card }], excerpt }];
  world.call("write_lens_words", {
    ...range,
    summary: "Orders cost more.",
    steps,
    components: [{ id: card, role: "Knows the tax" }],
  });
  await world.sees(".summary", "Orders cost more.");
  await page.getByRole("button", { name: "rate", exact: true }).click();
  await world.sees(".node.picked", "Knows the tax");
  await world.sees(".line.target", "function rate");
  assert.deepEqual(await world.texts(".excerpt .line code"), ["  return 19;"]);
});

pageTest("names, code, rules and words stay text, live and in the shared file", async (world, page) => {
  const trick = `<script>"'<img src=x><!-- $& *b*`;
  const file = `src/${trick} b/x.ts`;
  world.write({ ...SHOP, ".shadowgit-rules": `src/billing never depends on src/tax because ${trick}\n${trick}\n` });
  world.run("track");
  world.save(trick, { ...TAX, [file]: `export const constructor = \`</script>${trick}\`;\n` });
  const { range, lens } = world.call("get_lens");
  const steps = lens.steps.map(({ id }: { id: string }) => ({ id, title: trick, body: trick }));
  world.call("write_lens_words", { ...range, summary: `</script>${trick}`, steps });
  const isAllText = async () => assert.equal(await page.locator("#root :is(img, script)").count(), 0);
  const readsLens = async () => {
    await world.sees(".summary", `</script>${trick}`);
    await world.sees(".rule", `because ${trick}`);
    await page.locator(".node", { hasText: "constructor" }).click();
    await world.sees(".file .path", file);
    await world.sees(".line", `</script>${trick}`);
    await isAllText();
  };
  await world.open("timeline");
  await world.sees(".entry", trick);
  await world.sees(".line", `</script>${trick}`);
  await isAllText();
  await page.keyboard.press("2");
  await readsLens();
  await page.keyboard.press("3");
  await page.getByRole("link", { name: "Rules" }).click();
  await world.sees(".note", trick);
  await isAllText();

  const shared = join(world.home, "lens.html");
  writeFileSync(shared, world.run("lens", "--format", "html"));
  world.stopServer();
  await page.goto(pathToFileURL(shared).href);
  await readsLens();
  assert.deepEqual(await page.evaluate(() => performance.getEntriesByType("resource")), []);
});

pageTest("a break, a rule's link and a card each open the code at their line", async (world, page) => {
  await narrowAndDark(page);
  world.track(SHOP);
  world.save("Charge tax", TAX);
  await world.open("lens");
  const leadsTo = async (link: Locator, code: string) => {
    await link.press("Enter");
    await world.sees("dialog .line.target", code);
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
  };
  await page.locator("summary", { hasText: "refund was removed" }).press("Enter");
  await leadsTo(page.locator(".use", { hasText: "cancel.ts:3" }), "refund();");
  await page.locator("summary", { hasText: /bought in.*2.links/ }).press("Enter");
  await leadsTo(page.locator("details[open] .evidence[href*='line=1']", { hasText: "imports" }), "import { rate }");

  await page.locator(".step", { hasText: "rate" }).getByRole("button").first().click();
  await leadsTo(page.locator(".node", { hasText: "place" }), "function place");
  await page.locator(".node", { hasText: "refund" }).press("Enter");
  await world.sees(".line.del.target", "function refund");
  await page.reload();
  await world.sees(".line.del.target", "function refund");
  assert.equal(world.address().file, "src/billing/charge.ts");
});

pageTest("a reader stays in a step while the range grows, and when it moves on", async (world, page) => {
  world.track({ "a.py": "def a():\n    return 1\n", "z.py": "def z():\n    return 1\n" });
  world.write({ "z.py": "def z():\n    return 2\n" });
  await world.open("lens");
  await page.locator(".step h2 button").click();
  world.save("Both", { "a.py": "def a():\n    return 2\n\n\ndef b():\n    return a()\n" });
  await world.sees("header", "2 steps");
  assert.deepEqual(await world.texts(".step.current .file .path"), ["z.py"]);

  world.save("Only a", { "a.py": "def a():\n    return 3\n" });
  await world.sees(".banner", "This range has moved on");
  assert.deepEqual(await world.texts(".step.current .file .path"), ["z.py"]);
  await page.getByRole("link", { name: "Show the newer work" }).click();
  await world.sees(".step.current .line.add", "return 3");
});

pageTest("a step's fourteen cards are all in view, and large enough to read", async (world, page) => {
  const stage = (at: number) =>
    `def checkout_stage_${at}():\n    return ${at < 13 ? `checkout_stage_${at + 1}()` : 1}\n`;
  world.track({ "shop.py": "" });
  world.save("Stages", { "shop.py": Array.from({ length: 14 }, (_, at) => stage(at)).join("\n\n") });
  await world.open("lens");
  await world.sees(".card", "checkout_stage_13");
  const seen = await page.locator(".frame").evaluate((frame) => {
    const room = frame.getBoundingClientRect();
    const cards = [...frame.querySelectorAll(".card")].map((card) => card.getBoundingClientRect());
    return cards.filter(
      ({ top, left, bottom, right, height }) =>
        top >= room.top && left >= room.left && bottom <= room.bottom && right <= room.right && height >= 35,
    ).length;
  });
  assert.equal(seen, 14);
});

pageTest("the tests to run lead to their files", async (world, page) => {
  const testOf = (name: string) => `from ${name} import ${name}\n\n\ndef test_${name}():\n    assert ${name}()\n`;
  const code = (name: string, value: number) => `def ${name}():\n    return ${value}\n`;
  world.track({
    "tax.py": code("tax", 1),
    "fee.py": code("fee", 1),
    "test_tax.py": testOf("tax"),
    "test_fee.py": testOf("fee"),
  });
  world.save("Raise tax", { "tax.py": code("tax", 2) });
  await world.open("lens");
  await page.locator("summary", { hasText: "Tests to run 1 of 2 files" }).click();
  await page.getByRole("link", { name: "test_tax.py" }).click();
  await world.sees("dialog .line", "assert tax()");
});
