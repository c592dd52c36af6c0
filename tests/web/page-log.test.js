// The search screen opens the command line's logs, and saves logs that the command line goes on with.

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { copyFile, readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { fileOf, link, onPage } from "./browser.js";

const data = (name) => fileURLToPath(new URL(`../data/${name}.jsonl`, import.meta.url));
const fixture = (version) => data(`search-log-v${version}`);
const versionOf = async (log) => JSON.parse((await readFile(log, "utf8")).split("\n")[0]).version;

/** The command line may lock a log, and its notes name the file, so it always gets this one. */
const copy = await fileOf("copy.jsonl", "");

/** What the command line says of a log. */
async function statusOf(log) {
  await copyFile(log, copy);
  const words = ["search", "status", "--log", copy, "--report", "json"];
  return JSON.parse(execFileSync("eggladder", words, { stdio: "pipe" }));
}

async function open(user, log) {
  await user.page.setInputFiles("#search-file", log);
  await user.shows("#notice", "as a new search");
  await user.shows("#search-range", "After");
}

for (const name of [
  ...[1, 2, 3].map((version) => `search-log-v${version}`),
  ...["exact", "noisy", "noisy-unfinished", "shift"].map((kind) => `search-logs/${kind}`),
]) {
  onPage(`${name} means the same once opened and saved`, "#search", async (user) => {
    const before = await statusOf(data(name));
    await open(user, data(name));
    assert.equal((await user.texts("#search-history li")).length, before.history.length);
    if (before.status === "found") await user.shows("#search-next", /^Found/);
    const after = await statusOf(await user.saved("Save the log"));
    assert.deepEqual(after, before);
  });
}

onPage("a probe that never ended is asked about, and not guessed", "#search", async (user) => {
  await open(user, fixture(1));
  await user.shows("#search-next", "A probe of 5.5 began, and never ended");
  await user.press("Failed");
  await user.shows("#search-range", "the highest value that passes is 5.0,");
});

for (const [state, outcome] of [
  [{ from: "64Mi", to: "1Gi", step: "64Mi", lowest: true, failures: "3" }, "Passed"],
  [{ kind: "list", values: "a, b, c, d, e", noise: "flaky" }, "Failed"],
  [{ from: "1", to: "99", result: "atLeast", limit: "1 s" }, "Record"],
  [{ from: "1", to: "99", result: "shift", leastChange: "10%", unit: "ms" }, "Record"],
]) {
  onPage(
    `the command line goes on from ${JSON.stringify(state)}`,
    link("search", state),
    async (user) => {
      if (outcome === "Record") await user.fill({ measured: "1200 ms, 1m 30s" });
      await user.press(outcome);
      await user.page.locator("#search-history li").waitFor();
      const log = await user.saved("Save the log");
      assert.equal(await versionOf(log), 4);
      const { next } = await statusOf(log);
      await user.shows("#search-next", `Probe ${next[0]} next`);
    },
  );
}

onPage(
  "a saved log says what to run next, and that ends the search",
  link("search", { from: "1", to: "9" }),
  async (user) => {
    await user.press("Passed");
    const log = await user.saved("Save the log");
    await user.shows("#search-then", "COMMAND");
    const shown = await user.page.textContent("#search-then pre");
    const command = shown.replace("search.jsonl", log).replace("COMMAND", "test 7 -ge");
    assert.match(execSync(command, { stdio: "pipe" }).toString(), /Highest pass: 7\b/);
    await open(user, log);
    await user.shows("#search-next", /^Found: 7$/);
  },
);

onPage(
  "a log opens beside the search on screen, and a bad one changes nothing",
  "#search",
  async (user) => {
    await user.fill({ from: "7" });
    const before = await user.stored();
    const text = await readFile(fixture(2), "utf8");
    for (const [content, words] of [
      ["ladders = {3: 22}", "is not a search log"],
      [text.replace('"version":2', '"version":5'), "has version 5"],
      [text.replace('"pass"', '"maybe"'), "is damaged at line 4"],
      [text.replace('"from":"64Mi"', '"from":[]'), "is damaged at line 1"],
      [text.replace('"jobs":2', '"newEnd":"0a1b"'), "is a search of commits"],
    ]) {
      await user.page.setInputFiles("#search-file", await fileOf("bad.jsonl", content));
      await user.shows("#log .refusal", words);
      assert.deepEqual(await user.stored(), before);
    }
    await open(user, await fileOf("torn.jsonl", text.slice(0, -9)));
    await user.shows("#notice", "Its last line was cut short");
    assert.equal((await user.stored()).length, 2);
  },
);

onPage("a log that the command line would refuse is not saved", "#search", async (user) => {
  await open(user, fixture(1));
  await user.fill({ knownPass: "1.2" });
  await user.press("Save the log");
  assert.match(await user.refusalAt("knownPass"), /^“Known to pass” has 1.2, but a log needs/);
  await user.fill({ knownPass: "1", result: "atMost", limit: "5 \u00b5s", unit: "Mi" });
  await user.shows(".refusal", /“Limit” is .*, but must convert to Mi/);
  await user.fill({ unit: "" });
  await user.press("Save the log");
  await user.shows(".refusal", "gives another kind of result");
  await user.press("Forget those");
  assert.equal((await statusOf(await user.saved("Save the log"))).highestPass, 5);
});

onPage(
  "a value that was handed out under other settings is not asked for",
  "#search",
  async (user) => {
    const lines = (await readFile(fixture(2), "utf8")).split("\n");
    await user.page.setInputFiles(
      "#search-file",
      await fileOf("asked.jsonl", lines.slice(0, 2).join("\n")),
    );
    await user.shows("#search-next", "704Mi was handed out earlier");
    await user.fill({ to: "128Mi" });
    await user.press("Forget it");
    await user.shows("#search-next", /^Probe (64|128)Mi next/);
  },
);
