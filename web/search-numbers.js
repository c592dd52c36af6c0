// The numbers of a search with a limit or a shift: those that are typed, and their one unit.

import { Refusal } from "./rpc.js";
import { converted, isUnit, quantity } from "./search-units.js";

/** @typedef {import("./search-state.js").SearchState} SearchState */

/** The units that the command line's `--metric` implies. @type {Record<string, string>} */
const METRIC_UNITS = { seconds: "s", "peak-memory": "B" };

/** The unit of a number that names none. @param {SearchState} state */
const bareUnit = ({ unit, kept }) => unit.trim() || (METRIC_UNITS[kept.metric] ?? "");

/** The unit that Search is given every number in. @param {SearchState} state */
export function unitOf(state) {
  if (state.result !== "shift") return quantity(state.limit)?.unit || bareUnit(state);
  const first = state.probes.find((probe) => probe.measurements?.length)?.measurements?.[0];
  return bareUnit(state) || (quantity(first ?? "")?.unit ?? "");
}

/** @param {string} text @param {SearchState} state */
export function limitFrom(text, state) {
  const limit = quantity(text);
  if (!limit) {
    const rule = "must be a number, such as 250 or 250ms";
    throw new Refusal(`limit is ${JSON.stringify(text)}, but ${rule}`, "limit");
  }
  const bare = bareUnit(state);
  if (bare && limit.unit && converted(1, bare, limit.unit) === undefined)
    throw new Refusal(`unit is ${bare}, but limit is in ${limit.unit}`, "unit", "limit");
  return Number(limit.digits);
}

/** Nothing if it cannot be given in the search's unit. @param {string} measurement @param {SearchState} state */
export function numberOf(measurement, state) {
  const { digits, unit = "" } = quantity(measurement) ?? {};
  return converted(Number(digits), unit || bareUnit(state), unitOf(state));
}

/**
 * Typed measurements, with spaces between them. A comma could be a decimal point, so it needs a space
 * after it. Each gets a unit if the search has one, so that it keeps its meaning when that changes.
 * @param {string} text @param {SearchState} state
 */
export function typedMeasurements(text, state) {
  const assumed = bareUnit(state) || unitOf(state);
  const refusal = (/** @type {string} */ rule) =>
    new Refusal(`measured is ${JSON.stringify(text)}, but must be ${rule}`, "measured");
  const words = text.split(/,?\s+(?=[-+.\d])/);
  const measurements = words.map((word) => {
    // A unit of the user's own, such as "rps", is only a label.
    const hasLabel = assumed !== "" && !isUnit(assumed) && word.endsWith(assumed);
    const typed = quantity(hasLabel ? word.slice(0, -assumed.length) : word);
    if (!typed) throw refusal("a number such as 12.5, or several with spaces between them");
    return typed.digits + (typed.unit || (isUnit(assumed) ? assumed : ""));
  });
  // The first measurement of a shift may set the unit.
  const recorded = {
    ...state,
    probes: [...state.probes, { value: "", outcome: "", measurements }],
  };
  if (measurements.every((each) => numberOf(each, recorded) !== undefined)) return measurements;
  const unit = unitOf(recorded);
  throw refusal(unit ? `a number of ${unit}` : "a number with no unit, as the search has none");
}
