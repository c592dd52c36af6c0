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

onPage("Play, Stop and Replay stay in step", "", async ({ page, shows, press, button }) => {
  const controls = async () => [
    await page.textContent("#table-play"),
    await button("Stop").isEnabled(),
  ];
  await shows("#table-status", "Done");
  assert.deepEqual(await controls(), ["Play", false]);
  await page.fill("#table-speed", "0");
  for (const [pressed, expected] of [
    ["Play", ["Pause", true]],
    ["Pause", ["Play", true]],
    ["Replay", ["Pause", true]],
    ["Stop", ["Play", false]],
    ["Step", ["Play", true]],
    ["Play", ["Pause", true]],
  ]) {
    await press(pressed);
    assert.deepEqual(await controls(), expected, `after ${pressed}`);
  }
  await page.fill("#table-speed", "10");
  await shows("#table-status", "Done");
  assert.deepEqual(await controls(), ["Play", false]);
});

onPage(
  "the table's row labels stay in view",
  link("eggs", { floors: "100" }),
  async ({ page, shows }) => {
    await shows("#table-status", "Done");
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
