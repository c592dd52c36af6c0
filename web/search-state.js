// The search screen's state, and the settings and the request that it stands for.

import { Refusal } from "./rpc.js";
import { limitFrom, numberOf, unitOf } from "./search-numbers.js";
import { quantity } from "./search-units.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./screen.js").Screen<SearchState>} SearchScreen */
/**
 * As a log's `end` line, with any other keys that it had. `isExample` marks an outcome that may be from
 * version 1's example, and is not counted unless the user claims it.
 * @typedef {{value: string, outcome: string, measurements?: string[], isExample?: boolean}} Probe
 */

export const BLANK = {
  kind: "range",
  from: "",
  to: "",
  step: "",
  values: "",
  lowest: false,
  precision: "",
  margin: "",
  failures: "",
  noise: "",
  result: "",
  limit: "",
  predict: false,
  direction: "",
  leastChange: "",
  unit: "",
  guess: "",
  maxProbes: "",
  maxSkips: "",
  confidence: "",
  falseFailRate: "",
  falsePassRate: "",
  knownPass: "",
  knownFail: "",
  knownSkip: "",
  passCost: "",
  failureCost: "",
  setupCost: "",
  baseline: "",
  maxRegression: "",
  climb: false,
  probes: /** @type {Probe[]} */ ([]),
  /** The values that have no outcome yet, in a log that was opened. */
  pending: /** @type {{value: string, hasBegun: boolean}[]} */ ([]),
  /** That log's settings that only the command line uses, such as its command. */
  kept: /** @type {Message} */ ({}),
};
/** @typedef {typeof BLANK} SearchState */

/** Version 1 began with this, and stored it on sight. */
const OLD_EXAMPLE = {
  from: "50",
  to: "500",
  step: "10",
  precision: "40",
  failures: "",
  noise: "NOISE_KIND_GRADUAL",
  probes: [
    { value: "280", outcome: "OUTCOME_BROKEN" },
    { value: "150", outcome: "OUTCOME_SURVIVED" },
  ],
};
/** @type {Record<string, string>} */
const OLD_OUTCOMES = { OUTCOME_SURVIVED: "pass", OUTCOME_BROKEN: "fail", OUTCOME_SKIPPED: "skip" };

/** @param {Message} probe */
export const isProbe = ({ value, outcome, measurements = [] }) =>
  typeof value === "string" &&
  ["pass", "fail", "skip", "lost", "measured"].includes(outcome) &&
  Array.isArray(measurements) &&
  measurements.every((text) => typeof text === "string" && quantity(text));

/** @param {SearchState} state */
export const ownProbes = ({ probes }) => probes.filter((probe) => !probe.isExample);

/** The edit that takes away version 1's example: its outcomes, and its settings that are still there. @param {SearchState} state */
export const withoutExample = (state) => ({
  probes: ownProbes(state),
  precision: state.precision === OLD_EXAMPLE.precision ? "" : state.precision,
  noise: state.noise === OLD_EXAMPLE.noise ? "" : state.noise,
});

/** @type {import("./work.js").Format<SearchState>} */
export const FORMAT = {
  name: "search",
  blank: BLANK,
  untouched: JSON.stringify(OLD_EXAMPLE),
  upgrade(old) {
    /** @type {Probe[]} */
    const probes = old.probes ?? [];
    // Version 1 read numbers as JavaScript does, so also as 1e3 or .5.
    const plain = (/** @type {string} */ text) =>
      /e|^-?\./i.test(text ?? "")
        ? Number(text).toLocaleString("en", { useGrouping: false, maximumFractionDigits: 12 })
        : text;
    // Undo may have taken away the example's second outcome, and left its first.
    const isSame = (/** @type {number} */ index) =>
      JSON.stringify(probes[index]) === JSON.stringify(OLD_EXAMPLE.probes[index]);
    const fromExample = isSame(0) ? 1 + Number(isSame(1)) : 0;
    return {
      ...old,
      from: plain(old.from),
      to: plain(old.to),
      step: plain(old.step),
      precision: Number(old.precision) > 0 ? plain(old.precision) : "",
      probes: probes.map(({ value, outcome }, index) => ({
        value,
        outcome: OLD_OUTCOMES[outcome],
        isExample: index < fromExample || undefined,
      })),
    };
  },
  isSound: ({ probes, pending }) =>
    probes.every(isProbe) && pending.every(({ value }) => typeof value === "string"),
};

/** The words of `data-when` that hold. A field with none of them is hidden, and not read. @param {SearchState} state */
export function situation({ kind, noise, result }) {
  const words = [kind];
  if (result === "shift") words.push("shift");
  else words.push(result ? "limit" : "verdict");
  if (noise) words.push("noise");
  if (noise === "NOISE_KIND_FLAKY") words.push("flaky");
  return words;
}

/** One item a line, or with commas between them if there is only one line. @param {string} text */
export const items = (text) =>
  text
    .split(text.trim().includes("\n") ? "\n" : ",")
    .map((item) => item.trim())
    .filter(Boolean);

/** The probes that were known before the search, each with the name of its field. @param {SearchState} state */
export const givenProbes = (state) =>
  /** @type {const} */ ([
    ["knownPass", "pass"],
    ["knownFail", "fail"],
    ["knownSkip", "skip"],
  ]).flatMap(([name, outcome]) => items(state[name]).map((value) => ({ name, value, outcome })));

/** All the probes that Search is sent, in its order. @param {SearchState} state @returns {Probe[]} */
export const sentProbes = (state) => [...givenProbes(state), ...ownProbes(state)];

/** @param {Probe} probe @param {SearchState} state */
function probeMessage({ value, outcome, measurements }, state) {
  const number = (/** @type {string} */ measurement) => {
    const converted = numberOf(measurement, state);
    if (converted !== undefined) return converted;
    const recorded = `${JSON.stringify(measurement)}, which ${JSON.stringify(value)} gave`;
    throw new Refusal(`unit is needed, and must suit both the limit and ${recorded}`, "unit");
  };
  return {
    value,
    outcome: `PROBE_OUTCOME_${outcome.toUpperCase()}`,
    measurements: measurements?.map(number),
  };
}

/** The `SearchRequest` of what is on screen. @param {SearchScreen} screen @returns {Message} */
export function currentRequest({ state, fields }) {
  const { result, lowest, climb, predict } = state;
  const text = (/** @type {string} */ name) => fields.text(name);
  const unless = (/** @type {Message} */ message) =>
    Object.values(message).some((value) => value !== undefined) ? message : undefined;
  if (text("maxRegression") && !text("baseline"))
    throw new Refusal("maxRegression needs baseline", "maxRegression", "baseline");
  if (!result && state.probes.some((probe) => probe.outcome === "measured"))
    throw new Refusal("result must be a number, since numbers are recorded", "result");
  if (result === "shift" && ownProbes(state).some((probe) => probe.outcome === "pass"))
    throw new Refusal(
      "result cannot be a shift, since passes with no number are recorded",
      "result",
    );

  /** @type {Message} */
  const request =
    state.kind === "list"
      ? { list: { values: items(text("values") ?? "") } }
      : { range: { from: text("from"), to: text("to"), step: text("step") } };
  if (result === "shift")
    request.shift = { direction: text("direction"), leastChange: fields.fraction("leastChange") };
  else if (result)
    request.limit = {
      [result]: limitFrom(text("limit") ?? "", state),
      predict: predict || undefined,
    };
  const confidence = fields.fraction("confidence");
  if (state.noise || confidence !== undefined) {
    request.noise = {
      kind: state.noise || "NOISE_KIND_AUTO",
      confidence,
      falseBreakRate: fields.fraction("falseFailRate"),
      falseSurvivalRate: fields.fraction("falsePassRate"),
    };
  }
  return {
    ...request,
    lowest: lowest || undefined,
    precision: text("precision"),
    margin: text("margin"),
    guess: text("guess"),
    maxFailures: fields.count("failures"),
    maxProbes: fields.count("maxProbes"),
    maxSkips: fields.count("maxSkips"),
    climb: climb || undefined,
    costs: unless({ survived: fields.count("passCost"), broken: fields.count("failureCost") }),
    setupCost: fields.number("setupCost"),
    baseline: unless({ value: text("baseline"), tolerance: text("maxRegression") }),
    measurementUnit: (result && unitOf(state)) || undefined,
    probes: [
      ...givenProbes(state).map((known) => ({ ...probeMessage(known, state), given: true })),
      // So that an outcome outside today's values still counts as spent.
      ...ownProbes(state).map((made) => ({ ...probeMessage(made, state), carriedOver: true })),
    ],
  };
}
