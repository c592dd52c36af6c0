// Reads and writes the command line's log: JSON Lines, a header and then events. See docs/search.md.

import { Refusal } from "./rpc.js";
import { LIST_FIELDS, PLAIN_FIELDS } from "./search-request.js";
import { asPercentage, BLANK, isProbe, KNOWN } from "./search-state.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").SearchState} SearchState */
/** A probe that was asked for, began or ended. @typedef {{value: string, hasBegun?: boolean, end?: Message, endedOn?: number}} Run */

const FORMAT = "eggladder-search-log";
const VERSION = 4;
/** More than the browser would store, or the server take. */
const MOST_BYTES = 16 << 20;

/** @param {SearchState} state @param {Message} settings Those of its fields. */
export function writeLog({ kept, probes, pending }, settings) {
  const lines = [
    { format: FORMAT, version: VERSION, search: { ...kept, ...settings } },
    ...probes.map((probe) => ({ event: "end", ...probe })),
    ...pending.map(({ value, hasBegun }) => ({ event: hasBegun ? "begin" : "ask", value })),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

/** The search in a log, and whether a torn last line was left out. @param {File} file */
export async function readLog(file) {
  const refusal = (/** @type {string} */ fault) => new Refusal(`${file.name} ${fault}`);
  if (file.size > MOST_BYTES) throw refusal("is over 16 MiB, so only the command line can open it");
  // A crash can leave zeros in place of a write.
  const lines = (await file.text()).split("\n").map((line) => line.replace(/(?<!\0)\0+$/, ""));
  const header = parsed(lines[0]);
  if (header?.format !== FORMAT) throw refusal("is not a search log");

  let version = 0;
  let state = BLANK;
  /** @type {Message} */
  let settings = {};
  /** @type {Run[]} */
  let runs = [];
  const setVersion = (/** @type {number} */ next) => {
    if (!(Number.isInteger(next) && next >= 1 && next <= VERSION))
      throw refusal(`has version ${next}, but this page reads versions 1 to ${VERSION}`);
    version = next;
  };
  const adopt = (/** @type {Message | undefined} */ search, /** @type {number} */ line) => {
    if (search?.newEnd) throw refusal("is a search of commits, which needs their repository");
    // Before version 4, a search with no noise was taken to repeat.
    const repeats = version < 4 && !search?.noise && !search?.shift;
    settings = { ...search, ...(repeats && { noise: "none" }) };
    const adopted = stateOf(settings);
    if (!adopted) throw refusal(`is damaged at line ${line}: its settings are not valid`);
    state = adopted;
  };
  let isUnfinished = false;
  const markUnchecked = () => {
    if (version < 4 && state.noise !== "none" && !isUnfinished)
      for (const { end } of runs) if (end) end.migrated = true;
  };
  setVersion(header.version);
  adopt(version === 1 ? fromVersion1(header.search) : header.search, 1);

  let isTorn = false;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || line.trim() === "") continue;
    const entry = parsed(line);
    if (!isEntry(entry)) {
      isTorn = index === lines.length - 1;
      if (isTorn) break;
      throw refusal(`is damaged at line ${index + 1}: it is not an entry`);
    }
    if (entry.event === "upgrade") {
      markUnchecked();
      setVersion(entry.version);
    }
    if (entry.event === "settings") {
      adopt({ ...entry.search, ...(entry.sameValues && { values: settings.values }) }, index + 1);
      if (version >= 4) for (const { end } of runs) delete end?.migrated;
    }
    // With several probes out at once, a finished search may end by stopping those that are left.
    const isAlone = (settings.jobs ?? 1) === 1 && runs.some((run) => run.hasBegun && !run.end);
    const isStopped = entry.event === "abandon" || entry.outcome === "lost";
    isUnfinished = ["ask", "begin"].includes(entry.event) || (isStopped && isAlone);
    runs = applied(runs, entry, index);
  }
  markUnchecked();
  const probes = /** @type {SearchState["probes"]} */ (runs.flatMap(({ end }) => end ?? []));
  const pending = runs.flatMap(({ value, hasBegun = false, end }) =>
    end ? [] : { value, hasBegun },
  );
  return { state: { ...state, probes, pending }, isTorn };
}

/** @param {string} line @returns {Message | undefined} */
function parsed(line) {
  try {
    // Version 1 counts its candidates in 64 bits, which a number would round.
    return JSON.parse(line.replace(/("candidates":\{"count":)(\d+)/, '$1"$2"'));
  } catch {
    return undefined;
  }
}

/** @param {Message | undefined} entry @returns {entry is Message} */
function isEntry(entry) {
  if (entry?.event === "end") return isProbe(entry);
  if (["settings", "upgrade"].includes(entry?.event)) return true;
  const namesValue = ["ask", "begin", "abandon", "undo"].includes(entry?.event);
  return namesValue && typeof entry?.value === "string";
}

/** The runs after one more event, in the order in which they began. @param {Run[]} runs @param {Message} entry @param {number} line */
function applied(runs, { event, ...end }, line) {
  const { value } = end;
  const same = runs.filter((run) => run.value === value);
  const asked = same.find((run) => !run.end && !run.hasBegun);
  const open = same.find((run) => !run.end && run.hasBegun) ?? asked;
  const updated = (/** @type {Run | undefined} */ old, /** @type {Run} */ run) =>
    old ? runs.with(runs.indexOf(old), run) : [...runs, run];
  if (event === "upgrade") return runs;
  if (event === "ask") return [...runs, { value }];
  if (event === "begin") return updated(asked, { value, hasBegun: true });
  if (event === "end") return updated(open, { value, end, endedOn: line });
  if (event === "abandon") return runs.filter((run) => run !== open);
  // After an undo or new settings, Search says anew what to ask for.
  const ended = same.filter((run) => run.end);
  const undone = ended.sort((one, other) => Number(one.endedOn) - Number(other.endedOn)).at(-1);
  return runs.filter((run) => run !== undone && (run.end || run.hasBegun));
}

/** A search with these settings and no probes. Nothing if they are not valid. @param {Message} settings */
function stateOf(settings) {
  const isSet = (/** @type {[string, any]} */ [, value]) =>
    value !== null && value !== false && value?.length !== 0;
  const set = Object.fromEntries(Object.entries(settings).filter(isSet));
  const { maxFailures, metricUnit, atMost, atLeast, shift, lowest, climb, predict, ...kept } = set;
  /** @type {Message} */
  const state = {
    ...structuredClone(BLANK),
    kind: set.values ? "list" : "range",
    failures: String(maxFailures ?? ""),
    unit: String(metricUnit ?? ""),
    result: ["shift", "atMost", "atLeast"].find((key) => key in set) ?? "",
    limit: String(atMost ?? atLeast ?? ""),
    direction: ["up", "down"].includes(shift) ? shift : "",
    ...{ lowest: lowest === true, climb: climb === true, predict: predict === true, kept },
  };
  // Each is taken out as it is used, which leaves those that only the command line needs.
  for (const name of [...Object.values(PLAIN_FIELDS).flat(), ...LIST_FIELDS].filter(
    (name) => name in set,
  )) {
    if (LIST_FIELDS.includes(name) !== Array.isArray(set[name])) return undefined;
    const text = [set[name]].flat().join(name === "values" ? "\n" : ", ");
    state[name] = PLAIN_FIELDS.fraction.includes(name) ? asPercentage(text) : text;
    delete kept[name];
  }
  if (state.noise === "auto") state.noise = "";
  const isValid =
    (state.values || state.from) && ["", "none", "flaky", "gradual"].includes(state.noise);
  return isValid ? /** @type {SearchState} */ (state) : undefined;
}

/** Version 1's settings, as later versions have them. Nothing if they are not valid. @param {Message | undefined} old */
function fromVersion1(old) {
  const { candidates, known, ...settings } = old ?? {};
  if (!candidates || !Array.isArray(known)) return undefined;
  for (const [key, outcome] of Object.entries(KNOWN))
    settings[key] = known.filter((each) => each?.outcome === outcome).map((each) => each.value);
  if (Array.isArray(candidates)) return { ...settings, values: candidates };
  const { first, step, count } = candidates;
  const areDecimals = [first, step].every((text) => /^-?\d+(\.\d+)?$/.test(text));
  if (!areDecimals || !/^\d+$/.test(count)) return undefined;
  return { ...settings, from: first, step, to: lastOf(String(first), String(step), BigInt(count)) };
}

/** first + step x (count - 1), exactly. @param {string} first @param {string} step @param {bigint} count */
function lastOf(first, step, count) {
  const places = Math.max(...[first, step].map((text) => text.split(".")[1]?.length ?? 0));
  const scaled = (/** @type {string} */ text) => {
    const [whole, fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(places, "0"));
  };
  const last = scaled(first) + scaled(step) * (count - 1n);
  const sign = last < 0n ? "-" : "";
  const digits = String(last < 0n ? -last : last).padStart(places + 1, "0");
  if (places === 0) return sign + digits;
  return `${sign}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}
