// The search screen's state, and how what earlier releases stored becomes that.

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./screen.js").Screen<SearchState>} SearchScreen */
/**
 * As a log's `end` line, with any other keys that it had.
 * @typedef {{value: string, outcome: string, measurements?: string[], migrated?: boolean}} Probe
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
  /** What the fields that have been edited since the last outcome held then. */
  earlier: /** @type {Message} */ ({}),
  /** The values that have no outcome yet, in a log that was opened. */
  pending: /** @type {{value: string, hasBegun: boolean}[]} */ ([]),
  /** That log's settings that only the command line uses, such as its command. */
  kept: /** @type {Message} */ ({}),
};
/** @typedef {typeof BLANK} SearchState */

/** The outcome that each field of known values stands for. */
export const KNOWN = { knownPass: "pass", knownFail: "fail", knownSkip: "skip" };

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
  ["pass", "fail", "skip", "lost", "measured"].includes(outcome) &&
  Array.isArray(measurements) &&
  [value, ...measurements].every((text) => typeof text === "string");

/** @type {import("./work.js").Format<SearchState>} */
export const FORMAT = {
  name: "search",
  blank: BLANK,
  untouched: JSON.stringify(OLD_EXAMPLE),
  upgrades: [fromVersion1, fromVersion2],
  isSound: ({ probes, pending }) =>
    probes.every(isProbe) && pending.every(({ value }) => typeof value === "string"),
};

/** @param {Message} old */
function fromVersion1(old) {
  /** @type {Probe[]} */
  const probes = old.probes ?? [];
  // Version 1 read numbers as JavaScript does, so also as 1e3 or .5.
  const plain = (/** @type {string} */ text) =>
    /e|^-?\./i.test(text ?? "")
      ? Number(text).toLocaleString("en", { useGrouping: false, maximumFractionDigits: 12 })
      : text;
  // No one ran the example's probes. Undo may have taken away its second, and left its first.
  const isSame = (/** @type {number} */ index) =>
    JSON.stringify(probes[index]) === JSON.stringify(OLD_EXAMPLE.probes[index]);
  const own = probes.slice(isSame(0) ? 1 + Number(isSame(1)) : 0);
  return {
    ...old,
    from: plain(old.from),
    to: plain(old.to),
    step: plain(old.step),
    precision: Number(old.precision) > 0 ? plain(old.precision) : "",
    probes: own.map(({ value, outcome }) => ({ value, outcome: OLD_OUTCOMES[outcome] })),
  };
}

/** Version 2 checked no answer, and took a search with no noise to repeat. @param {Message} old */
function fromVersion2(old) {
  const { noise = "", direction = "", result, leastChange, probes = [] } = old;
  const lastWord = (/** @type {string} */ name) => name.replace(/.*_/, "").toLowerCase();
  const repeats = !noise && result !== "shift";
  // Every comma parted a list of one line. One as in 5,000 was misread, so is left to be refused.
  const lists = ["values", ...Object.keys(KNOWN)]
    .filter((name) => old[name]?.trim().includes("\n") === false)
    .map((name) => [name, old[name].replace(/(?<=\d),(?=\d)(?!0\d\d)/g, ", ")]);
  return {
    ...old,
    ...Object.fromEntries(lists),
    noise: repeats ? "none" : lastWord(noise).replace("auto", ""),
    direction: lastWord(direction),
    leastChange: Number(leastChange) >= 1 ? asPercentage(leastChange) : leastChange,
    probes: /** @type {Message[]} */ (probes)
      .filter((probe) => !probe.isExample)
      .map((probe) => (repeats ? probe : { ...probe, migrated: true })),
  };
}

/** @param {number | string} fraction */
export const asPercentage = (fraction) => `${Number((100 * Number(fraction)).toPrecision(15))}%`;

/** One item a line, or with commas between them if there is only one line. @param {string} text */
export const items = (text) =>
  text
    .split(text.trim().includes("\n") ? "\n" : ",")
    .map((item) => item.trim())
    .filter(Boolean);

/** The probes that were known before the search, each with the name of its field. @param {Message} state */
export const givenProbes = (state) =>
  Object.entries(KNOWN).flatMap(([name, outcome]) =>
    items(state[name]).map((value) => ({ name, value, outcome })),
  );
