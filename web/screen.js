// What the screens share: state that a link restores, and calls that a newer one cancels.

import { byId, html } from "./dom.js";
import { Offline, Refusal } from "./rpc.js";

/** @template {Record<string, any>} State */
export class Screen {
  /** @type {Map<string, AbortController>} */
  #running = new Map();

  /** @param {string} name @param {State} example @param {() => void} refresh */
  constructor(name, example, refresh) {
    this.name = name;
    this.root = byId(name);
    this.example = example;
    this.state = structuredClone(example);
    this.refresh = refresh;
    this.root.addEventListener("submit", (event) => event.preventDefault());
    this.root.addEventListener("input", ({ target }) => {
      const input = /** @type {HTMLInputElement} */ (target);
      if (!(input.name in example)) return;
      this.change(
        /** @type {Partial<State>} */ ({
          [input.name]: input.type === "checkbox" ? input.checked : input.value,
        }),
      );
    });
  }

  /** Shows the screen as a link has it, or else as it was left. @param {string} link */
  open(link) {
    this.state = structuredClone(this.example);
    try {
      const saved = JSON.parse(
        link ? decodeURIComponent(link) : (localStorage.getItem(this.name) ?? "{}"),
      );
      for (const [key, value] of Object.entries(this.example)) {
        const fits =
          typeof saved[key] === typeof value && Array.isArray(saved[key]) === Array.isArray(value);
        if (fits) Object.assign(this.state, { [key]: saved[key] });
      }
    } catch {
      // A damaged link opens the example.
    }
    this.change({});
  }

  /** Applies an edit, which cancels every call. @param {Partial<State>} edit */
  change(edit) {
    this.cancel();
    this.remember(edit);
    this.refresh();
  }

  /** Keeps a change that needs no new call. @param {Partial<State>} edit */
  remember(edit) {
    Object.assign(this.state, edit);
    for (const input of this.root.querySelectorAll("input, select")) {
      const control = /** @type {HTMLInputElement} */ (input);
      const value = this.state[control.name];
      if (typeof value === "boolean") control.checked = value;
      else if (typeof value === "string" && control.value !== value) control.value = value;
    }
    const json = JSON.stringify(this.state);
    try {
      history.replaceState(null, "", `#${this.name}?${encodeURIComponent(json)}`);
      localStorage.setItem(this.name, json);
    } catch {
      // The screen works without them.
    }
  }

  /** @param {string} [job] */
  cancel(job) {
    for (const [name, running] of this.#running) if (!job || name === job) running.abort();
    if (job) return;
    this.#clearRefusals();
  }

  /**
   * Runs `work` in place of the last job of that name, and shows any failure.
   * @param {string} job @param {(signal: AbortSignal) => Promise<unknown>} work
   */
  async run(job, work) {
    this.cancel(job);
    this.#clearRefusals(job);
    const controller = new AbortController();
    this.#running.set(job, controller);
    try {
      await work(controller.signal);
    } catch (error) {
      if (controller.signal.aborted) return;
      if (error instanceof Offline) byId("offline").hidden = false;
      else
        this.#show(
          job,
          error instanceof Refusal ? error : new Refusal(`This cannot be shown: ${error}`),
        );
    }
  }

  /** @param {string} [job] */
  #clearRefusals(job) {
    for (const note of this.root.querySelectorAll(
      job ? `.refusal[data-job="${job}"]` : ".refusal",
    )) {
      note.parentElement?.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
      note.remove();
    }
  }

  /** Puts a refusal beside its field. @param {string} job @param {Refusal} refusal */
  #show(job, { message, path }) {
    const names = path
      .replace(/\[\d+\]/g, "")
      .replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    const inputs = /** @type {HTMLInputElement[]} */ ([...this.root.querySelectorAll("[name]")]);
    const input =
      inputs.find(({ dataset }) => dataset.path && names.includes(dataset.path)) ??
      inputs.find(({ name }) => names.split(".").includes(name));
    const place = input?.parentElement ?? /** @type {Element} */ (this.root.querySelector(".lead"));
    if (place.querySelector(".refusal")) return;
    input?.setAttribute("aria-invalid", "true");
    place.append(html("span", { class: "refusal", role: "alert", "data-job": job }, message));
  }
}
