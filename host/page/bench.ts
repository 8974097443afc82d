// For the `page` benchmark: times the views at the given address, and prints the figures as JSON.

import { launch } from "./test/world";

const ROUNDS = 5;
const FRAMES = 600;
const VIEWS = { timeline: [".line", "diff"], lens: [".node", "get_lens"], map: [".node", "get_map"] } as const;

const median = (figures: number[]): number => figures.sort((a, b) => a - b)[figures.length >> 1] ?? 0;
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const figures: Record<string, number> = {};

for (const [view, [drawn, request]] of Object.entries(VIEWS)) {
  const rounds: [number, number][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto("about:blank");
    await page.goto(`${process.argv[2]}#view=${view}`, { waitUntil: "commit" });
    const times = await page.waitForFunction(
      async ([drawn, request]) => {
        while (!document.querySelector(drawn)) await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        const first = performance.getEntriesByName(`${location.origin}/api/${request}`)[0] as PerformanceResourceTiming;
        return [first.responseEnd, performance.now() - first.responseEnd] as [number, number];
      },
      [drawn, request] as const,
    );
    rounds.push(await times.jsonValue());
  }
  figures[`${view} data`] = median(rounds.map(([data]) => data));
  figures[`${view} drawing`] = median(rounds.map(([, drawing]) => drawing));
}

await page.goto(`${process.argv[2]}#view=timeline`);
await page.locator(".entry").first().waitFor();
/** The 99th percentile of the time between frames, while the list moves by this share of its length. */
const slowFrame = (share: number): Promise<number> =>
  page.locator(".entries").evaluate(
    async (list, { share, frames }) => {
      const gaps: number[] = [];
      for (let last = await new Promise<number>(requestAnimationFrame); gaps.length < frames; ) {
        list.scrollTop -= (list.scrollHeight * share) / frames;
        const now = await new Promise<number>(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps.sort((a, b) => b - a)[frames / 100] ?? 0;
    },
    { share, frames: FRAMES },
  );
await page.waitForFunction(() => {
  const list = document.querySelector(".entries");
  list?.scrollTo(0, list.scrollHeight);
  return !list?.querySelector(".loading");
});
figures["still frame"] = await slowFrame(0);
figures["scrolling frame"] = await slowFrame(1);
console.log(JSON.stringify(figures));
await browser.close();
