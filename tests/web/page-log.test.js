// The search screen opens the command line's logs, and saves logs that the command line goes on with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile, readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { fileOf, link, onPage } from "./browser.js";

const fixture = (version) =>
  fileURLToPath(new URL(`../data/search-log-v${version}.jsonl`, import.meta.url));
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

for (const version of [1, 2, 3]) {
  onPage(
    `a log of version ${version} means the same once opened and saved`,
    "#search",
    async (user) => {
      const before = await statusOf(fixture(version));
      await open(user, fixture(version));
      assert.equal((await user.texts("#search-history li")).length, before.history.length);
      const after = await statusOf(await user.saved("Save the log"));
      assert.deepEqual(after, before);
    },
  );
}

onPage("a test that never ended is asked about, and not guessed", "#search", async (user) => {
  await open(user, fixture(1));
  await user.shows("#search-next", "A test of 5.5 began, and never ended");
  await user.press("Failed");
  await user.shows("#search-range", "the highest value that passes is 5.0,");
});

for (const [version, state, outcome] of [
  [2, { from: "64Mi", to: "1Gi", step: "64Mi", lowest: true, failures: "3" }, "Passed"],
  [2, { kind: "list", values: "a, b, c, d, e", noise: "NOISE_KIND_FLAKY" }, "Failed"],
  [3, { from: "1", to: "99", result: "atLeast", limit: "1 s", noise: "NOISE_KIND_AUTO" }, "Record"],
  [3, { from: "1", to: "99", result: "shift", leastChange: "10%", unit: "ms" }, "Record"],
]) {
  onPage(
    `the command line goes on from ${JSON.stringify(state)}`,
    link("search", state),
    async (user) => {
      if (outcome === "Record") await user.fill({ measured: "1200ms 1.3s" });
      await user.press(outcome);
      await user.page.locator("#search-history li").waitFor();
      const log = await user.saved("Save the log");
      assert.equal(await versionOf(log), version);
      const { next } = await statusOf(log);
      await user.shows("#search-next", `Test ${next[0]} next`);
    },
  );
}

onPage(
  "a log opens beside the search on screen, and a bad one changes nothing",
  "#search",
  async (user) => {
    await user.fill({ from: "7" });
    const before = await user.stored();
    const text = await readFile(fixture(2), "utf8");
    for (const [content, words] of [
      ["ladders = {3: 22}", "is not a search log"],
      [text.replace('"version":2', '"version":4'), "has version 4"],
      [text.replace('"pass"', '"maybe"'), "is damaged at line 4"],
      [text.replace('"from":"64Mi"', '"from":[]'), "is damaged at line 1"],
      [text.replace('"jobs":2', '"newEnd":"0a1b"'), "is a search of commits"],
    ]) {
      await user.page.setInputFiles("#search-file", await fileOf("bad.jsonl", content));
      await user.shows("#search-card .refusal", words);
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
  await user.fill({ knownPass: "1", result: "atMost", limit: "5 \u03bcs", unit: "Mi" });
  await user.shows(".refusal", "“Unit” is Mi, but “Limit” is in");
  await user.fill({ unit: "" });
  await user.press("Save the log");
  await user.shows(".refusal", "does not say where its number is");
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
    await user.shows("#search-next", /^Test (64|128)Mi next/);
  },
);
