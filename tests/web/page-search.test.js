// The search screen: what it records, what it asks of Search, and its words.

import assert from "node:assert/strict";
import { link, onPage, PHONE } from "./browser.js";

const LOAD = { from: "100", to: "10000", step: "100" };
const REPEATS = { ...LOAD, noise: "none" };
const outcomesOf = async (user) =>
  (await user.texts("#search-history li")).map((text) => text.replace("×", ""));

/** The value that the page asks for, or nothing once the search has ended. */
async function asked(user) {
  await user.shows("#search-next", /./);
  return /^Probe (.*) next$/.exec(await user.page.textContent("#search-next"))?.[1];
}

/** Answers until the search ends. `outcomeOf` gives whether a value passes, or a number to type. */
async function searchToEnd(user, outcomeOf) {
  for (let probes = (await outcomesOf(user)).length; probes < 100; probes++) {
    const value = await asked(user);
    if (value === undefined) return;
    const outcome = outcomeOf(value);
    if (typeof outcome === "string") {
      await user.fill({ measured: outcome });
      await user.press("Record");
    } else await user.press(outcome ? "Passed" : "Failed");
    await user.page.locator("#search-history li").nth(probes).waitFor();
  }
  assert.fail("the search does not end");
}

onPage("a first search has only the user's settings and outcomes", "#search", async (user) => {
  await user.shows("#search-next", "Give the range");
  assert.equal(await user.button("Passed").isVisible(), false);
  await user.fill({ ...REPEATS, failures: "2" });
  await searchToEnd(user, (value) => Number(value) <= 3300);
  await user.shows("#search-next", /^Found: 3300$/);
  await user.shows("#search-range", "the highest value that passes is 3300, if the test repeats");
  const { probes, ...settings } = JSON.parse(
    /'(.*?)'/.exec(await user.page.textContent("#curl"))[1],
  );
  assert.deepEqual(settings, { range: LOAD, maxFailures: 2, noise: { kind: "NOISE_KIND_NONE" } });
  assert.equal(probes.length, (await outcomesOf(user)).length);
  for (const tool of ["curl", "grpcurl"])
    assert.equal((await user.runCopied(tool)).lastPass, "3300");
});

onPage(
  "by default the answer is checked, so one wrong outcome does no harm",
  "#search",
  async (user) => {
    await user.fill({ from: "1", to: "8" });
    let probes = 0;
    await searchToEnd(user, (value) => Number(value) <= 6 !== (probes++ === 0));
    await user.shows("#search-next", /^Found: 6$/);
    await user.shows("#search-range", /is 6, with .*% confidence/);
  },
);

onPage("an answer that no failures are left to check says so", "#search", async (user) => {
  await user.fill({ from: "1", to: "8", failures: "1" });
  await searchToEnd(user, (value) => Number(value) <= 2);
  await user.shows("#search-next", "Found: 2, but not checked");
});

const FINISHED = {
  ...REPEATS,
  knownPass: "3000",
  probes: [
    { value: "3300", outcome: "pass" },
    { value: "3400", outcome: "fail" },
  ],
};

onPage(
  "a range typed over a search can begin a new one",
  link("search", FINISHED),
  async (user) => {
    await user.fill({ from: "1", to: "64", step: "1" });
    await user.page.reload();
    await user.shows("#search-next", "Is this a new search?");
    await user.press("Start a new search");
    await user.shows("#search-range", "any of the 64 values from 1 to 64");
    await user.press("Back to your search");
    await user.shows("#search-next", "Found: 3300");
    assert.equal(await user.field("to").inputValue(), "10000");
  },
);

onPage(
  "on a phone, a search opens on its answer",
  link("search", FINISHED),
  async (user) => {
    await user.shows("#search-next", "Found: 3300");
    await user.sees("#search-next");
  },
  PHONE,
);

onPage("a search from the wrong end offers the other", "#search", async (user) => {
  await user.fill({ from: "64Mi", to: "4Gi", step: "64Mi", noise: "none" });
  const passes = (value) => parseInt(value) >= 320;
  await searchToEnd(user, passes);
  await user.shows("#search-next", "Even 4096Mi passes");
  await user.press("Find the lowest that passes");
  await searchToEnd(user, passes);
  await user.shows("#search-next", "Found: 320Mi");
});

onPage(
  "the other end is offered before the check of this one",
  link("search", { ...LOAD, probes: [{ value: "10000", outcome: "pass" }] }),
  async (user) => {
    assert.ok(await asked(user));
    await user.shows("#search-range", "Is it the low values that fail?");
  },
);

onPage("a comma between digits is never guessed at", link("search", LOAD), async (user) => {
  await user.fill({ knownFail: "5,000" });
  assert.match(await user.refusalAt("knownFail"), /has 5,000, which may be one value or two/);
  await user.fill({ knownFail: "", kind: "list", values: "64,128,256" });
  await user.press("Each comma parts two values");
  await user.shows("#search-range", "any of the 3 values from 64 to 256");
});

onPage("the cap on failures never changes unseen", "#search", async (user) => {
  await user.fill({ ...LOAD, failures: "2" });
  await user.field("failures").hover();
  await user.page.mouse.wheel(0, 100);
  await user.shows("#search-range", "2 more probes may fail");
  await user.press("Undo");
  await user.shows("#search-undone", "That changed “Most failures”.");
  assert.equal(await user.field("failures").inputValue(), "");
});

onPage("a refused percentage says how to write it", link("search", LOAD), async (user) => {
  for (const [confidence, words] of [
    ["95", "“Confidence” is 95, but needs its sign: write 95%."],
    ["100%", "“Confidence” is 100%, but must be from 50% to 99.99%."],
  ]) {
    await user.fill({ confidence });
    assert.equal(await user.refusalAt("confidence"), words);
  }
});

onPage("a double click records one outcome, however slow", link("search", LOAD), async (user) => {
  const value = await asked(user);
  await user.press("Passed");
  await user.shows("#search-range", "After 1 probe,");
  await user.button("Passed").click({ trial: true });
  await user.button("Passed").dispatchEvent("click", { detail: 2 });
  assert.deepEqual(await outcomesOf(user), [`${value} passed`]);
});

onPage("a double tap or a bounced key records one outcome", link("search", LOAD), async (user) => {
  const value = await asked(user);
  // The page's timers stop, so the second press comes at once, yet after the next value.
  await user.page.evaluate(() => void (window.setTimeout = () => 0));
  await user.button("Passed").press("Enter");
  await user.shows("#search-range", "After 1 probe,");
  assert.equal(await user.button("Passed").isEnabled(), false, "a resting button says so");
  await user.page.keyboard.press("Enter");
  assert.deepEqual(await outcomesOf(user), [`${value} passed`]);
});

onPage(
  "no outcome is taken while the next value is unknown",
  link("search", LOAD),
  async (user) => {
    await asked(user);
    const held = user.proxy.hold("Search");
    await user.fill({ to: "500" });
    await held.arrived;
    await user.button("Passed").click({ force: true });
    assert.deepEqual(await outcomesOf(user), []);
  },
);

onPage(
  "failures outside a narrowed range are still spent",
  link("search", { ...REPEATS, failures: "2", probes: [{ value: "9000", outcome: "fail" }] }),
  async (user) => {
    await user.fill({ to: "1000" });
    await user.press("Keep the outcomes");
    await user.shows("#search-range", "1 more probe may fail");
    assert.equal(await asked(user), "100");
    await user.press("Failed");
    await user.shows("#search-next", "Even 100 fails");
  },
);

onPage(
  "an outcome that new values cannot use is said to be ignored",
  link("search", {
    kind: "list",
    values: "10, 40, 70",
    probes: [{ value: "40", outcome: "fail" }],
  }),
  async (user) => {
    await user.fill({ values: "10, 35, 45, 70" });
    await user.press("Keep the outcomes");
    await user.shows("#search-range", "ignores anything recorded for 40 ");
  },
);

onPage("settings that do not mean what they seem to are pointed out", "#search", async (user) => {
  await user.fill({ from: "0.1", to: "0.9" });
  await user.shows("#search-range", "The step is wider than the range");
  await user.fill({ ...LOAD, to: "10,000" });
  await user.shows(".refusal", "must be written 10000");
  await user.fill({ ...REPEATS, maxProbes: "3" });
  await user.shows("#search-range", "It may need 7 more probes, but “Most probes” leaves 3.");
  await user.fill({ result: "atLeast", limit: "250", unit: "rps" });
  await user.saved("Save the log");
  await user.shows("#search-then", "leaves out “rps”");
  await user.fill({ kind: "list", values: "1, 2, 4,\n8, 16, 32" });
  await user.shows("#search-remarks", "Each line is one value, such as “1, 2, 4,”.");
});

onPage("Start again can be undone, even after a reload", link("search", LOAD), async (user) => {
  const value = await asked(user);
  await user.press("Failed");
  await user.press("Start again");
  assert.deepEqual(await outcomesOf(user), []);
  await user.page.reload();
  await user.press("Undo");
  assert.deepEqual(await outcomesOf(user), [`${value} failed`]);
});

onPage("the lowest size that passes is found, with a margin", "#search", async (user) => {
  await user.fill({
    from: "64 Mi",
    to: "1Gi",
    step: "64Mi",
    lowest: true,
    margin: "128Mi",
    noise: "none",
  });
  await searchToEnd(user, (value) => parseInt(value) >= 320);
  await user.shows("#search-range", /lowest value that passes is 320Mi,.*use 448Mi/);
});

onPage("a list's values stay text", "#search", async (user) => {
  const values = ["3.9", "3.10", "<img src=x>'$(id)", "a, b"];
  await user.fill({ kind: "list", values: values.join("\n"), noise: "none" });
  await searchToEnd(user, (value) => values.indexOf(value) <= 2);
  await user.shows("#search-range", `passes is ${values[2]},`);
  assert.equal((await user.runCopied("curl")).lastPass, values[2]);
});

onPage("typed numbers are held to a limit, in any unit, and plotted", "#search", async (user) => {
  await user.fill({ ...REPEATS, result: "atMost", limit: "250 ms" });
  await asked(user);
  for (const measured of ["fast", "1,5", "3Mi", "1 200 ms"]) {
    await user.fill({ measured });
    await user.press("Record");
    await user.shows("label:has([name=measured]) .refusal", `“Measured” is ${measured}, but`);
  }
  assert.deepEqual(await outcomesOf(user), []);
  await user.fill({ measured: "1m 30s" });
  await user.press("Record");
  await user.shows("#search-history", "gave 1m 30s, past the limit");
  await user.press("Undo");
  await searchToEnd(user, (value) => `${Number(value) / 10_000}s`);
  await user.shows("#search-range", "the highest value that passes is 2500,");
  await user.shows("#search-history", "2600 gave 0.26s, past the limit");
  await user.page.waitForFunction(() => document.querySelector("#belief img")?.naturalWidth > 0);
});

onPage(
  "a number that was typed for one value is not recorded for another",
  link("search", { ...LOAD, result: "atMost", limit: "250" }),
  async (user) => {
    const first = await asked(user);
    await user.fill({ measured: "80", margin: "5%" });
    assert.equal(await asked(user), first);
    await user.press("Record");
    await user.shows("#search-history", "gave 80");
    assert.notEqual(await asked(user), first);
    await user.fill({ measured: "900" });
    await user.press("Undo");
    assert.equal(await asked(user), first);
    assert.equal(await user.field("measured").inputValue(), "");
  },
);

onPage("typed numbers show each shift of their level, with its size", "#search", async (user) => {
  await user.fill({ from: "1", to: "6", result: "shift", unit: "ms" });
  await searchToEnd(user, (value) => ["100", "100", "150", "150", "0.3s", "0.3s"][value - 1]);
  await user.shows("#search-next", "Found: 2 shifts");
  await user.shows("#search-range", "From 2 to 3: 100 ms becomes 150 ms (+50%).");
  await user.shows("#search-range", "From 4 to 5: 150 ms becomes 300 ms (+100%).");
  await user.shows("#search-history", "1 gave 100ms");
});

onPage(
  "outcomes that contradict each other are named, and noise is offered",
  link("search", {
    ...REPEATS,
    probes: [
      { value: "7000", outcome: "pass" },
      { value: "5000", outcome: "fail" },
    ],
  }),
  async (user) => {
    await user.shows("#outcome .refusal", "7000 passed but 5000 failed");
    await user.press("Allow that the test may vary");
    assert.ok(await asked(user));
    assert.equal(await user.field("noise").inputValue(), "");
  },
);

onPage(
  "every refusal is beside its field, in the label's words",
  link("search", LOAD),
  async (user) => {
    for (const [name, value, label, others = {}] of [
      ["from", "ten", "From"],
      ["to", "5", "To"],
      ["step", "0", "Step"],
      ["precision", "-1", "Precision"],
      ["margin", "wide", "Margin"],
      ["failures", "0", "Most failures"],
      ["guess", "x", "Guess"],
      ["maxProbes", "2.5", "Most probes"],
      ["knownPass", "x", "Known to pass"],
      ["passCost", "2000000", "Cost of a pass"],
      ["setupCost", "-1", "Cost of a setup"],
      ["baseline", "x", "Baseline"],
      ["maxRegression", "x", "Most regression", { baseline: "500" }],
      ["confidence", "10%", "Confidence", { baseline: "", noise: "flaky" }],
      ["falseFailRate", "2", "False failures"],
      ["leastChange", "0", "Least change", { noise: "", result: "shift" }],
      ["limit", "low", "Limit", { result: "atMost" }],
      ["values", "a, b, a", "The list", { result: "", kind: "list" }],
    ]) {
      await user.fill(others);
      const before = await user.field(name).inputValue();
      await user.fill({ [name]: value });
      await user.shows(".refusal", `“${label}”`);
      assert.doesNotMatch(await user.refusalAt(name), /[a-z][._[]\w|--|Error|[a-z][A-Z]|egg|floor/);
      await user.fill({ [name]: before });
    }
  },
);

onPage(
  "a range is told as it was typed",
  link("search", { ...LOAD, lowest: true }),
  async (user) => {
    await user.shows("#search-range", "any of the 100 values from 100 to 10000.");
    await user.fill({ to: "100" });
    await user.shows("#search-range", "the only value to probe is 100.");
  },
);
