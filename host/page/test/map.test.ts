import assert from "node:assert/strict";
import { narrowAndDark, pageTest, SHOP, TAX } from "./world";

pageTest("the map lights a range, opens folders and symbols, and lists the rules", async (world, page) => {
  world.track(SHOP);
  world.save("Charge tax", TAX);
  await world.open("map");
  await world.sees(".node.added", "tax");
  assert.deepEqual((await world.texts(".node.modified b")).sort(), ["billing/", "jobs/"]);
  await page.locator(".link.added").waitFor({ state: "attached" });

  await page.locator(".node", { hasText: "billing" }).click();
  await world.sees(".some", /Imported by.*orders/);
  assert.deepEqual(await world.texts(".node.dim b"), ["jobs/"]);
  await page.keyboard.press("+");
  await world.sees(".node", "charge.ts");
  await page.reload();
  await world.sees(".node", "charge.ts");
  await world.press("Close src/billing");
  await page.locator(".node", { hasText: "charge.ts" }).waitFor({ state: "detached" });

  await page.keyboard.press("/");
  await page.keyboard.type("ratee\n");
  await page.locator(".some", { hasText: "Near" }).getByRole("link").first().click();
  await world.sees(".node.incoming", "billing");
  await page.locator(".use", { hasText: "return 100 + rate()" }).click();
  await world.sees("dialog .line.target", "return 100 + rate()");
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  await page.keyboard.press("Escape");
  await page.locator(".node.incoming").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Rules" }).click();
  await world.sees(".checked", "names 2 links: 1 import and 1 use");
  await world.sees(".note", "not read as a rule: be nice");
  await world.sees(".note", "src/job is neither a path nor a package");
});

pageTest("a search finds any part of a name as one types, and leads to its result", async (world, page) => {
  await narrowAndDark(page);
  world.track({
    "src/context.ts": "export class Context {\n  json() {}\n}\nexport function doTeardown() {}\n",
    "src/main.ts": "import { doTeardown } from './context';\ndoTeardown();\nexport function run() {}\n",
    "src/stop.ts": "import { doTeardown } from './context';\nexport function stop() {\n  doTeardown();\n}\n",
    "src/utils/jwt/sign.ts": "export function signJwt() {}\n",
    "src/jsx/utils.ts": "export function escape() {}\n",
  });
  await world.open("map");
  await world.sees(".node", "context.ts");
  await page.keyboard.press("/");
  for (const [typed, names] of [
    ["jwt", ["jwt", "signJwt", "sign.ts"]],
    ["c.json", ["Context.json"]],
    ["teardown", ["doTeardown"]],
  ] as const) {
    await page.locator(".search input").fill(typed);
    for (const name of names) await world.sees("[role=option] b", name);
  }
  await page.keyboard.press("Enter");
  await world.sees(".panel:focus h1", "doTeardown");
  assert.equal((await world.texts(".hops dd"))[0], "2");
  await world.sees("h3", "Dependents 2");

  await page.keyboard.press("Escape");
  await page.locator(".some", { hasText: "Areas" }).getByRole("link", { name: /^src / }).click();
  await world.sees(".panel", "The area src3 files");
});

pageTest("a large project starts from about a dozen boxes, and no line crosses one", async (world, page) => {
  const uses = (at: number) => [2, 3, 5].map((by) => `import { f${at % by} } from "../part${at % by}/a";\n`).join("");
  const file = (at: number) => [`src/part${at}/a.ts`, `${at > 4 ? uses(at) : ""}export function f${at}() {}\n`];
  world.track(Object.fromEntries(Array.from({ length: 48 }, (_, at) => file(at))));
  await world.open("map");
  await world.sees(".node.rest", "36 more");
  assert.equal(await page.locator(".spot:not(.open)").count(), 13);
  await world.press(/^Open 36 more/);
  await world.sees(".node.rest", "17 more");
  const faults = await page.evaluate(() => {
    const boxes = [...document.querySelectorAll<HTMLElement>(".spot:not(.open)")];
    const lines = [...document.querySelectorAll<SVGPathElement>(".link path")];
    const points = lines.flatMap((line) =>
      Array.from({ length: 99 }, (_, at) => line.getPointAtLength((line.getTotalLength() * at) / 99)),
    );
    const crossed = boxes.filter(({ offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height }) =>
      points.some(({ x, y }) => x > left + 1 && x < left + width - 1 && y > top + 1 && y < top + height - 1),
    );
    const cut = [...document.querySelectorAll(".node b")].filter((name) => name.scrollWidth > name.clientWidth);
    return { hasLines: lines.length > 8, crossed: crossed.length, cut: cut.length };
  });
  assert.deepEqual(faults, { hasLines: true, crossed: 0, cut: 0 });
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
    ["3", ".box"],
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

pageTest("a project of the ShadowGit app has a map of its areas, and asks the engine nothing", async (world, page) => {
  world.track(SHOP);
  const asked = new Set<string>();
  page.on("request", (request) => asked.add(request.url().match(/\/api\/(\w+)/)?.[1] ?? "projects"));
  await page.route("**/api/projects", (route) =>
    route.fulfill({ json: [{ name: "shop", path: world.project, owner: "shadowgit" }] }),
  );
  await world.open("map");
  await page.locator(".node", { hasText: "billing" }).click();
  await world.sees(".some", /Imported by.*orders/);
  await world.sees(".some", "charge.ts");
  assert.deepEqual([...asked].sort(), ["get_map", "projects"]);
});
