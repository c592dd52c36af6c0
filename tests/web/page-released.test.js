// What released pages stored and linked to still opens. data/released.json was made by using the page of
// commit c2e9c01, and released-2.json that of 8683536. `shows` is what each displayed. Neither may be edited.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { onPage } from "./browser.js";

const fixtures = async (name) =>
  JSON.parse(await readFile(new URL(`data/${name}`, import.meta.url)));
const released = await fixtures("released.json");
const second = await fixtures("released-2.json");

/** The heading of each search of the second release, and the noise that it goes on with. */
const SEARCHES = {
  "search under way": [
    second["search under way"].shows["#search-next"][0].replace("Test", "Probe"),
    "none",
  ],
  "finished list": [/^Found: 128$/, "none"],
  "finished limit": [/^Found: 500$/, "none"],
  "finished noisy search": ["Found: 4, but not checked", "flaky"],
  "finished shift": ["Found: a shift at 6, but not checked", ""],
  "search with the example claimed": [/^Probe|^Inconclusive/, "gradual"],
};
const outcomesOf = async (user) =>
  (await user.texts("#search-history li")).map((text) => text.replace("×", ""));

const WAYS = {
  link: ({ page, proxy }, { link }) => page.goto(proxy.url + link),
  async "saved state"({ page, proxy }, { screen, key = screen, stored }) {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [key, stored]);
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
        if (typeof value === "string" && key !== "noise")
          assert.equal(await user.field(key).inputValue(), value);
    });
  }

  onPage(`the ${way} of a board with an invalid jump opens, to be mended`, "", async (user) => {
    await open(user, released["board with an invalid jump"]);
    assert.match(await user.refusalAt("squares"), /no room for the ladder 50 to 150/);
    await user.press("Remove 1 jump");
    await user.shows("#length", "26.33 rounds");
  });

  for (const [fixture, own] of [
    [released["search on top of the example"], 1],
    [second["search with the example unclaimed"], 2],
  ]) {
    onPage(
      `the ${way} of a search on top of the example keeps its own ${own}`,
      "",
      async (user) => {
        await open(user, fixture);
        await user.shows("#search-range", `After ${own} probe`);
        assert.equal((await outcomesOf(user))[0], "1200 passed");
      },
    );
  }

  for (const name of ["game", "board"]) {
    onPage(`the ${way} of the second release's ${name} opens whole`, "", async (user) => {
      await open(user, second[name]);
      for (const [selector, texts] of Object.entries(second[name].shows))
        for (const text of texts) await user.shows(selector, text);
    });
  }

  for (const [name, [heading, noise]] of Object.entries(SEARCHES)) {
    onPage(`the ${way} of the second release's ${name} goes on as it began`, "", async (user) => {
      await open(user, second[name]);
      await user.shows("#search-next", heading);
      assert.deepEqual(await outcomesOf(user), second[name].shows["#search-history li"]);
      assert.equal(await user.field("noise").inputValue(), noise);
    });
  }
}

onPage("the undo that was stored with a released search still works", "", async (user) => {
  await WAYS["saved state"](user, second["finished noisy search"]);
  const { past } = JSON.parse(second["finished noisy search"].stored);
  for (let left = past.length; left > past.findIndex((edit) => "noise" in edit); left--)
    await user.press("Undo");
  await user.shows("#search-range", "It takes at most 3 more probes");
  assert.equal(await user.field("noise").inputValue(), "none");
});

onPage("an answer that was not checked gets its check under new settings", "", async (user) => {
  await WAYS.link(user, second["finished noisy search"]);
  await user.fill({ confidence: "99.9%" });
  await user.shows("#search-next", /^Probe/);
});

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
