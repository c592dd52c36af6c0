// What the screens share: the work that is open, the edits to it, and the other work that is saved.

import { button, byId, counted, enable, html, show } from "./dom.js";
import { Fields } from "./fields.js";
import { Jobs } from "./jobs.js";
import { Work } from "./work.js";

/**
 * @template State
 * @typedef {object} Parts
 * @property {string} noun What one piece of this screen's work is called.
 * @property {(state: State) => string} describe A few words, for the list of saved work.
 * @property {() => void} refresh Shows the state.
 * @property {string[]} [quiet] The fields that no figure depends on.
 * @property {(path: string) => string | undefined} [nameOf] Words for a request's part that has no field.
 */

/** @template {Record<string, any>} State */
export class Screen {
  #format;
  #parts;
  #work;
  /** Whether the open work has edits that the browser would not store. */
  #isUnsaved = false;

  /** @param {import("./work.js").Format<State>} format @param {Parts<State>} parts */
  constructor(format, parts) {
    this.#format = format;
    this.#parts = parts;
    this.#work = new Work(format);
    this.name = format.name;
    this.root = byId(format.name);
    this.fields = new Fields(this.root, parts.nameOf ?? (() => undefined));
    this.jobs = new Jobs(this.fields);

    // All that is typed in one visit to a field is one step to undo.
    let visit = Symbol();
    this.root.addEventListener("change", () => (visit = Symbol()));
    this.root.addEventListener("focusin", () => (visit = Symbol()));
    this.root.addEventListener("input", ({ target }) => {
      const input = /** @type {HTMLInputElement} */ (target);
      if (!(input.name in format.blank)) return;
      const value = input.type === "checkbox" ? input.checked : input.value;
      this.#work.edit(/** @type {Partial<State>} */ ({ [input.name]: value }), visit);
      this.#save(input);
      if (!parts.quiet?.includes(input.name)) this.refresh();
    });
    this.root.addEventListener("submit", (event) => event.preventDefault());
    for (const way of /** @type {const} */ (["undo", "redo"])) {
      this.#button(way).onclick = () => {
        this.#work[way]();
        this.#save();
        this.refresh();
      };
    }
  }

  get state() {
    return this.#work.state;
  }

  get address() {
    return new URL(`#${this.name}?${this.#work.link}`, location.href).href;
  }

  /** Shows what the address holds, or else the screen as it was left. Nothing is stored. @param {string} link */
  enter(link) {
    const { noun } = this.#parts;
    const { works, unreadable } = Work.saved(this.#format);
    const withKey = (/** @type {unknown} */ key) => works.find((work) => work.key === key);
    const left = this.#isUnsaved ? this.#work : (withKey(this.#work.key) ?? works[0]);
    // After Back or a reload, the address is an old picture of work that may have gone on.
    const visited = withKey(history.state?.key);
    const linked = Work.fromLink(this.#format, link);
    const same = visited ?? works.find((work) => work.link === linked?.link);
    if (same) this.#open(same);
    else if (linked) {
      this.#open(linked);
      if (!left) return;
      const back = button(`Back to your ${noun}`, () => this.#open(left));
      tell(`This ${noun} is from a link. Your own is still saved. `, back);
    } else {
      this.#open(left ?? new Work(this.#format), { keepAddress: link !== "" });
      if (link)
        tell("This link is damaged or cut short, so it was not opened. Nothing has changed.");
      else if (unreadable) tell(`${counted(unreadable, "saved item")} here cannot be read.`);
    }
  }

  leave() {
    this.jobs.cancelAll({ actionsToo: true });
  }

  /** Applies an edit, and works everything out again. @param {Partial<State>} edit */
  change(edit) {
    this.record(edit);
    this.refresh();
  }

  /** Applies an edit, and leaves the jobs running. @param {Partial<State>} edit @param {unknown} [step] As in `Work.edit`. */
  record(edit, step) {
    if (this.#work.edit(edit, step)) this.#save();
  }

  /** Applies what is not the user's work, so is nothing to undo and no reason to store. @param {Partial<State>} edit */
  amend(edit) {
    Object.assign(this.state, edit);
    this.fields.write(this.state);
  }

  refresh() {
    this.jobs.cancelAll({ actionsToo: false });
    byId("printout").replaceChildren();
    this.#parts.refresh();
  }

  /** Starts new work beside what is saved. @param {State} [state] */
  create(state) {
    this.#open(new Work(this.#format, state));
    if (state) this.#save();
  }

  /** @param {string} key */
  choose(key) {
    this.#open(Work.saved(this.#format).works.find((work) => work.key === key) ?? this.#work);
  }

  delete() {
    const deleted = this.#work;
    deleted.delete();
    this.#open(Work.saved(this.#format).works[0] ?? new Work(this.#format));
    const restore = () => {
      this.#open(deleted);
      this.#save();
    };
    tell(`Deleted: ${this.#parts.describe(deleted.state)}. `, button("Bring it back", restore));
  }

  /** Fills in the list of saved work. */
  list() {
    const { key } = this.#work;
    const options = Work.saved(this.#format).works.map((work) => {
      const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
      const time = work.savedAt ? ` (${new Date(work.savedAt).toLocaleString([], style)})` : "";
      return html("option", { value: work.key }, `${this.#parts.describe(work.state)}${time}`);
    });
    const unsaved = this.#isUnsaved ? "Not saved" : "Saved once you edit it";
    if (!key) options.unshift(html("option", { value: "" }, unsaved));
    show("saved", ...options);
    /** @type {HTMLSelectElement} */ (byId("saved")).value = key;
    enable(byId("saved-delete"), key !== "");
  }

  /** @param {Work<State>} work */
  #open(work, { keepAddress = false } = {}) {
    this.leave();
    if (work !== this.#work) this.#isUnsaved = false;
    this.#work = work;
    tell();
    if (!keepAddress) this.#setAddress();
    this.#showControls();
    this.root.dispatchEvent(new Event("opened"));
    this.refresh();
  }

  /** @param {Element} [typing] */
  #save(typing) {
    const { noun } = this.#parts;
    const result = this.#work.save();
    if (result === "saved beside")
      tell(`Another tab has changed this ${noun}, so yours is now saved beside it.`);
    else if (result === "not saved")
      tell(`This browser's storage is full or turned off. To keep this ${noun}, copy its link.`);
    else if (this.#isUnsaved) tell();
    this.#isUnsaved = result === "not saved";
    byId("printout").replaceChildren();
    this.#setAddress();
    this.#showControls(typing);
  }

  #setAddress() {
    const isBlank = this.#work.link === new Work(this.#format).link;
    try {
      history.replaceState({ key: this.#work.key }, "", isBlank ? `#${this.name}` : this.address);
    } catch {
      // Browsers limit how long an address is, and how often it changes. A reload goes by the key.
    }
  }

  /** @param {Element} [typing] */
  #showControls(typing) {
    this.fields.write(this.state, typing);
    enable(this.#button("undo"), this.#work.past.length > 0);
    enable(this.#button("redo"), this.#work.future.length > 0);
    this.list();
  }

  /** @param {"undo" | "redo"} way */
  #button(way) {
    return byId(`${this.name}-${way}`);
  }
}

/** Shows a notice above the screen, or none. @param {import("./dom.js").Child[]} notice */
export const tell = (...notice) => show("notice", ...notice);
