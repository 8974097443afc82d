import assert from "node:assert/strict";
import { narrowAndDark, pageTest, SHOP, TAX } from "./world";

pageTest("a docs page shows its words as text, and falls behind with no reload", async (world, page) => {
  const call = (tool: string, input: object) =>
    JSON.parse(world.run("--toolsets", "docs", "call", tool, JSON.stringify(input), "--json"));
  world.track(SHOP);
  const { head } = call("get_docs", { overview: true });
  const charge = { text: "charge", symbol: { file: "src/billing/charge.ts", name: "charge" } };
  const body = [[{ text: "It has " }, charge, { text: ", for " }, { text: "orders", area: "src/orders" }]];
  call("write_docs", { head, pages: [{ area: "src/billing", summary: "Takes <b>money</b>.", body }] });
  await narrowAndDark(page);
  await world.open("timeline");
  await world.sees("nav", "Docs");
  await page.keyboard.press("4");
  await world.sees("article", "Nobody has written about this yet");
  await page.keyboard.press("j");
  await world.sees(".prose", "Takes <b>money</b>.");
  assert.deepEqual([await world.texts(".docs nav .tag"), world.address().area], [["current"], "src/billing"]);

  world.save("Charge tax", TAX);
  await world.sees(".docs nav .tag", "behind");
  assert.deepEqual(await world.texts(".since b"), ["charge", "refund"]);
  await page.locator(".prose").getByRole("link", { name: "orders" }).press("Enter");
  await world.sees("article code", "src/orders");
  await page.goBack();
  await page.locator(".prose").getByRole("link", { name: "charge" }).press("Enter");
  await world.sees("aside", "place");
});
