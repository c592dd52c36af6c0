// What the first released page stored and linked to still opens. data/released.json was made by using
// that page (commit c2e9c01), and `shows` is what it displayed. It must never be edited.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { onPage } from "./browser.js";

const released = JSON.parse(await readFile(new URL("data/released.json", import.meta.url)));

const WAYS = {
  link: ({ page, proxy }, { link }) => page.goto(proxy.url + link),
  async "saved state"({ page, proxy }, { screen, stored }) {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [screen, stored]);
    await page.goto("about:blank");
    await page.goto(`${proxy.url}#${screen}`);
  },
};

for (const [way, open] of Object.entries(WAYS)) {
  for (const name of ["building", "board with house rules", "board from a file", "search"]) {
    onPage(`the ${way} of a released ${name} opens whole`, "", async (user) => {
      await open(user, released[name]);
      for (const [selector, texts] of Object.entries(released[name].shows))
        for (const text of texts) await user.shows(selector, text);
      for (const [key, value] of Object.entries(JSON.parse(released[name].stored)))
        if (typeof value === "string") assert.equal(await user.field(key).inputValue(), value);
    });
  }

  onPage(`the ${way} of a board with an invalid jump opens, to be mended`, "", async (user) => {
    await open(user, released["board with an invalid jump"]);
    assert.match(await user.refusalAt("squares"), /no room for the ladder 50 to 150/);
    await user.press("Remove 1 jump");
    await user.shows("#length", "26.33 rounds");
  });

  onPage(`the example's outcomes in a released ${way} count only if claimed`, "", async (user) => {
    await open(user, released["search on top of the example"]);
    await user.shows("#search-history", "280 failed, not counted");
    await user.shows("#search-range", "After 1 test,");
    await user.press("They are mine");
    await user.shows("#search-range", "After 3 tests,");
    await user.press("Undo");
    await user.press("Remove them");
    assert.deepEqual(await user.texts("#search-history li"), ["1200 passed×"]);
    for (const name of ["precision", "noise"])
      assert.equal(await user.field(name).inputValue(), "");
  });
}

onPage(
  "the example that the released page stored on sight is no one's search",
  "",
  async (user) => {
    await WAYS["saved state"](user, released["untouched example"]);
    await user.shows("#search-next", "Give the range");
  },
);

onPage("released state goes on as one saved item", "", async (user) => {
  await WAYS["saved state"](user, released["board from a file"]);
  await user.fill({ title: "Mine" });
  await user.page.reload();
  await user.shows("#length", "8.56 rounds");
  assert.deepEqual(
    (await user.texts("#saved option")).map((text) => text.slice(0, 4)),
    ["Mine"],
  );
});
