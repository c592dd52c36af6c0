// Puts what Search says into sentences.

import { percent } from "./digits.js";
import { counted } from "./dom.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").SearchState} SearchState */

/** @param {Message} answer @returns {Message[]} */
const notesOf = (answer) => answer.notes ?? [];
/** @param {Message} answer @param {string} reason */
const hasNote = (answer, reason) => notesOf(answer).some((note) => note.reason === reason);

/** The heading of a search that has ended. @param {Message} answer @param {SearchState} state */
export function ending(answer, { result }) {
  const { status, lastPass, firstFail, likeliest, candidates, shifts = [] } = answer;
  const shift = shifts.length > 1 ? `${shifts.length} shifts` : `a shift at ${firstFail}`;
  const found = result === "shift" ? shift : (lastPass ?? `${firstFail} fails`);
  /** @type {Record<string, string>} */
  const endings = {
    SEARCH_STATUS_FOUND: `Found: ${found}${hasNote(answer, "NOT_CHECKED") ? ", but not checked" : ""}`,
    SEARCH_STATUS_ALL_PASSED: `Even ${candidates.last} passes`,
    SEARCH_STATUS_ALL_FAILED: `Even ${candidates.first} fails`,
    SEARCH_STATUS_SKIPPED_AT_THRESHOLD: "Only skipped values could tell more",
    SEARCH_STATUS_OUT_OF_FAILURES: "The failures are spent",
    SEARCH_STATUS_PREDICTED: `Predicted: the limit holds as far as ${likeliest}`,
    SEARCH_STATUS_NO_SHIFT: "No shift between the two ends",
  };
  return endings[status] ?? "Inconclusive";
}

/** Whether the outcomes are what a search from the wrong end would give. @param {Message} answer @param {SearchState} state */
export const looksReversed = (answer, { result }) =>
  result !== "shift" &&
  (/_ALL_/.test(answer.status) || hasNote(answer, "POOR_FIT") || isCheckingEnd(answer));

/** Whether the outcomes have led to one end, so that only its check is left. @param {Message} answer */
const isCheckingEnd = ({ lastPass, firstFail, candidates }) =>
  lastPass === undefined
    ? firstFail !== undefined && firstFail === candidates.first
    : firstFail === undefined && lastPass === candidates.last;

/** What is known, and then any notes. @param {Message} answer @param {SearchState} state @returns {string[]} */
export function paragraphs(answer, state) {
  const { status, safe, recommended, failuresLeft, regressed, worstCase, probesLeft } = answer;
  const isShift = state.result === "shift";
  const known = isShift ? shift(answer) : threshold(answer, state);
  const { length } = state.probes;
  const facts = [length ? `After ${counted(length, "probe")}, ${known}.` : `So far, ${known}.`];
  if (safe && state.noise !== "none" && status !== "SEARCH_STATUS_SEARCHING")
    facts.push(`${safe} is safe to run at.`);
  if (recommended) facts.push(`With the margin, use ${recommended}.`);
  if (regressed !== undefined)
    facts.push(`That is ${regressed ? "a" : "no"} regression from ${state.baseline}.`);
  if (status === "SEARCH_STATUS_SEARCHING") {
    const most = worstCase?.probes && counted(worstCase.probes, "more probe");
    if (probesLeft < Number(worstCase?.probes))
      facts.push(`It may need ${most}, but “Most probes” leaves ${probesLeft}.`);
    else if (most && state.noise === "none") facts.push(`It takes at most ${most}.`);
    else if (most) facts.push(`If the outcomes agree, it takes at most ${most}, and then a check.`);
    if (failuresLeft !== undefined) facts.push(`${counted(failuresLeft, "more probe")} may fail.`);
  }
  // The first sentence has already said that the test must repeat.
  const notes = notesOf(answer).filter((note) => note.reason !== "ASSUMED_REPEATABLE");
  return [
    facts.join(" "),
    ...(isShift ? steps(answer, state) : []),
    ...notes.map((note) => note.message),
  ];
}

/** @param {Message} answer @param {SearchState} state */
function threshold(answer, { lowest, noise }) {
  const { status, lastPass, firstFail, doubt, candidates } = answer;
  if (lastPass === undefined && firstFail === undefined) {
    const { first, last, count } = candidates;
    if (count === "1") return `the only value to probe is ${first}`;
    const span = lowest ? `${last} to ${first}` : `${first} to ${last}`;
    const values = count ? `${count} values from ${span}` : `values from ${first} up`;
    return `the answer may be any of the ${values}`;
  }
  const surety = noise === "none" ? ", if the test repeats" : howSure(answer);
  if (status === "SEARCH_STATUS_ALL_FAILED" || (lastPass === undefined && !doubt))
    return `the ${lowest ? "highest" : "lowest"} value fails${surety}`;
  if (status === "SEARCH_STATUS_ALL_PASSED")
    return `the ${lowest ? "lowest" : "highest"} value passes${surety}`;
  let where;
  if (!doubt) where = lastPass;
  else if (lastPass === undefined) where = `at ${lowest ? "least" : "most"} ${doubt.last}, or none`;
  else if (doubt.last === undefined) where = `at least ${lastPass}`;
  else where = lowest ? `from ${doubt.last} to ${lastPass}` : `from ${lastPass} to ${doubt.last}`;
  return `the ${lowest ? "lowest" : "highest"} value that passes ${surety ? "is" : "seems to be"} ${where}${surety}`;
}

/** @param {Message} answer */
function shift(answer) {
  const { status, lastPass, firstFail } = answer;
  if (status === "SEARCH_STATUS_NO_SHIFT")
    return `the two ends differ by less than the least change${howSure(answer)}`;
  if (status === "SEARCH_STATUS_FOUND") return `the number shifts as follows${howSure(answer)}`;
  if (lastPass === undefined || firstFail === undefined)
    return "it is not known where the number shifts";
  return `the number seems to shift between ${lastPass} and ${firstFail}`;
}

/** Each step of a shift, with its size. @param {Message} answer @param {SearchState} state */
function steps({ status, shifts, lastPass, firstFail, change, measurementUnit }, { unit }) {
  // A step that was found and not checked is not among `shifts`.
  const found =
    status === "SEARCH_STATUS_FOUND"
      ? [{ lastBefore: lastPass, firstAfter: firstFail, ...change }]
      : [];
  const level = (/** @type {number | undefined} */ number) =>
    number === undefined
      ? "a crash"
      : `${Number(number.toPrecision(4))} ${measurementUnit ?? unit}`.trim();
  const signed = new Intl.NumberFormat("en", {
    style: "percent",
    signDisplay: "always",
    maximumSignificantDigits: 2,
  });
  return /** @type {Message[]} */ (shifts ?? found).map(
    ({ lastBefore, firstAfter, before, after }) => {
      const share = (after - before) / Math.abs(before);
      const size = Number.isFinite(share) ? ` (${signed.format(share)})` : "";
      return `From ${lastBefore} to ${firstAfter}: ${level(before)} becomes ${level(after)}${size}.`;
    },
  );
}

/** @param {Message} answer */
const howSure = ({ confidence }) =>
  confidence === undefined ? "" : `, with ${percent(confidence)} confidence`;
