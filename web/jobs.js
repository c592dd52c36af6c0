// A screen's calls to the server, and the outputs that wait on them.
//
// An element with `data-output="a b"` is filled by the job a or b. It is marked as out of date from
// when such a job begins until `show` fills it, and is emptied if the job fails first. One with
// `data-during="a b"` is shown only while either is unfinished.

import { all, show } from "./dom.js";
import { Refusal, Unanswered } from "./rpc.js";

/** @typedef {(signal: AbortSignal) => Promise<unknown>} Task */
/** @typedef {"run" | "ask" | "act"} Kind The method that began a job. */
/** @typedef {{task: Task, kind: Kind, controller: AbortController}} Job */

export class Jobs {
  /** Those that are running, or got no answer. @type {Map<string, Job>} */
  #unfinished = new Map();
  #fields;

  /** @param {import("./fields.js").Fields} fields */
  constructor(fields) {
    this.#fields = fields;
  }

  /** Works out something to show, in place of the last job of that name. An edit cancels it. @param {string} name @param {Task} task */
  run(name, task) {
    this.#start(name, task, "run");
  }

  /** As `run`, for what a button asked for. Its refusal is scrolled into view. @param {string} name @param {Task} task */
  ask(name, task) {
    this.#start(name, task, "ask");
  }

  /** As `ask`, for an action that outlasts edits, such as saving a file. @param {string} name @param {Task} task */
  act(name, task) {
    this.#start(name, task, "act");
  }

  /** @param {string} name */
  has(name) {
    return this.#unfinished.has(name);
  }

  /** @param {string} name */
  cancel(name) {
    this.#unfinished.get(name)?.controller.abort();
    this.#forget(name);
  }

  /** @param {{actionsToo: boolean}} which */
  cancelAll({ actionsToo }) {
    for (const [name, job] of this.#unfinished)
      if (actionsToo || job.kind !== "act") this.cancel(name);
    this.#fields.clear();
  }

  retry() {
    for (const [name, job] of [...this.#unfinished]) this.#start(name, job.task, job.kind);
  }

  /** @param {string} name */
  #forget(name) {
    this.#unfinished.delete(name);
    for (const control of all(document, `[data-during~="${name}"]`))
      control.hidden = !control.dataset.during?.split(" ").some((job) => this.has(job));
  }

  /** @param {string} name @param {Task} task @param {Kind} kind */
  async #start(name, task, kind) {
    this.cancel(name);
    this.#fields.clear(name);
    for (const output of outputsOf(name)) output.setAttribute("aria-busy", "true");
    for (const control of all(document, `[data-during~="${name}"]`)) control.hidden = false;
    const controller = new AbortController();
    this.#unfinished.set(name, { task, kind, controller });
    try {
      await task(controller.signal);
    } catch (error) {
      if (controller.signal.aborted) return;
      for (const output of outputsOf(name)) if (output.hasAttribute("aria-busy")) show(output.id);
      if (error instanceof Unanswered) return;
      const isRefusal = error instanceof Refusal;
      if (!isRefusal) reportError(error);
      const refusal = isRefusal ? error : new Refusal("The page has a fault, and cannot do this.");
      const note = this.#fields.refuse(name, refusal);
      if (kind !== "run") note.scrollIntoView({ block: "nearest" });
    }
    if (!controller.signal.aborted) this.#forget(name);
  }
}

/** @param {string} job */
const outputsOf = (job) => all(document, `[data-output~="${job}"]`);
