// The eggs screen: its game, and its table's controls.

import assert from "node:assert/strict";
import { link, onPage, PHONE } from "./browser.js";

onPage("a double click drops one egg, and the game outlasts a reload", "", async (user) => {
  await user.fill({ drop: "5" });
  await user.shows("#game-text", "from 0 to 24");
  const held = user.proxy.hold("NextDrop");
  await user.button("Drop").dblclick();
  held.release();
  await user.shows("#game-text", /from (0 to 4|5 to 24)/);
  const game = await user.texts("#game-drops li, #game-text");
  assert.equal(game.length, 2);
  assert.deepEqual(await user.texts(".refusal"), []);
  assert.doesNotMatch(await user.page.evaluate(() => location.href), /hidden/);
  await user.page.reload();
  await user.shows("#game-text", game[0]);
  assert.deepEqual(await user.texts("#game-drops li, #game-text"), game);

  await user.fill({ floors: "30" });
  await user.shows("#game-text", "This game began with 3 eggs and 24 floors");
  await user.press("New game");
  await user.shows("#game-text", "from 0 to 30");
  await user.press("Undo");
  await user.shows("#game-drops", game[1]);
});

onPage("a drop that cannot be made is refused at its field, and not recorded", "", async (user) => {
  await user.fill({ drop: "25" });
  await user.press("Drop");
  assert.equal(await user.refusalAt("drop"), "“Drop from” is 25, but must be at most 24.");
  assert.deepEqual(await user.texts("#game-drops li"), []);
});

onPage(
  "a table can be stepped only until it is finished",
  "",
  async ({ page, shows, press, button }) => {
    const filled = page.locator("#table td:not(:empty)");
    await shows("#table-status", "Done");
    assert.equal(await button("Step").isVisible(), false);
    await page.fill("#table-speed", "0");
    await press("Play");
    await filled.first().waitFor();
    await press("Pause");
    await press("Step");
    await filled.nth(1).waitFor();
    assert.equal(await page.textContent("#table-play"), "Play");
    assert.ok((await filled.count()) < 75);
    await page.fill("#table-speed", "10");
    await press("Play");
    await shows("#table-status", "Done");
    assert.equal(await filled.count(), 75);
  },
);

onPage(
  "the cell that is being filled stays in view",
  link("eggs", { eggs: "1", floors: "150" }),
  async ({ page, shows, press, sees }) => {
    await shows("#table-status", "Done");
    await page.fill("#table-speed", "5");
    await press("Play");
    await page.locator("#table td:not(:empty)").nth(40).waitFor();
    await press("Pause");
    await sees("#table td:empty");
  },
  PHONE,
);

onPage("only the corner of a huge table is streamed", "", async ({ fill, shows, proxy }) => {
  await shows("#table-status", "Done");
  await fill({ floors: "" });
  await fill({ eggs: "900", floors: "2000000" });
  await shows(
    "#table-status",
    "Done. Pick a cell to see why. Only the corner up to 12 eggs and 150 floors",
  );
  assert.match(
    proxy.calls.findLast((call) => call.includes("StreamTable")),
    /"eggs":12,"floors":150,/,
  );
});

onPage(
  "the table's row labels stay in view",
  link("eggs", { floors: "100" }),
  async ({ page, shows }) => {
    await shows("#table-status", "Done");
    await page.locator("#table").evaluate((table) => table.scrollTo(0, 0));
    const label = page.locator("#table tbody th").first();
    const before = await label.boundingBox();
    await page.locator("#table").evaluate((table) => table.scrollTo(900, 0));
    assert.ok((await page.locator("#table td").first().boundingBox()).x < 0);
    assert.equal(Math.round((await label.boundingBox()).x), Math.round(before.x));
  },
  PHONE,
);

onPage("ordinary use makes no call that is refused", "", async ({ fill, shows, proxy }) => {
  for (const [eggs, floors] of [
    ["3", "24"],
    ["2", "0"],
    ["1", "9223372036854775807"],
    ["5000", "40000"],
  ]) {
    await fill({ eggs: "", floors: "" });
    await fill({ eggs, floors });
    await shows("#work", "Formula");
    await shows("#table-status", /Done|corner/);
  }
  assert.deepEqual(proxy.refused, []);
});
