// Reads and writes the command line's log: JSON Lines, a header and then events. See docs/search.md.

import { Refusal } from "./rpc.js";
import { fromVersion1, needsVersion3, settingsOf, stateOf } from "./search-settings.js";
import { isProbe, ownProbes } from "./search-state.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").SearchState} SearchState */

const FORMAT = "eggladder-search-log";
const VERSIONS = [1, 2, 3];
/** More than the browser would store, or the server take. */
const MOST_BYTES = 16 << 20;

/** @param {SearchState} state @param {Message} request What `state` stands for. */
export function writeLog(state, request) {
  const search = settingsOf(state, request);
  const probes = ownProbes(state);
  const hasNewOutcome = probes.some(({ outcome }) => ["lost", "measured"].includes(outcome));
  const lines = [
    { format: FORMAT, version: hasNewOutcome || needsVersion3(search) ? 3 : 2, search },
    ...probes.map((probe) => ({ event: "end", ...probe })),
    ...state.pending.map(({ value, hasBegun }) => ({ event: hasBegun ? "begin" : "ask", value })),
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

  const checkVersion = (/** @type {number} */ version) => {
    if (VERSIONS.includes(version)) return;
    throw refusal(`has version ${version}, but this page reads versions 1 to ${VERSIONS.at(-1)}`);
  };
  const checked = (/** @type {Message | undefined} */ search, /** @type {number} */ line) => {
    if (search?.newEnd) throw refusal("is a search of commits, which needs their repository");
    const settings = search && stateOf(search);
    if (!settings) throw refusal(`is damaged at line ${line}: its settings are not valid`);
    return settings;
  };
  checkVersion(header.version);
  let search = header.version === 1 ? fromVersion1(header.search) : header.search;
  let settings = checked(search, 1);

  const history = new History();
  let isTorn = false;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || line.trim() === "") continue;
    const entry = parsed(line);
    if (!isEntry(entry)) {
      isTorn = index === lines.length - 1;
      if (isTorn) break;
      throw refusal(`is damaged at line ${index + 1}: it is not an entry`);
    }
    if (entry.event === "upgrade") checkVersion(entry.version);
    if (entry.event === "settings") {
      search = entry.sameValues ? { ...entry.search, values: search.values } : entry.search;
      settings = checked(search, index + 1);
    }
    history.apply(entry, index);
  }
  return { state: { ...settings, ...history.state() }, isTorn };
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

/** What the events add up to, by the rules of src/cli/search/log/history.rs. */
class History {
  /**
   * `order` is the line on which a probe was asked for or began, and `basis` is how many outcomes it
   * was chosen from.
   * @type {{value: string, hasBegun: boolean, order: number, basis: number}[]}
   */
  #pending = [];
  /** In the order in which they ended. @type {{probe: Message, order: number, basis?: number}[]} */
  #ended = [];

  /** @param {Message} entry @param {number} order */
  apply({ event, ...probe }, order) {
    const { value } = probe;
    const basis = this.#ended.length;
    if (event === "ask") {
      this.#pending.push({ value, hasBegun: false, order, basis });
    } else if (event === "begin") {
      const asked = this.#pending.find((each) => each.value === value && !each.hasBegun);
      if (asked) asked.hasBegun = true;
      else this.#pending.push({ value, hasBegun: true, order, basis });
    } else if (event === "end") {
      const settled = this.#settle(value);
      this.#ended.push({ probe, order: settled?.order ?? order, basis: settled?.basis });
    } else if (event === "abandon") {
      this.#settle(value);
    } else if (event === "undo") {
      this.#undo(value);
    } else if (event === "settings") {
      this.#pending = this.#pending.filter((each) => each.hasBegun);
    }
  }

  state() {
    const begunFirst = this.#ended.toSorted((one, other) => one.order - other.order);
    return {
      probes: /** @type {SearchState["probes"]} */ (begunFirst.map(({ probe }) => probe)),
      pending: this.#pending.map(({ value, hasBegun }) => ({ value, hasBegun })),
    };
  }

  /** @param {string} value */
  #settle(value) {
    const matching = this.#pending.filter((each) => each.value === value);
    const settled = matching.find((each) => each.hasBegun) ?? matching.at(0);
    this.#pending = this.#pending.filter((each) => each !== settled);
    return settled;
  }

  /** The value is asked for again, and what was asked on the strength of its outcome is not. @param {string} value */
  #undo(value) {
    const index = this.#ended.findLastIndex(({ probe }) => probe.value === value);
    if (index < 0) return;
    const [{ order, basis }] = this.#ended.splice(index, 1);
    this.#pending = this.#pending.filter((each) => each.hasBegun || each.basis <= index);
    if (basis !== undefined) this.#pending.unshift({ value, hasBegun: false, order, basis });
  }
}
