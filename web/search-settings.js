// Translates between the screen's fields and a log's settings, which are the command line's flags.

import { BLANK, items } from "./search-state.js";
import { isUnit, quantity } from "./search-units.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").SearchState} SearchState */

/** The settings whose field has the same name, and holds their text. */
const SAME_NAMES = [
  ...["from", "to", "step", "precision", "margin", "guess", "maxProbes", "maxSkips", "confidence"],
  ...["falseFailRate", "falsePassRate", "leastChange", "passCost", "failureCost", "setupCost"],
  ...["baseline", "maxRegression"],
];
const SWITCHES = ["lowest", "climb", "predict"];
const KNOWN = { knownPass: "pass", knownFail: "fail", knownSkip: "skip" };
const NOISES = ["auto", "flaky", "gradual"];
const DIRECTIONS = ["up", "down", "either"];
const VERSION_2_KEYS = [
  ...["from", "to", "step", "values", "lowest", "precision", "margin", "maxFailures", "maxProbes"],
  ...["guess", "jobs", "failureCost", "passCost", "knownPass", "knownFail", "knownSkip", "noise"],
  ...["confidence", "falseFailRate", "falsePassRate", "timeoutMillis", "placeholder", "command"],
];

/** @param {Message} settings */
export const needsVersion3 = (settings) =>
  settings.noise === "auto" || !Object.keys(settings).every((key) => VERSION_2_KEYS.includes(key));

/** Without what a log leaves out as not set. @param {Message} settings */
const onlySet = (settings) =>
  Object.fromEntries(
    Object.entries(settings).filter(
      ([, value]) => value !== undefined && value !== null && value !== false && value.length !== 0,
    ),
  );

/** @param {SearchState} state @param {Message} request What `state` stands for, so has been checked. */
export function settingsOf(state, request) {
  const { range, list, noise, shift, limit, costs, baseline } = request;
  const lastWord = (/** @type {string} */ name) => name.split("_").at(-1)?.toLowerCase();
  const bound = quantity(state.limit);
  const settings = {
    ...state.kept,
    ...range,
    values: list?.values,
    lowest: request.lowest,
    precision: request.precision,
    margin: request.margin,
    maxFailures: request.maxFailures,
    maxProbes: request.maxProbes,
    maxSkips: request.maxSkips,
    climb: request.climb,
    guess: request.guess,
    passCost: costs?.survived,
    failureCost: costs?.broken,
    setupCost: request.setupCost,
    knownPass: items(state.knownPass),
    knownFail: items(state.knownFail),
    knownSkip: items(state.knownSkip),
    noise: lastWord(state.noise),
    confidence: noise?.confidence,
    falseFailRate: noise?.falseBreakRate,
    falsePassRate: noise?.falseSurvivalRate,
    baseline: baseline?.value,
    maxRegression: baseline?.tolerance,
    predict: limit?.predict,
    shift: shift && (lastWord(state.direction) || "either"),
    leastChange: shift?.leastChange,
    ...(limit && { [state.result]: `${bound?.digits}${bound?.unit}` }),
  };
  if (!state.result) return onlySet({ ...settings, metric: undefined, metricFile: undefined });
  const unit = state.unit.trim();
  return onlySet({ ...settings, metricUnit: isUnit(unit) ? unit : undefined });
}

/** A search with these settings and no probes. Nothing if they are not valid. @param {Message} settings */
export function stateOf(settings) {
  // Each is taken out as it is used, which leaves those that only the command line needs.
  const kept = onlySet(settings);
  const take = (/** @type {string} */ key) => {
    const value = kept[key];
    delete kept[key];
    return value;
  };
  /** @type {Message} */
  const state = { ...structuredClone(BLANK), kept };
  for (const key of SAME_NAMES) state[key] = String(take(key) ?? "");
  for (const key of SWITCHES) state[key] = take(key) === true;
  for (const key of ["values", ...Object.keys(KNOWN)]) {
    const list = take(key) ?? [];
    if (!Array.isArray(list)) return undefined;
    state[key] = list.join(key === "values" ? "\n" : ", ");
  }
  if (state.values) state.kind = "list";
  else if (!state.from) return undefined;
  state.failures = String(take("maxFailures") ?? "");
  state.unit = String(take("metricUnit") ?? "");

  const noise = take("noise");
  if (noise && !NOISES.includes(noise)) return undefined;
  if (noise) state.noise = `NOISE_KIND_${noise.toUpperCase()}`;
  for (const bound of ["atMost", "atLeast"].filter((key) => key in kept)) {
    state.result = bound;
    state.limit = String(take(bound));
  }
  const shift = take("shift");
  if (shift && !DIRECTIONS.includes(shift)) return undefined;
  if (shift) state.result = "shift";
  if (shift && shift !== "either") state.direction = `SHIFT_DIRECTION_${shift.toUpperCase()}`;
  return /** @type {SearchState} */ (state);
}

/** Version 1's settings, as later versions have them. Nothing if they are not valid. @param {Message | undefined} old */
export function fromVersion1(old) {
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
