// `shadowlens lens` as GitHub reads it: its flavour of Markdown, and the diagram with Mermaid's own parser.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { pageTest, SHOP, TAX } from "./world";

declare const mermaid: { parse(text: string): Promise<{ diagramType: string }> };

const TRICK = "<b>\"']]--> [a](b) *x* _y_ ~z~ | www.a.org a@b.org direction LR %% end";
const OURS = ["blockquote", "code", "h2", "h3", "li", "p", "pre", "sub", "ul"];

pageTest("a description makes only its own markup, and its diagram parses", async (world, page) => {
  world.write(SHOP);
  world.run("track");
  world.save(TRICK, {
    ...TAX,
    "src/tax/end.ts": `import { rate } from './rate';\nexport const end = () => rate(); // @ts-ignore ${TRICK}\n`,
    "src/tax/rate.test.ts": `it.skip(${JSON.stringify(TRICK)}, () => {});\n`,
    "package.json": JSON.stringify({ dependencies: { "@a/b_": TRICK } }),
  });
  const unworded = world.run("lens", "--diagram", "always");
  const { range, lens } = world.call("get_lens");
  const steps = [{ id: "c1", title: TRICK, body: `1. ${TRICK}`, why: { quote: TRICK, source: "commit" } }];
  const flows = lens.flows.map(({ id }: { id: string }, at: number) => ({
    id,
    label: TRICK.slice(at * 16).slice(0, 32),
  }));
  world.call("write_lens_words", { ...range, summary: `> ${TRICK}`, steps, flows });

  for (const markdown of [unworded, world.run("lens", "--diagram", "always")]) {
    await page.setContent(
      micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] }),
    );
    const tags = await page.locator("body *").evaluateAll((all) => all.map((element) => element.localName));
    const foreign = tags.filter((tag) => !OURS.includes(tag));
    assert.deepEqual(foreign, [], markdown);
    assert.deepEqual((await world.texts("h2")).slice(0, 2), ["Summary", "Attention"]);
    assert.ok((await page.locator("body").innerText()).includes(TRICK), markdown);

    const diagram = await page.locator("code.language-mermaid").innerText();
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve("@mermaid-js/tiny") });
    const parse = (text: string) => page.evaluate((source) => mermaid.parse(source), text);
    assert.match((await parse(diagram)).diagramType, /^flowchart/);
    await assert.rejects(parse(diagram.replace('["', '[""')));
  }
});
