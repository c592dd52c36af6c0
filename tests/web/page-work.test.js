// What every screen does to keep work, and to show only what is current.

import assert from "node:assert/strict";
import { isFirefox, link, onPage, PHONE } from "./browser.js";

for (const { screen, name, mine, theirs, later, output, job } of [
  {
    screen: "eggs",
    name: "floors",
    mine: "77",
    theirs: "88",
    later: "99",
    output: "#eggs-answer",
    job: "MinDrops",
  },
  {
    screen: "board",
    name: "players",
    mine: "3",
    theirs: "4",
    later: "5",
    output: "#length",
    job: "AnalyzeMatch",
  },
  {
    screen: "search",
    name: "from",
    mine: "7",
    theirs: "8",
    later: "9",
    output: "#search-range",
    job: "Search",
  },
]) {
  const shared = link(screen, { [name]: theirs });
  const holds = ({ page }, value) =>
    page.waitForFunction(
      ([selector, value]) => document.querySelector(selector).value === value,
      [`#${screen}-screen [name=${name}]`, value],
    );
  const emptied = ({ page }) => page.locator(`${output}:empty`).waitFor({ state: "attached" });
  const withMine = (title, body) =>
    onPage(`${screen}: ${title}`, `#${screen}`, async (user) => {
      await user.fill({ [name]: mine });
      await user.shows(output, /\d/);
      await body(user);
    });

  withMine("a link opens beside what is saved", async (user) => {
    const before = await user.stored();
    const tab = await user.newTab(shared);
    await holds(tab, theirs);
    assert.deepEqual(await tab.stored(), before);
    await tab.fill({ [name]: later });
    assert.equal((await tab.texts("#saved option")).length, 2);
    await tab.page.getByRole("button", { name: "Back to your" }).click();
    await holds(tab, mine);
  });

  withMine("an old bookmark changes nothing", async (user) => {
    const bookmark = await user.page.evaluate(() => location.hash);
    await user.fill({ [name]: later });
    await holds(await user.newTab(bookmark), mine);
    await holds(await user.newTab(`#${screen}`), later);
  });

  withMine("Back shows the work as it is now", async (user) => {
    const other = screen === "eggs" ? "board" : "eggs";
    await user.page.click(`nav [href="#${other}"]`);
    await user.page.click(`nav [href="#${screen}"]`);
    await user.fill({ [name]: later });
    const before = await user.stored();
    for (const shown of [other, screen]) {
      await user.page.evaluate(() => history.back());
      await user.page.locator(`#${shown}-screen`).waitFor();
    }
    await holds(user, later);
    assert.deepEqual(await user.stored(), before);
  });

  withMine("two tabs never write over each other", async (user) => {
    const tab = await user.newTab(`#${screen}`);
    await tab.fill({ [name]: theirs });
    const [[key, text]] = await tab.stored();
    await user.page.bringToFront();
    await user.page.waitForFunction(([key, text]) => localStorage[key] === text, [key, text]);
    await user.fill({ [name]: later });
    await user.shows("#notice", "saved beside it");
    const values = (await user.stored()).map(([, text]) => JSON.parse(text).state[name]);
    assert.deepEqual(values.sort(), [theirs, later]);
  });

  withMine("a damaged link says so, and changes nothing", async (user) => {
    const before = await user.stored();
    const damaged = [
      ...[1, 3, 9].map((cut) => shared.slice(0, -cut)),
      `#${screen.slice(0, 3)}`,
      `#${screen}?null`,
      link(screen, { [name]: [] }),
      link(screen, { version: 99, [name]: theirs }),
    ];
    for (const hash of damaged) {
      await user.page.goto("about:blank");
      await user.page.goto(user.proxy.url + hash);
      await user.shows("#notice", "damaged or cut short");
      assert.deepEqual(await user.stored(), before);
    }
    await holds(user, mine);
  });

  withMine(
    "Undo takes back a whole entry, keeps the focus, and outlasts a reload",
    async (user) => {
      await user.field(name).blur();
      await user.field(name).selectText();
      await user.field(name).pressSequentially("12");
      await user.page.reload();
      await user.button("Undo").press("Enter");
      await holds(user, mine);
      assert.equal(await user.page.evaluate(() => document.activeElement.textContent), "Undo");
      await user.shows(`#${screen}-undone`, /^That changed “\w+”\.$/);
      await user.press("Redo");
      await holds(user, "12");
    },
  );

  withMine("New keeps the old work, and each Delete can be taken back", async (user) => {
    await user.press("New");
    await user.fill({ [name]: later });
    await user.press("Delete");
    await holds(user, mine);
    await user.press("Delete");
    assert.deepEqual(await user.stored(), []);
    for (const value of [later, mine]) {
      await user.button("Bring it back").first().click();
      await holds(user, value);
    }
    assert.equal((await user.stored()).length, 2);
  });

  withMine("what New began is still there after another screen, or a reload", async (user) => {
    await user.press("New");
    const blank = await user.field(name).inputValue();
    assert.notEqual(blank, mine);
    for (const shown of [screen === "eggs" ? "board" : "eggs", screen]) {
      await user.page.click(`nav [href="#${shown}"]`);
      await user.page.locator(`#${shown}-screen`).waitFor();
    }
    await holds(user, blank);
    await user.page.reload();
    await user.shows("#saved", "Saved once you edit it");
    await holds(user, blank);
  });

  onPage(
    `${screen}: a first visit on a phone shows the tabs, and at most eight controls`,
    `#${screen}`,
    async ({ page, shows }) => {
      await shows(screen === "search" ? "#search-next" : output, /\w/);
      assert.equal(await page.evaluate(() => scrollY), 0);
      const controls = await page.locator(":is(input, select, textarea, button):visible").count();
      assert.ok(controls >= 3 && controls <= 8, `${controls} controls`);
    },
    PHONE,
  );

  withMine(
    "old figures are marked while it waits, and a hung call can be retried",
    async (user) => {
      const held = user.proxy.hold(job);
      await user.fill({ [name]: later });
      await held.arrived;
      assert.equal(await user.page.getAttribute(output, "aria-busy"), "true");
      await user.shows("#offline", "not answered yet");
      held.letNewCallsPass();
      await user.press("Retry");
      await user.shows(output, /\d/);
      await user.page.locator("#offline").waitFor({ state: "hidden" });
    },
  );

  withMine("a server that has stopped leaves no old figures, and can be retried", async (user) => {
    user.proxy.isDown = true;
    await user.fill({ [name]: later });
    await user.shows("#offline", "gone away");
    await emptied(user);
    await user.sees("nav");
    user.proxy.isDown = false;
    await user.press("Retry");
    await user.shows(output, /\d/);
    await user.page.locator("#offline").waitFor({ state: "hidden" });
  });

  withMine("a refusal leaves no old figures", async (user) => {
    await user.fill({ [name]: screen === "search" ? "seven" : "2.5" });
    assert.match(await user.refusalAt(name), /^“[A-Z]\w+” /);
    await emptied(user);
  });
}

onPage("a full storage is reported, and the link still holds the work", "#board", async (user) => {
  await user.page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        for (;;) localStorage.setItem(`other ${localStorage.length}`, "x".repeat(size));
      } catch {
        // On to a smaller size.
      }
    }
  });
  await user.fill({ title: "Kept" });
  await user.shows("#notice", "storage is full");
  await user.page.reload();
  assert.equal(await user.field("title").inputValue(), "Kept");
});

onPage(
  "copying says that it worked",
  link("eggs", { floors: "30" }),
  async ({ page, shows, press }) => {
    await press("Copy link");
    await shows("#shelf", "Copied.");
    await page.click("#call summary");
    await press("Copy curl");
    await shows("#call", "Copied.");
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^curl .*MinDrops'$/);
  },
  isFirefox ? {} : { permissions: ["clipboard-read", "clipboard-write"] },
);

onPage("with no call to copy, nothing is said to be copied", "#search", async (user) => {
  await user.page.click("#call summary");
  await user.press("Copy curl");
  await user.shows("#call", "nothing to copy");
});
