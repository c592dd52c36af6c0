// Reads the search screen's fields as settings, which are what a log holds, and puts those to Search.

import { call, Refusal } from "./rpc.js";
import { givenProbes, items, KNOWN } from "./search-state.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").Probe} Probe */
/** @typedef {import("./search-state.js").SearchScreen} SearchScreen */

/** The fields that have their setting's name, by how they are read. */
export const PLAIN_FIELDS = {
  text: [
    "from",
    "to",
    "step",
    "precision",
    "margin",
    "guess",
    "noise",
    "baseline",
    "maxRegression",
  ],
  count: ["maxProbes", "maxSkips", "passCost", "failureCost"],
  number: ["setupCost"],
  fraction: ["confidence", "falseFailRate", "falsePassRate", "leastChange"],
};
export const LIST_FIELDS = ["values", ...Object.keys(KNOWN)];

/** The units that the command line's `--metric` implies. @type {Record<string, string>} */
const METRIC_UNITS = { seconds: "s", "peak-memory": "B" };

/** @param {SearchScreen} screen @param {string} name */
function list(screen, name) {
  const text = screen.fields.text(name) ?? "";
  const doubtful = !text.includes("\n") && /[\d.]+,\d[\d.]*/.exec(text)?.[0];
  if (!doubtful) return text ? items(text) : undefined;
  const advice = `If it is one number, write it with no comma`;
  const refusal = new Refusal(
    `${name} has ${doubtful}, which may be one value or two. ${advice}`,
    name,
  );
  const part = () => screen.change({ [name]: text.replace(/,(?=\S)/g, ", ") });
  refusal.remedies = { "Each comma parts two values": part };
  throw refusal;
}

/** The command line's flags for what is on screen. Those that are not set are undefined. @param {SearchScreen} screen @returns {Message} */
export function currentSettings(screen) {
  const { fields, state } = screen;
  const { result, lowest, climb, predict, probes } = state;
  const has = (/** @type {string} */ outcome) => probes.some((probe) => probe.outcome === outcome);
  if (fields.text("maxRegression") && !fields.text("baseline"))
    throw new Refusal("maxRegression needs baseline", "maxRegression", "baseline");
  if (!result && has("measured"))
    throw new Refusal("result must be a number, since numbers are recorded", "result");
  if (result === "shift" && has("pass"))
    throw new Refusal(
      "result cannot be a shift, since passes with no number are recorded",
      "result",
    );

  /** @type {Message} */
  const settings = { lowest: lowest || undefined, climb: climb || undefined };
  for (const way of /** @type {const} */ (["text", "count", "number", "fraction"]))
    for (const name of PLAIN_FIELDS[way]) settings[name] = fields[way](name);
  for (const name of LIST_FIELDS) settings[name] = list(screen, name);
  settings.maxFailures = fields.count("failures");
  if (result === "shift") settings.shift = fields.text("direction") ?? "either";
  else if (result) {
    settings[result] = fields.text("limit");
    settings.predict = predict || undefined;
  }
  return settings;
}

/** The `SearchRequest` of what is on screen. @param {SearchScreen} screen @param {Probe[]} probes @returns {Message} */
export function currentRequest(screen, probes = screen.state.probes) {
  const { state } = screen;
  const settings = currentSettings(screen);
  const { from, to, step, values, noise, shift, lowest, precision, margin, guess } = settings;
  const { maxFailures, maxProbes, maxSkips, climb, setupCost } = settings;
  const unlessEmpty = (/** @type {Message} */ message) =>
    Object.values(message).some((value) => value !== undefined) ? message : undefined;
  const message = (/** @type {Probe} */ { value, outcome, measurements, migrated }) => ({
    value,
    outcome: `PROBE_OUTCOME_${outcome.toUpperCase()}`,
    readings: measurements,
    migrated,
  });
  const { migrated } = probes.at(0) ?? {};
  return {
    ...(values ? { list: { values } } : { range: { from, to, step } }),
    ...{ lowest, precision, margin, guess, maxFailures, maxProbes, maxSkips, climb, setupCost },
    noise: unlessEmpty({
      kind: noise && `NOISE_KIND_${noise.toUpperCase()}`,
      confidence: settings.confidence,
      falseBreakRate: settings.falseFailRate,
      falseSurvivalRate: settings.falsePassRate,
    }),
    limit: unlessEmpty({
      atMostText: settings.atMost,
      atLeastText: settings.atLeast,
      predict: settings.predict,
    }),
    shift: shift && {
      direction: shift === "either" ? undefined : `SHIFT_DIRECTION_${shift.toUpperCase()}`,
      leastChange: settings.leastChange,
    },
    costs: unlessEmpty({ survived: settings.passCost, broken: settings.failureCost }),
    baseline: unlessEmpty({ value: settings.baseline, tolerance: settings.maxRegression }),
    measurementUnit: state.result
      ? state.unit.trim() || METRIC_UNITS[state.kept.metric]
      : undefined,
    probes: [
      ...givenProbes(state).map((known) => ({ ...message({ ...known, migrated }), given: true })),
      // So that an outcome outside today's values still counts as spent.
      ...probes.map((made) => ({ ...message(made), carriedOver: true })),
    ],
  };
}

/** Which of a request's probes a path is in. @param {string} path */
export const indexIn = (path) => Number(/^probes\[(\d+)\]/.exec(path)?.[1]);

/** The words and the action of a button that searches from the other end. @param {SearchScreen} screen @returns {[string, () => void]} */
export function turnRound(screen) {
  const { lowest } = screen.state;
  return [
    `Find the ${lowest ? "highest" : "lowest"} that passes`,
    () => screen.change({ lowest: !lowest }),
  ];
}

/** The same refusal of a probe, for the field that the probe came from. @param {Refusal} refusal @param {string} name */
export const movedTo = ({ message, paths: [path, ...others] }, name) =>
  new Refusal(message.replace(path, name), name, ...others);

/** Calls Search, and points its refusals of probes at what can mend them. @param {SearchScreen} screen @param {Message} request @param {AbortSignal} signal */
export async function plan(screen, request, signal) {
  try {
    return await call("EggDrop/Search", request, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.reason === "CONTRADICTORY_HISTORY") {
      const refusal = new Refusal(`${error.message}. Take back the wrong one, or:`);
      const allow = () => screen.change({ noise: "" });
      refusal.remedies = Object.fromEntries([
        ["Allow that the test may vary", allow],
        turnRound(screen),
      ]);
      throw refusal;
    }
    const given = givenProbes(screen.state)[indexIn(error.paths[0] ?? "")];
    throw given ? movedTo(error, given.name) : error;
  }
}
