// One search, board or building: its state, its undo, and its place in the browser's storage.
//
// Each has a key of its own, "<screen>/<id>", and holds {savedAt, state, past}. A state of version 1
// has no `version`, and is stored bare under the screen's name. Links hold a bare state.

const VERSION = 3;
/** How much undo is stored, in characters. A site may store about 5 million in all. */
const MOST_STORED_UNDO = 50_000;

/**
 * @template State
 * @typedef {object} Format
 * @property {string} name
 * @property {State} blank
 * @property {string} [untouched] What version 1 stored before any edit, which is no one's work.
 * @property {string} [secret] The part of the state that a link leaves out.
 * @property {((old: Record<string, any>) => Record<string, any>)[]} upgrades From version 1 to 2, and so on.
 * @property {(state: State) => boolean} isSound Checks what lists and objects hold.
 */

/** @template {Record<string, any>} State */
export class Work {
  /** Empty until it is saved. */
  key = "";
  savedAt = 0;
  /** The values that each edit replaced, the latest last. @type {Partial<State>[]} */
  past = [];
  /** The same for each undo. @type {Partial<State>[]} */
  future = [];
  /** What `key` held when this tab last read or wrote it. @type {string | null} */
  #stored = null;
  /** @type {unknown} */
  #step;

  /** @param {Format<State>} format @param {State} state */
  constructor(format, state = structuredClone(format.blank)) {
    this.format = format;
    this.state = state;
  }

  /** Nothing if the link is damaged. @template {Record<string, any>} State @param {Format<State>} format @param {string} link */
  static fromLink(format, link) {
    try {
      return new Work(format, stateFrom(format, JSON.parse(decodeURIComponent(link))));
    } catch {
      return undefined;
    }
  }

  /** All that is saved, the latest first. What cannot be read is counted, and left as it is. @template {Record<string, any>} State @param {Format<State>} format */
  static saved(format) {
    const works = [];
    let unreadable = 0;
    for (const [key, text] of storedEntries()) {
      if (key.split("/")[0] !== format.name || text === format.untouched) continue;
      try {
        const stored = key === format.name ? { state: JSON.parse(text) } : JSON.parse(text);
        const work = new Work(format, stateFrom(format, stored.state));
        work.key = key;
        work.savedAt = stored.savedAt ?? 0;
        work.past = (stored.past ?? []).map((/** @type {Partial<State>} */ edit) => {
          const earlier = upgraded(format, { ...stored.state, ...edit });
          return Object.fromEntries(Object.keys(edit).map((key) => [key, earlier[key]]));
        });
        work.#stored = text;
        works.push(work);
      } catch {
        unreadable += 1;
      }
    }
    return { works: works.sort((one, other) => other.savedAt - one.savedAt), unreadable };
  }

  get link() {
    const isUnset = (/** @type {[string, unknown]} */ [key, value]) =>
      key === this.format.secret || (!value && value === this.format.blank[key]);
    const set = Object.entries(this.state).filter((entry) => !isUnset(entry));
    return encodeURIComponent(JSON.stringify({ version: VERSION, ...Object.fromEntries(set) }));
  }

  get isBlank() {
    return this.link === new Work(this.format).link;
  }

  /**
   * Says whether the edit changed anything.
   * @param {Partial<State>} edit @param {unknown} [step] Edits in a row with the same step are undone together.
   */
  edit(edit, step) {
    const replaced = this.#swap(edit);
    if (Object.keys(replaced).length === 0) return false;
    const earlier = step !== undefined && step === this.#step ? this.past.pop() : {};
    this.past.push({ ...replaced, ...earlier });
    this.future = [];
    this.#step = step;
    return true;
  }

  undo() {
    return this.#move(this.past, this.future);
  }

  redo() {
    return this.#move(this.future, this.past);
  }

  /**
   * Never writes over what another tab has saved: this is then saved beside it.
   * @returns {"saved" | "saved beside" | "not saved"}
   */
  save() {
    const { name } = this.format;
    try {
      const isOvertaken = this.key !== "" && localStorage.getItem(this.key) !== this.#stored;
      const isVersion1 = this.key === name;
      const key = !this.key || isOvertaken || isVersion1 ? `${name}/${randomId()}` : this.key;
      const state = { version: VERSION, ...this.state };
      const text = JSON.stringify({ savedAt: Date.now(), state, past: latest(this.past) });
      localStorage.setItem(key, text);
      if (isVersion1 && !isOvertaken) localStorage.removeItem(name);
      this.key = key;
      this.#stored = text;
      return isOvertaken ? "saved beside" : "saved";
    } catch {
      // The storage is full or forbidden. What it holds under the key is no longer this.
      this.key = "";
      return "not saved";
    }
  }

  /** Takes it out of the storage, unless another tab has gone on with it. */
  delete() {
    if (localStorage.getItem(this.key) === this.#stored) localStorage.removeItem(this.key);
    this.key = "";
  }

  /** Gives the keys that it changed. @param {Partial<State>[]} from @param {Partial<State>[]} to */
  #move(from, to) {
    const edit = from.pop();
    if (edit) to.push(this.#swap(edit));
    this.#step = undefined;
    return Object.keys(edit ?? {});
  }

  /** Applies an edit, and gives the values that it changed. @param {Partial<State>} edit */
  #swap(edit) {
    const differs = (/** @type {string} */ key) =>
      JSON.stringify(edit[key]) !== JSON.stringify(this.state[key]);
    const replaced = Object.keys(edit)
      .filter(differs)
      .map((key) => [key, this.state[key]]);
    this.state = { ...this.state, ...edit };
    return /** @type {Partial<State>} */ (Object.fromEntries(replaced));
  }
}

/** Throws unless all of it can be used. @template {Record<string, any>} State @param {Format<State>} format @param {Record<string, any>} given */
function stateFrom(format, given) {
  const { blank, isSound } = format;
  const typeOf = (/** @type {unknown} */ value) => Object.prototype.toString.call(value);
  const keys = Object.keys(blank);
  const isKnown =
    keys.some((key) => key in given) && [undefined, 2, VERSION].includes(given.version);
  const current = upgraded(format, given);
  const entries = keys.map((key) => [key, current[key] ?? structuredClone(blank[key])]);
  const state = /** @type {State} */ (Object.fromEntries(entries));
  const hasTypes = keys.every((key) => typeOf(state[key]) === typeOf(blank[key]));
  if (!(isKnown && hasTypes && isSound(state))) throw new TypeError("not a state of this screen");
  return state;
}

/** @param {Pick<Format<unknown>, "upgrades">} format @param {Record<string, any>} given */
const upgraded = ({ upgrades }, given) =>
  upgrades.slice((given.version ?? 1) - 1).reduce((old, upgrade) => upgrade(old), given);

/** @returns {[string, string][]} */
function storedEntries() {
  try {
    return Object.entries(localStorage);
  } catch {
    // The browser forbids storage, which the first edit will report.
    return [];
  }
}

/** The latest edits that are worth their room, and always the very last. @template Edit @param {Edit[]} past */
function latest(past) {
  let room = MOST_STORED_UNDO;
  const tooOld = past.findLastIndex((edit) => (room -= JSON.stringify(edit).length) < 0);
  return past.slice(Math.min(tooOld + 1, past.length - 1));
}

const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
