// A screen's calls to the server, and the outputs that wait on them.
//
// An element with `data-output="a b"` is filled by the job a or b. It is marked as out of date from
// when such a job begins until `show` fills it, and is emptied if the job fails first.

import { all, show } from "./dom.js";
import { Refusal, Unanswered } from "./rpc.js";

/** @typedef {(signal: AbortSignal) => Promise<unknown>} Task */
/** @typedef {{task: Task, isAction: boolean, controller: AbortController}} Job */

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
    this.#start(name, task, false);
  }

  /** Does what a button was pressed for, such as saving a file. It outlasts edits. @param {string} name @param {Task} task */
  act(name, task) {
    this.#start(name, task, true);
  }

  /** @param {string} name */
  has(name) {
    return this.#unfinished.has(name);
  }

  /** @param {string} name */
  cancel(name) {
    this.#unfinished.get(name)?.controller.abort();
    this.#unfinished.delete(name);
  }

  /** @param {{actionsToo: boolean}} which */
  cancelAll({ actionsToo }) {
    for (const [name, job] of this.#unfinished) if (actionsToo || !job.isAction) this.cancel(name);
    this.#fields.clear();
  }

  retry() {
    for (const [name, job] of [...this.#unfinished]) this.#start(name, job.task, job.isAction);
  }

  /** @param {string} name */
  outdate(name) {
    for (const output of outputsOf(name)) output.setAttribute("aria-busy", "true");
  }

  /** @param {string} name @param {Task} task @param {boolean} isAction */
  async #start(name, task, isAction) {
    this.cancel(name);
    this.#fields.clear(name);
    this.outdate(name);
    const controller = new AbortController();
    this.#unfinished.set(name, { task, isAction, controller });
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
      if (isAction) note.scrollIntoView({ block: "nearest" });
    }
    if (!controller.signal.aborted) this.#unfinished.delete(name);
  }
}

/** @param {string} job */
const outputsOf = (job) => all(document, `[data-output~="${job}"]`);
