// What the screens share: the work that is open, the edits to it, and the other work that is saved.

import { button, byId, counted, field, html, listed, show } from "./dom.js";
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
 * @property {(name: string) => Partial<State>} [alsoEdit] What else changes when this field does.
 * @property {(path: string) => string | undefined} [nameOf] Words for a request's part that has no field.
 */

/** @template {Record<string, any>} State */
export class Screen {
  #format;
  #parts;
  #work;
  /** Whether the open work has edits that the browser would not store. */
  #isUnsaved = false;
  /** Whether the open work was begun by New, and has no edits. */
  #isNew = false;
  /** What Delete has taken out of the storage since the page was loaded. @type {Set<Work<State>>} */
  #deleted = new Set();

  /** @param {import("./work.js").Format<State>} format @param {Parts<State>} parts */
  constructor(format, parts) {
    this.#format = format;
    this.#parts = parts;
    this.#work = new Work(format);
    this.name = format.name;
    this.root = byId(`${format.name}-screen`);
    this.fields = new Fields(this.root, parts.nameOf ?? (() => undefined));
    this.jobs = new Jobs(this.fields);

    // All that is typed in one visit to a field is one step to undo.
    let visit = Symbol();
    this.root.addEventListener("change", () => (visit = Symbol()));
    this.root.addEventListener("focusin", () => (visit = Symbol()));
    this.root.addEventListener("input", ({ target }) => {
      const input = /** @type {HTMLInputElement} */ (target);
      if (!(input.name in format.blank)) return;
      const edit = { [input.name]: this.fields.valueOf(input), ...parts.alsoEdit?.(input.name) };
      this.#work.edit(/** @type {Partial<State>} */ (edit), visit);
      this.#save(input);
      if (!parts.quiet?.includes(input.name)) this.refresh();
    });
    this.root.addEventListener("submit", (event) => event.preventDefault());
    for (const way of /** @type {const} */ (["undo", "redo"])) {
      this.#button(way).onclick = () => {
        const labels = this.#work[way]().flatMap((name) => this.fields.label(name) ?? []);
        this.#save();
        if (labels.length) show(`${this.name}-undone`, `That changed ${listed(labels)}.`);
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
    if (!link && history.state?.isNew) return this.create();
    const { works, unreadable } = Work.saved(this.#format);
    const withKey = (/** @type {unknown} */ key) => works.find((work) => work.key === key);
    const left =
      this.#isUnsaved || this.#isNew ? this.#work : (withKey(this.#work.key) ?? works[0]);
    // After Back or a reload, the address is an old picture of work that may have gone on.
    const visited = withKey(history.state?.key);
    const linked = Work.fromLink(this.#format, link);
    const same =
      visited ?? works.find(({ state }) => JSON.stringify(state) === JSON.stringify(linked?.state));
    if (same) this.#open(same);
    else if (linked) {
      this.#open(linked);
      if (left) tell(`This ${this.#parts.noun} is from a link. `, ...this.#wayBack(left));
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

  /** Begins blank work beside what is saved. */
  create() {
    this.#open(new Work(this.#format), { isNew: true });
  }

  /** Saves and shows other work, such as a file's, beside what is open. @param {State} state @param {string} notice */
  openBeside(state, notice) {
    const left = this.#work;
    this.#open(new Work(this.#format, state));
    tell(`${notice} `, ...(left.key ? this.#wayBack(left) : []));
    this.#save();
  }

  /** @param {string} key @param {Work<State>} otherwise What to open if the storage lacks it. */
  choose(key, otherwise = this.#work) {
    this.#open(Work.saved(this.#format).works.find((work) => work.key === key) ?? otherwise);
  }

  delete() {
    this.#work.delete();
    this.#deleted.add(this.#work);
    this.#open(Work.saved(this.#format).works[0] ?? new Work(this.#format));
  }

  /** Fills in the lists of saved and deleted work. */
  list() {
    const { key, isBlank } = this.#work;
    const options = Work.saved(this.#format).works.map((work) => {
      const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
      const time = work.savedAt ? ` (${new Date(work.savedAt).toLocaleString([], style)})` : "";
      return html("option", { value: work.key }, `${this.#parts.describe(work.state)}${time}`);
    });
    byId("shelf").hidden = isBlank && options.length === 0;
    const unsaved = this.#isUnsaved ? "Not saved" : "Saved once you edit it";
    if (!key) options.unshift(html("option", { value: "" }, unsaved));
    show("saved", ...options);
    /** @type {HTMLSelectElement} */ (byId("saved")).value = key;
    byId("saved-delete").hidden = !key;
    byId("saved-new").hidden = !key && isBlank;
    byId("copy-link").hidden = isBlank;
    const deleted = [...this.#deleted].map((work) => {
      const restore = () => {
        this.#deleted.delete(work);
        this.#open(work);
        this.#save();
      };
      const text = `Deleted: ${this.#parts.describe(work.state)}. `;
      return html("p", { class: "warning" }, text, button("Bring it back", restore));
    });
    show("deleted", ...deleted);
  }

  /** @param {Work<State>} work */
  #wayBack(work) {
    const back = button(`Back to your ${this.#parts.noun}`, () => this.choose(work.key, work));
    return ["Your own is still saved. ", back];
  }

  /** @param {Work<State>} work */
  #open(work, { keepAddress = false, isNew = false } = {}) {
    this.leave();
    if (work !== this.#work) [this.#isUnsaved, this.#isNew] = [false, isNew];
    this.#work = work;
    tell();
    if (!keepAddress) this.#setAddress();
    this.#showControls();
    // A fold must not hide a setting that is in force.
    for (const [name, blank] of Object.entries(this.#format.blank))
      if (work.state[name] !== blank)
        field(this.root, name)?.closest("details")?.setAttribute("open", "");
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
    this.#isNew = false;
    byId("printout").replaceChildren();
    this.#setAddress();
    this.#showControls(typing);
  }

  #setAddress() {
    const { key, isBlank } = this.#work;
    try {
      history.replaceState(
        { key, isNew: this.#isNew },
        "",
        isBlank ? `#${this.name}` : this.address,
      );
    } catch {
      // Browsers limit how long an address is, and how often it changes. A reload goes by the key.
    }
  }

  /** @param {Element} [typing] */
  #showControls(typing) {
    this.fields.write(this.state, typing);
    this.#button("undo").classList.toggle("absent", this.#work.past.length === 0);
    this.#button("redo").classList.toggle("absent", this.#work.future.length === 0);
    show(`${this.name}-undone`);
    this.list();
  }

  /** @param {"undo" | "redo"} way */
  #button(way) {
    return byId(`${this.name}-${way}`);
  }
}

/** Shows a notice above the screen, or none. @param {import("./dom.js").Child[]} notice */
export const tell = (...notice) => show("notice", ...notice);
