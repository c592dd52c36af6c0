// The search screen: what it records, what it asks of Search, and its words.

import assert from "node:assert/strict";
import { link, onPage } from "./browser.js";

const LOAD = { from: "100", to: "10000", step: "100" };
const outcomesOf = async (user) =>
  (await user.texts("#search-history li")).map((text) => text.replace("×", ""));

/** The value that the page asks for, or nothing once the search has ended. */
async function asked(user) {
  await user.shows("#search-next", /./);
  return /^Test (.*) next$/.exec(await user.page.textContent("#search-next"))?.[1];
}

/** Answers until the search ends. `outcomeOf` gives whether a value passes, or a number to type. */
async function searchToEnd(user, outcomeOf) {
  for (let tests = 0; tests < 100; tests++) {
    const value = await asked(user);
    if (value === undefined) return;
    const outcome = outcomeOf(value);
    if (typeof outcome === "string") {
      await user.fill({ measured: outcome });
      await user.press("Record");
    } else await user.press(outcome ? "Passed" : "Failed");
    await user.page.locator("#search-history li").nth(tests).waitFor();
  }
  assert.fail("the search does not end");
}

onPage("a first search has only the user's settings and outcomes", "#search", async (user) => {
  await user.shows("#search-next", "Give the range");
  assert.equal(await user.button("Passed").isEnabled(), false);
  await user.fill({ ...LOAD, failures: "2" });
  await searchToEnd(user, (value) => Number(value) <= 3300);
  await user.shows("#search-range", "the highest value that passes is 3300,");
  const { probes, ...settings } = JSON.parse(
    /'(.*?)'/.exec(await user.page.textContent("#curl"))[1],
  );
  assert.deepEqual(settings, { range: LOAD, maxFailures: 2 });
  assert.equal(probes.length, (await outcomesOf(user)).length);
  for (const tool of ["curl", "grpcurl"])
    assert.equal((await user.runCopied(tool)).lastPass, "3300");
});

onPage("a double click records one outcome, however slow", link("search", LOAD), async (user) => {
  const value = await asked(user);
  await user.press("Passed");
  await user.shows("#search-range", "After 1 test,");
  await user.button("Passed").click({ trial: true });
  await user.button("Passed").dispatchEvent("click", { detail: 2 });
  assert.deepEqual(await outcomesOf(user), [`${value} passed`]);
});

onPage("a double tap or a bounced key records one outcome", link("search", LOAD), async (user) => {
  const value = await asked(user);
  // The page's timers stop, so the second press comes at once, yet after the next value.
  await user.page.evaluate(() => void (window.setTimeout = () => 0));
  await user.button("Passed").press("Enter");
  await user.shows("#search-range", "After 1 test,");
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
  link("search", { ...LOAD, failures: "2", probes: [{ value: "9000", outcome: "fail" }] }),
  async (user) => {
    await user.fill({ to: "1000" });
    await user.shows("#search-range", "1 more test may fail");
    assert.equal(await asked(user), "100");
    await user.press("Failed");
    await user.shows("#search-next", "No value passes");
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
    await user.shows("#search-range", "ignores anything recorded for 40 ");
  },
);

onPage("settings that do not mean what they seem to are pointed out", "#search", async (user) => {
  await user.fill({ from: "0.1", to: "0.9" });
  await user.shows("#search-range", "The step is wider than the range");
  await user.fill({ ...LOAD, to: "10,000" });
  await user.shows(".refusal", "no comma");
  await user.page.click("#search-more summary");
  await user.fill({ ...LOAD, maxProbes: "3" });
  await user.shows("#search-range", "It may need 7 more tests, but “Most tests” leaves 3.");
  await user.fill({ result: "atLeast", limit: "250", unit: "rps" });
  await user.saved("Save the log");
  await user.shows("#notice", "without “rps”");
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
  await user.fill({ from: "64Mi", to: "1Gi", step: "64Mi", lowest: true, margin: "128Mi" });
  await searchToEnd(user, (value) => parseInt(value) >= 320);
  await user.shows("#search-range", /lowest value that passes is 320Mi,.*use 448Mi/);
});

onPage("a list's values stay text", "#search", async (user) => {
  const values = ["3.9", "3.10", "<img src=x>'$(id)", "a, b"];
  await user.fill({ kind: "list", values: values.join("\n") });
  await searchToEnd(user, (value) => values.indexOf(value) <= 2);
  await user.shows("#search-range", `passes is ${values[2]},`);
  assert.equal((await user.runCopied("curl")).lastPass, values[2]);
});

onPage("typed numbers are held to a limit, in any unit, and plotted", "#search", async (user) => {
  await user.fill({ ...LOAD, result: "atMost", limit: "250ms" });
  await asked(user);
  for (const measured of ["fast", "1,5", "3Mi"]) {
    await user.fill({ measured });
    await user.press("Record");
    assert.match(await user.refusalAt("measured"), new RegExp(`^“Measured” is "${measured}"`));
  }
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
    assert.notEqual(await asked(user), first);
    await user.fill({ measured: "900" });
    await user.press("Undo");
    assert.equal(await asked(user), first);
    assert.equal(await user.field("measured").inputValue(), "");
  },
);

onPage("typed numbers show where their level shifted", "#search", async (user) => {
  await user.fill({ from: "1", to: "8", result: "shift", unit: "ms" });
  let tests = 0;
  await searchToEnd(user, (value) => String((Number(value) <= 5 ? 100 : 150) + (tests++ % 3)));
  await user.shows("#search-range", /shifts between 5 and 6,.*about 10\d(\.\d)? ms to about 15\d/);
});

onPage(
  "outcomes that contradict each other are named, and noise is offered",
  link("search", {
    ...LOAD,
    probes: [
      { value: "7000", outcome: "pass" },
      { value: "5000", outcome: "fail" },
    ],
  }),
  async (user) => {
    await user.shows("#outcome .refusal", "7000 passed but 5000 failed");
    await user.press("Allow that the test may vary");
    assert.ok(await asked(user));
    assert.equal(await user.field("noise").inputValue(), "NOISE_KIND_AUTO");
  },
);

onPage(
  "every refusal is beside its field, in the label's words",
  link("search", LOAD),
  async (user) => {
    await user.page.click("#search-more summary");
    for (const [name, value, label, others = {}] of [
      ["from", "ten", "From"],
      ["to", "5", "To"],
      ["step", "0", "Step"],
      ["precision", "-1", "Precision"],
      ["margin", "wide", "Margin"],
      ["failures", "0", "Most failures"],
      ["guess", "x", "Guess"],
      ["maxProbes", "2.5", "Most tests"],
      ["knownPass", "x", "Known to pass"],
      ["passCost", "2000000", "Cost of a pass"],
      ["setupCost", "-1", "Cost of a setup"],
      ["baseline", "x", "Baseline"],
      ["maxRegression", "x", "Most regression", { baseline: "500" }],
      ["confidence", "10%", "Confidence", { baseline: "", noise: "NOISE_KIND_FLAKY" }],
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
    await user.shows("#search-range", "The only value to test is 100.");
  },
);
