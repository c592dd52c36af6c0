// Puts what Search says into sentences.

import { percent } from "./digits.js";
import { counted } from "./dom.js";
import { unitOf } from "./search-numbers.js";
import { ownProbes } from "./search-state.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").SearchState} SearchState */

/** @type {Record<string, string>} */
const ENDINGS = {
  SEARCH_STATUS_FOUND: "Found",
  SEARCH_STATUS_ALL_PASSED: "Every value passes",
  SEARCH_STATUS_ALL_FAILED: "No value passes",
  SEARCH_STATUS_SKIPPED_AT_THRESHOLD: "Only skipped values could tell more",
  SEARCH_STATUS_OUT_OF_FAILURES: "The failures are spent",
  SEARCH_STATUS_PREDICTED: "Predicted",
  SEARCH_STATUS_NO_SHIFT: "The number did not shift",
};

/** @param {Message} answer */
export const ending = (answer) => ENDINGS[answer.status] ?? "Inconclusive";

/** What is known, and then any notes. @param {Message} answer @param {SearchState} state @returns {string[]} */
export function paragraphs(answer, state) {
  const { safe, recommended, failuresLeft, regressed, worstCase, likeliest } = answer;
  const facts = state.result === "shift" ? shift(answer, state) : [threshold(answer, state)];
  if (answer.status === "SEARCH_STATUS_PREDICTED")
    facts.push(`The limit is predicted to hold as far as ${likeliest}.`);
  if (safe && state.noise) facts.push(`${safe} is safe to run at.`);
  if (recommended) facts.push(`With the margin, use ${recommended}.`);
  if (regressed !== undefined)
    facts.push(`That is ${regressed ? "a" : "no"} regression from ${state.baseline}.`);
  if (answer.status === "SEARCH_STATUS_SEARCHING") {
    if (worstCase?.probes) facts.push(testsToCome(worstCase.probes, state));
    if (failuresLeft !== undefined) facts.push(`${counted(failuresLeft, "more test")} may fail.`);
  }
  /** @type {Message[]} */
  const notes = answer.notes ?? [];
  // The first sentence has already said that the test must repeat.
  const fresh = notes.filter((note) => note.reason !== "ASSUMED_REPEATABLE");
  return [facts.join(" "), ...fresh.map((note) => note.message)];
}

/** @param {string} most In the worst case. @param {SearchState} state */
function testsToCome(most, state) {
  const spent = ownProbes(state).filter((probe) => probe.outcome !== "lost").length;
  const left = Number(state.maxProbes || Infinity) - spent;
  if (left >= Number(most)) return `It takes at most ${counted(most, "more test")}.`;
  return `It may need ${counted(most, "more test")}, but “Most tests” leaves ${left}.`;
}

/** @param {Message} answer @param {SearchState} state */
function threshold({ lastPass, firstFail, doubt, candidates, confidence }, state) {
  const { lowest, noise } = state;
  const probes = ownProbes(state);
  const after = `After ${counted(probes.length, "test")},`;
  if (lastPass === undefined && firstFail === undefined) {
    const { first, last, count } = candidates;
    if (count === "1") return `The only value to test is ${first}.`;
    const span = lowest ? `${last} to ${first}` : `${first} to ${last}`;
    const values = count ? `${count} values from ${span}` : `values from ${first} up`;
    return `${probes.length ? `${after} the` : "The"} answer may be any of the ${values}.`;
  }
  const surety = noise ? howSure(confidence) : "if the test repeats";
  if (lastPass === undefined && !doubt) return `${after} none of these values passes, ${surety}.`;
  let where;
  if (!doubt) where = lastPass;
  else if (lastPass === undefined) where = `at ${lowest ? "least" : "most"} ${doubt.last}, or none`;
  else if (doubt.last === undefined) where = `at least ${lastPass}`;
  else where = lowest ? `from ${doubt.last} to ${lastPass}` : `from ${lastPass} to ${doubt.last}`;
  return `${after} the ${lowest ? "lowest" : "highest"} value that passes is ${where}, ${surety}.`;
}

/** @param {Message} answer @param {SearchState} state */
function shift({ status, lastPass, firstFail, change, confidence }, state) {
  const unit = unitOf(state);
  const after = `After ${counted(ownProbes(state).length, "test")},`;
  if (status === "SEARCH_STATUS_NO_SHIFT")
    return [`${after} no shift is seen, ${howSure(confidence)}.`];
  if (lastPass === undefined || firstFail === undefined)
    return ["It is not known where the number shifts."];
  const facts = [
    `${after} the number shifts between ${lastPass} and ${firstFail}, ${howSure(confidence)}.`,
  ];
  if (change) {
    const level = (/** @type {number} */ number) =>
      `${Number(number.toPrecision(4))} ${unit}`.trim();
    facts.push(`It goes from about ${level(change.before)} to about ${level(change.after)}.`);
  }
  return facts;
}

/** @param {number | undefined} confidence */
const howSure = (confidence) =>
  confidence === undefined ? "with no known confidence" : `with ${percent(confidence)} confidence`;
