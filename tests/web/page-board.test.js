// The board screen: its edits, its files, its figures and its words.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { amount, difference, percent } from "../../web/digits.js";
import { fileOf, isFirefox, link, onPage, PHONE } from "./browser.js";

const PRESET_JUMPS = 19;
const jumpsOf = (user) => user.texts("#effects tbody td:first-child");
const square = ({ page }, number) => page.locator(`rect[data-square="${number}"]`);

/** Runs a test once the preset's figures are there. */
const onBoard = (name, body, options) =>
  onPage(
    name,
    "#board",
    async (user) => {
      await user.shows("#effects", "+");
      await body(user);
    },
    options,
  );

onBoard("a double click removes one jump, and the other rows stay in order", async (user) => {
  const [first, ...others] = await jumpsOf(user);
  const held = user.proxy.hold("AnalyzeMatch");
  await user.button(`Remove ${first}`).dblclick();
  await held.arrived;
  assert.deepEqual(await jumpsOf(user), others);
  assert.equal(await user.page.evaluate(() => document.activeElement.textContent), "Remove");
});

onBoard("an invalid jump is refused at its field, and not stored", async (user) => {
  for (const [source, target, name, words] of [
    ["50", "150", "target", "“To” is 150, but must be at most 100."],
    ["50", "", "target", "“To” is empty, but is needed."],
    ["50", "50", "target", "“To” is 50, but must differ from “Jump from”."],
    ["100", "3", "source", "“Jump from” is 100, but must be at most 99."],
    ["2.5", "3", "source", "“Jump from” is 2.5, but must be a whole number, in digits alone."],
  ]) {
    await user.fill({ source, target });
    await user.press("Add");
    assert.equal(await user.refusalAt(name), words);
  }
  assert.equal((await jumpsOf(user)).length, PRESET_JUMPS);
  assert.deepEqual(await user.stored(), []);
});

onBoard("every refusal is beside its field, in the label's words", async (user) => {
  for (const [name, value, label] of [
    ["players", "2.5", "Players"],
    ["players", "17", "Players"],
    ["squares", "60", "Squares"],
    ["squares", "20000", "Squares"],
    ["start", "101", "Start on"],
    ["count", "5000", "Dice"],
    ["sides", "99999", "Dice"],
    ["faces", "1, x", "Or faces"],
    ["rollAgainOn", "9", "Again on"],
    ["thirdRepeat", "THIRD_REPEAT_VOID", "Third repeat"],
    ["enterOn", "9", "Enter on"],
    ["missTurnSquares", "14, 400", "Miss a turn on"],
    ["pieces", "5, 400", "Pieces on"],
    ["pieces", "1, 2, 3", "Pieces on"],
  ]) {
    const before = await user.field(name).inputValue();
    await user.fill({ [name]: value });
    await user.shows(".refusal", label);
    const words = await user.refusalAt(name);
    assert.doesNotMatch(words, /[a-z][._[]\w|--|Error|[a-z][A-Z]/);
    await user.fill({ [name]: before });
  }
  await user.fill({ ladders: "90" });
  await user.press("Design");
  assert.match(await user.refusalAt("ladders"), /“Ladders”/);
});

onBoard("the start square can be edited", async (user) => {
  await user.fill({ start: "99" });
  await user.shows("#length", "3.27 rounds");
});

onBoard("a board that could not be read again is not saved", async (user) => {
  await user.fill({ enterOn: "9" });
  await user.press("Save");
  await user.refusalAt("enterOn");
  await user.fill({ enterOn: "6" });
  assert.match(await readFile(await user.saved("Save"), "utf8"), /"enterOn": \[\s*6\s*\]/);
});

onBoard("a saved board opens with its rules and pieces, also when chosen twice", async (user) => {
  const settings = {
    title: "Ours",
    players: "3",
    pieces: "42, 67, 0",
    rollAgainOn: "6",
    enterOn: "1",
  };
  await user.fill(settings);
  const file = await user.saved("Save");
  assert.match(execFileSync("eggladder", ["match", file]).toString(), /3 players/);
  for (const change of [
    { players: "2", pieces: "" },
    { enterOn: "", squares: "120" },
  ]) {
    await user.fill(change);
    await user.page.setInputFiles("#board-file", file);
    await user.shows("#board-status", "19 jumps on 100 squares");
    for (const [name, value] of Object.entries(settings))
      assert.equal(await user.field(name).inputValue(), value);
  }
});

onBoard("a file with no size or rules takes those on screen", async (user) => {
  await user.fill({
    squares: "144",
    rollAgainOn: "6",
    capture: true,
    content: "3,122\n17,4\n40,50",
  });
  await user.press("Read");
  await user.shows("#board-status", "3 jumps on 144 squares");
  assert.equal(await user.field("rollAgainOn").inputValue(), "6");
  assert.ok(await user.field("capture").isChecked());
  await user.fill({ squares: "60", content: "ladders = {3: 22}" });
  await user.press("Read");
  await user.shows("#board-status", "1 jump on 60 squares");
});

onBoard("each case of a file is listed with its answer, and can be shown", async (user) => {
  const cases = "2\n1\n3 90\n1\n17 4\n2\n5 55\n56 99\n1\n98 9\n";
  await user.page.setInputFiles("#board-file", await fileOf("cases.txt", cases));
  await user.shows("#cases", "throws");
  assert.deepEqual(await user.texts("#cases button"), ["Case 1: 3 throws", "Case 2: 3 throws"]);
  await user.fill({ sides: "4" });
  await user.shows("#cases", "Case 1: 4 throws");
  await user.press("Case 2: 3 throws");
  await user.shows("#effects", "Ladder 5 to 55");
  await user.shows("#cases [aria-pressed=true]", "Case 2");
  await user.press("Undo");
  await user.shows("#cases [aria-pressed=true]", "Case 1");
});

onBoard("a file opens beside the saved board, and takes nothing of it but rules", async (user) => {
  await user.fill({ title: "Mine", pieces: "5, 7" });
  const [mine] = await user.stored();
  await user.page.setInputFiles("#board-file", await fileOf("other.py", "ladders = {3: 22}"));
  await user.shows("#board-status", "1 jump");
  for (const name of ["title", "pieces"]) assert.equal(await user.field(name).inputValue(), "");
  const stored = await user.stored();
  assert.equal(stored.length, 2);
  assert.deepEqual(
    stored.find(([key]) => key === mine[0]),
    mine,
  );
  await user.press("Back to your board");
  assert.equal(await user.field("title").inputValue(), "Mine");
});

onBoard("Enter in a setting reads no old paste", async (user) => {
  await user.fill({ content: "ladders = {3: 22}" });
  for (const [name, value] of Object.entries({ title: "Mine", players: "3", enterOn: "6" })) {
    await user.fill({ [name]: value });
    await user.field(name).press("Enter");
    await user.shows("#length", "rounds");
  }
  assert.equal((await jumpsOf(user)).length, PRESET_JUMPS);
  assert.deepEqual(
    user.proxy.calls.filter((call) => call.includes("defaultSquares")),
    [],
  );
});

onBoard("one player has no table of who wins, and Design says so too", async (user) => {
  await user.shows("#figures", "Who wins");
  await user.fill({ players: "1", squares: "120" });
  await user.shows("#design-for", "For 120 squares and 1 player,");
  await user.shows("#figures", "Half of all games");
  assert.deepEqual(await user.texts("#figures table"), []);
});

onBoard("a new layout says which other entries it changed", async (user) => {
  for (const [button, status] of [
    ["Classic board", /“Start on” is now 0\.$/],
    ["Design", /(brief|board)\. The pieces are back/],
  ]) {
    await user.fill({ start: "2", pieces: "5, 7" });
    await user.press(button);
    await user.shows("#board-status", status);
  }
});

onBoard("a new board does not list the last one's jumps while the server is away", async (user) => {
  await user.fill({ title: "Mine" });
  user.proxy.isDown = true;
  await user.press("New");
  await user.button("Retry").waitFor();
  assert.deepEqual(await jumpsOf(user), []);
});

onBoard("a server that stops during a design leaves no figures of the last board", async (user) => {
  const held = user.proxy.hold("DesignBoard", { afterFirstMessage: true });
  await user.press("Design");
  await user.shows("#length", "best board so far");
  user.proxy.isDown = true;
  held.release();
  await user.shows("#offline", "gone away");
  assert.doesNotMatch(String(await user.texts("#length, #figures")), /average|Half/);
  await user.page.locator("#board-status", { hasText: "Designing" }).waitFor({ state: "detached" });
});

onBoard("a design that is refused during another leaves current figures", async (user) => {
  const held = user.proxy.hold("DesignBoard", { afterFirstMessage: true });
  await user.press("Design");
  await user.shows("#length", "best board so far");
  held.letNewCallsPass();
  await user.fill({ ladders: "500" });
  await user.press("Design");
  assert.match(await user.refusalAt("ladders"), /make 508 jumps, but/);
  await user.shows("#length", "rounds on average");
});

onBoard("a file that cannot be read names no flag, and changes nothing", async (user) => {
  for (const content of ["3,122\n17,4\n40,50", "[3, 22, 17, 4, 40, 50]"]) {
    await user.fill({ content });
    await user.press("Read");
    await user.shows("#paste .refusal", content.startsWith("[") ? "“Read as”" : "“Squares”");
    assert.doesNotMatch(await user.page.textContent("#paste .refusal"), /--|_|sets it/);
  }
  assert.deepEqual(await user.stored(), []);
  await user.fill({ form: "pairs" });
  await user.shows("#board-status", "Read as pairs: 3 jumps");
});

for (const [what, interrupt] of Object.entries({
  Stop: (user) => user.press("Stop"),
  Save: (user) => user.saved("Save"),
  "typing a title": (user) => user.fill({ title: "Mine" }),
  "typing a rule": (user) => user.fill({ players: "3" }),
  "a reload": (user) => user.page.reload(),
})) {
  onBoard(`${what} during a design keeps the design`, async (user) => {
    const held = user.proxy.hold("DesignBoard", { afterFirstMessage: true });
    await user.fill({ ladders: "3", snakes: "2" });
    await user.press("Design");
    await user.shows("#length", "best board so far");
    const designed = (await jumpsOf(user)).sort();
    assert.equal(designed.length, 5);
    const file = await interrupt(user);
    await user.shows("#effects", designed[0]);
    assert.deepEqual((await jumpsOf(user)).sort(), designed);
    if (what !== "Save") return;
    assert.match(execFileSync("eggladder", ["match", file]).toString(), /3 ladders, 2 snakes/);
    held.release();
    await user.shows("#board-status", /meets the brief|nearest board/);
    await user.press("Undo");
    assert.equal((await jumpsOf(user)).length, PRESET_JUMPS);
  });
}

onBoard("a design is said to be kept only while it is the board", async (user) => {
  user.proxy.hold("DesignBoard", { afterFirstMessage: true });
  for (const [stop, status] of [
    ["Undo", /^$/],
    ["Stop", /is kept/],
  ]) {
    await user.press("Design");
    await user.shows("#length", "best board so far lasts");
    await user.press(stop);
    assert.match(await user.page.textContent("#board-status"), status);
  }
});

onBoard("the browser never prints an old board", async (user) => {
  await user.page.evaluate(() => (window.print = () => {}));
  const pictures = user.page.locator("#printout img");
  for (const change of [
    () => user.fill({ title: "New" }),
    () => user.press("Clear"),
    () => user.page.click('nav [href="#eggs"]'),
  ]) {
    await user.press("Print");
    await pictures.waitFor({ state: "attached" });
    await change();
    await pictures.waitFor({ state: "detached" });
  }
});

onBoard("the shortest game starts from the piece, and says what it leaves out", async (user) => {
  await user.fill({ pieces: "79, 3", enterOn: "6" });
  await user.press("Watch the shortest game");
  await user.shows("#shortest", "It takes 1 throw: 1.");
  await user.shows("#board-status", /from square 79.*leaves out “Enter on”/);
});

onPage(
  "simulated effects show only digits that mean something",
  link("board", {
    isPreset: false,
    squares: "40",
    jumps: [
      { source: 3, target: 35 },
      { source: 20, target: 21 },
    ],
    players: "6",
    capture: true,
  }),
  async (user) => {
    await user.shows("#effects", "These are simulated");
    for (const uses of await user.texts("#effects td:nth-child(2)"))
      assert.ok(Number(uses) > 0, uses);
    for (const rounds of await user.texts("#effects td:nth-child(3)"))
      assert.match(rounds, /^too small to tell$|^[-+][\d.]+ ± [\d.]+$/);
  },
);

onBoard("effects that are left out are said to be", async (user) => {
  await user.fill({ squares: "6000" });
  await user.shows("#effects", "too long to work out");
  await user.fill({ squares: "100" });
  await user.shows("#effects", "+");
  assert.deepEqual(await user.texts("#effects p"), []);
});

test("noise is never written as a figure, nor zero with a sign", () => {
  assert.equal(difference(0.13, 0.1), "too small to tell");
  assert.equal(difference(-3.456, 0.12), "-3.5 ± 0.3");
  assert.equal(difference(-0.001), "about 0");
  assert.equal(amount(0.001), "under 0.01");
  assert.equal(amount(26.337, 0.2), "26.3");
  assert.equal(percent(-1e-17), "0%");
  assert.equal(percent(0.99999), "almost 100%");
});

onBoard(
  "on a phone, a swipe over the board scrolls, and two taps draw a jump",
  async (user) => {
    const centre = async (number) => {
      const { x, y, width, height } = await square(user, number).boundingBox();
      return { x: x + width / 2, y: y + height / 2 };
    };
    const { x, y } = await centre(45);
    const input = await user.page.context().newCDPSession(user.page);
    const touch = (type, ...touchPoints) =>
      input.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x, y });
    for (let moved = 20; moved <= 120; moved += 20) await touch("touchMove", { x, y: y - moved });
    await touch("touchEnd");
    await user.page.waitForFunction(() => scrollY > 0);
    assert.deepEqual(await user.stored(), []);
    await user.page.reload();
    await square(user, 2).tap();
    await user.shows("#board-status", "Now tap a second square");
    await square(user, 97).tap();
    await user.shows("#effects", "Ladder 2 to 97");
  },
  { ...PHONE, skip: isFirefox && "a swipe is sent by Chromium's own protocol" },
);

onBoard(
  "on a phone, the answer to a pasted board is in view",
  async (user) => {
    await user.fill({ content: "ladders = {3: 22}" });
    await user.press("Read");
    await user.shows("#board-status", "1 jump");
    await user.shows("#length", "rounds");
    for (const id of ["#length", "#board-status"]) await user.sees(id);
  },
  PHONE,
);

onBoard(
  "on a phone, each answer is in view from where it is asked for",
  async (user) => {
    await user.press("Watch the shortest game");
    await user.shows("#shortest", "It takes 7 throws");
    await user.sees("#shortest");
    await user.fill({ rollAgainOn: "6" });
    await user.shows("#length", /lasts 2[0-5]/);
    for (const selector of ["[name=rollAgainOn]", "#length"]) await user.sees(selector);
  },
  PHONE,
);

onBoard(
  "on a phone, the refusal of a button is brought into view",
  async (user) => {
    for (const [button, name, value] of [
      ["Design", "capture", true],
      ["Print", "squares", "60"],
    ]) {
      await user.fill({ [name]: value });
      await user.press(button);
      await user.sees(`label:has([name=${name}]) .refusal`);
    }
  },
  PHONE,
);
