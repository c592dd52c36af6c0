// Opens and saves a search as the command line's log.

import { byId, html, show } from "./dom.js";
import { download, onFile } from "./hands.js";
import { call, quoted, Refusal } from "./rpc.js";
import { readLog, writeLog } from "./search-log.js";
import { currentRequest, currentSettings, plan } from "./search-request.js";
import { givenProbes } from "./search-state.js";

/** @typedef {import("./search-state.js").SearchScreen} SearchScreen */

/** @param {SearchScreen} screen */
export function setUpLog(screen) {
  byId("search-save").onclick = () => screen.jobs.act("save", (signal) => save(screen, signal));
  onFile("search-file", "search-card", (file) =>
    screen.jobs.act("open", async () => {
      const { state, isTorn } = await readLog(file);
      const torn = isTorn ? " Its last line was cut short, and is left out." : "";
      screen.openBeside(state, `Opened ${file.name} as a new search.${torn}`);
    }),
  );
}

/** Writes no log whose settings the command line would refuse, as it then opens none of it. @param {SearchScreen} screen @param {AbortSignal} signal */
async function save(screen, signal) {
  const { state } = screen;
  const { result, unit, kept } = state;
  if ((kept.command || kept.metric) && Boolean(result) !== Boolean(kept.metric))
    throw new Refusal("The log's command gives another kind of result. Press “Forget those”.");
  const request = currentRequest(screen, []);
  const { measurementUnit } = await plan(screen, request, signal);
  // A log's known values must be candidates, unless a percentage picks those.
  for (const { name, value } of request.precision?.endsWith("%") ? [] : givenProbes(state)) {
    const probes = [{ value, outcome: "PROBE_OUTCOME_SKIP", given: true }];
    const { skipped } = await call("EggDrop/Search", { ...request, probes }, signal);
    if (!skipped)
      throw new Refusal(`${name} has ${value}, but a log needs one of the search's values`, name);
  }
  const metricUnit = unit.trim() ? measurementUnit : undefined;
  download("search.jsonl", writeLog(state, { ...currentSettings(screen), metricUnit }));
  const metric = result && !kept.metric ? " --metric last-line" : "";
  const test = kept.command
    ? [kept.command].flat().map(String).map(quoted).join(" ")
    : "COMMAND {}";
  const command = `eggladder search --log search.jsonl${metric} -- ${test}`;
  const lost =
    result && unit.trim() && !metricUnit
      ? ` The log leaves out “${unit}”, as it is no size or time.`
      : "";
  show(
    "search-then",
    `Saved.${lost} To go on at a terminal${kept.command ? "" : ", with your test as COMMAND"}:`,
    html("pre", {}, command),
  );
}
