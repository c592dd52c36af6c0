// Each screen's main jobs. SCREENSHOTS names a folder to save pictures in.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import { isFirefox, link, onPage } from "./browser.js";
import { serve } from "./server.js";

onPage("the table explains a cell picked by keyboard", "", async ({ page, shows }) => {
  await shows("#eggs-answer", "5 drops at worst");
  await shows("#table-status", "Done");
  await shows("#why-text", "2 eggs and 10 floors take 4 drops");
  await page.locator("#table").press("ArrowRight");
  await shows("#why-text", "2 eggs and 11 floors take 5 drops");
  await shows("#tree", "Drop from 11");
  await shows("#work", "too slow");
});

onPage(
  "a game is scored against the best plan",
  `#eggs?${encodeURIComponent('{"eggs":"1","floors":"1"}')}`,
  async ({ page, shows, press }) => {
    await shows("#game-text", "from 0 to 1");
    await page.getByLabel("Drop from").fill("1");
    await press("Drop");
    await shows("#game-text", "in 1 drop. The best plan takes 1 here");
  },
);

onPage("a late answer never overwrites a newer one", "", async ({ fill, shows, proxy }) => {
  const held = proxy.hold('"100"');
  await fill({ floors: "100" });
  await held.arrived;
  await fill({ floors: "1" });
  await shows("#eggs-answer", "1 drop at worst");
  held.release();
  await shows("#table-status", "Done");
  await shows("#eggs-answer", "1 drop at worst");
});

onPage(
  "the figures follow edits, drags and undo, and a link restores them",
  "#board",
  async ({ page, shows, press, fill }) => {
    const drag = (from, to) =>
      page.locator(from).dragTo(page.locator(`rect[data-square="${to}"]`), { force: true });
    await shows("#length", "26.33 rounds");
    await shows("#effects tbody tr:first-child", "Ladder 80 to 100");
    await drag('rect[data-square="2"]', 97);
    await shows("#effects", "Ladder 2 to 97");
    await press("Undo");
    await shows("#length", "26.33 rounds");
    await drag('[data-seat="1"]', 67);
    assert.equal(await page.getByLabel("Pieces on").inputValue(), "0, 67");
    await fill({ pieces: "42, 67" });
    await shows("#figures", "71.2%");
    const link = page.url();
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(link);
    await shows("#length", "13.97 rounds");
    await press("Watch the shortest game");
    await shows("#shortest", /takes \d throws/);
    await shows("#board-status", "from square 42");
    await page.getByLabel("Pieces on").fill("");
    await press("Watch the shortest game");
    await shows("#shortest", "takes 7 throws");
    await page.getByLabel("Enter on").fill("9");
    await shows("label:has([name=enterOn])", "dice can show");
  },
);

onPage(
  "a board is pasted, designed, saved and printed, and text stays text",
  "#board",
  async ({ page, shows, press, saved, runCopied, fill }) => {
    await shows("#length", "26.33 rounds");
    await fill({ content: `{"name": "<img src=x>'$(id)", "squares": 60, "ladders": {"3": 22}}` });
    await press("Read");
    await shows("#effects", "Ladder 3 to 22");
    await press("Design");
    await shows("#board-status", "meets the brief");
    await shows("#length", /(19\.9|20\.[01])\d rounds/);
    const file = await saved("Save");
    assert.equal(JSON.parse(await readFile(file)).name, "<img src=x>'$(id)");
    assert.match(execSync(`eggladder match ${file}`).toString(), /8 ladders, 8 snakes/);
    await page.evaluate(() => (window.print = () => {}));
    await press("Print");
    await page.waitForFunction(() => document.querySelector("#printout img")?.naturalWidth > 0);
    for (const tool of ["curl", "grpcurl"]) {
      assert.ok((await runCopied(tool)).expectedRounds > 19);
    }
  },
);

onPage(
  "a search narrows, is undone and survives a reload",
  "#search",
  async ({ page, shows, press, fill }) => {
    await fill({ from: "0.1", to: "0.7", step: "0.1", noise: "none" });
    for (const [value, outcome] of [
      ["0.4", "Passed"],
      ["0.6", "Passed"],
      ["0.7", "Undo"],
      ["0.6", "Failed"],
    ]) {
      await shows("#search-next", `Probe ${value} next`);
      await press(outcome);
    }
    await page.reload();
    await shows("#search-next", "Probe 0.5 next");
    await press("Passed");
    await shows("#search-range", "the highest value that passes is 0.5,");
  },
);

onPage("a server that has gone away is said to have", "", async ({ page, fill, shows, proxy }) => {
  const doomed = await serve();
  proxy.target = doomed.url;
  await page.reload();
  await shows("#table-status", "Done");
  doomed.stop();
  await fill({ floors: "30" });
  await shows("#offline", "gone away");
});

const LATENCIES = {
  from: "100",
  to: "5000",
  step: "100",
  result: "atMost",
  limit: "250ms",
  probes: [
    { value: "1000", outcome: "measured", measurements: ["80ms"] },
    { value: "4000", outcome: "measured", measurements: ["1.2s"] },
  ],
};

for (const [screen, hash, ready, text] of [
  ["eggs", "#eggs", "#table-status", "Done"],
  ["board", "#board", "#length", "rounds"],
  ["search", link("search", LATENCIES), "#search-next", "Probe"],
]) {
  for (const [width, colorScheme] of [
    [1280, "light"],
    [375, isFirefox ? "light" : "dark"], // BiDi cannot set Firefox's colour scheme.
  ]) {
    onPage(
      `${screen} is accessible and fits ${width} pixels in ${colorScheme}`,
      hash,
      async ({ page, shows }) => {
        await shows(ready, text);
        // In Firefox, Playwright takes a picture with an inline style, which the page forbids.
        if (process.env.SCREENSHOTS && !isFirefox) {
          const path = `${process.env.SCREENSHOTS}/${screen}-${width}.png`;
          await page.screenshot({ path, fullPage: true });
        }
        for (const fold of await page
          .locator(".card:not([open]) > summary:visible")
          .elementHandles())
          await fold.click();
        if (screen === "board") await shows("#effects", "+");
        const { violations } = await new AxeBuilder({ page }).analyze();
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          [],
        );
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      },
      { viewport: { width, height: 900 }, colorScheme },
    );
  }
}
