import assert from "node:assert/strict";
import { pageTest, SHOP, TAX } from "./world";

pageTest("the map lights a range, opens areas and symbols, and lists the rules", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.save("Charge tax", TAX);
  await world.open("map");
  await world.sees(".node.added", "tax");
  assert.deepEqual((await world.texts(".node.modified b")).sort(), ["billing", "jobs"]);
  assert.equal(await page.locator(".link.added").count(), 1);

  await page.locator(".node", { hasText: "billing" }).click();
  await world.sees(".some", /Is used by.*orders/);
  assert.deepEqual(await world.texts(".node.dim b"), ["jobs"]);

  await page.keyboard.press("/");
  await page.keyboard.type("ratee\n");
  await page.locator(".some", { hasText: "Near" }).getByRole("link").first().click();
  await world.sees(".use", "return 100 + rate()");
  assert.deepEqual((await world.texts(".node.reached b")).sort(), ["billing", "orders"]);

  await page.keyboard.press("Escape");
  await page.locator(".node.reached").first().waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Rules" }).click();
  await world.sees(".checked", "names 1 link");
  await world.sees(".note", "not read as a rule: be nice");
  await world.sees(".note", "src/job is neither a path nor a package");
});

pageTest("no view overflows half a laptop's width, and the theme follows the system", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.save("Charge tax", TAX);
  await page.setViewportSize({ width: 640, height: 720 });
  await world.open("timeline");
  for (const [key, drawn] of [
    ["1", ".timeline .line"],
    ["2", ".card"],
    ["3", ".area"],
  ] as const) {
    await page.keyboard.press(key);
    await world.sees(drawn, /./);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 640);
  }
  const ground = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await ground();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await ground(), light);
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  assert.equal(await ground(), light);
});
