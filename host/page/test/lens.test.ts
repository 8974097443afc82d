import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pageTest, SHOP, TAX } from "./world";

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
