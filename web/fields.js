// Reads a screen's fields, and puts each refusal beside its field, in the words of its label.

import { all, button, field, html } from "./dom.js";
import { Refusal } from "./rpc.js";

const INT32_MAX = "2147483647";
/** The user's own text, which a message quotes. */
const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`/;
/** A plain noun, though a field may have its name: "100 squares", "the start". */
const NOUN = /\b(?:\d+|the|an?) [a-z]+\b(?![.[]\w)/;
/** A word that may be a path, such as `a.b_c[5].d`. */
const PATH = /\b[a-z]\w*(?:\[\d+\])?(?:\.[a-z]\w*(?:\[\d+\])?)*/;
const TOKEN = new RegExp(`${QUOTED.source}|${NOUN.source}|(${PATH.source})`, "g");
/** What only a caller of the API can use: the meaning of 0, an RPC's name, and overriding a file's size. */
const FOR_CALLERS = /, or 0 for \w+|(?<=the limit) for [A-Z]\w+|; squares sets it/g;

export class Fields {
  #root;
  #nameOf;

  /** @param {HTMLElement} root @param {(path: string) => string | undefined} nameOf Names what has no field. */
  constructor(root, nameOf) {
    this.#root = root;
    this.#nameOf = nameOf;
  }

  /** A field's text. Nothing if it is hidden, or is empty and may be. @param {string} name */
  text(name) {
    const input = field(this.#root, name);
    if (input.closest("[hidden]")) return undefined;
    const text = input.value.trim();
    if (!text && input.required) throw new Refusal(`${name} is empty, but is needed`, name);
    return text || undefined;
  }

  /** A whole number within the field's `min` and `max`, as text, since it may need 64 bits. @param {string} name */
  whole(name) {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const refusal = (/** @type {string} */ rule) =>
      new Refusal(`${name} is ${text}, but must be ${rule}`, name);
    const isDigits = /^-?\d+$/.test(text);
    if (!isDigits && !Number.isInteger(Number(text)))
      throw refusal("a whole number, in digits alone");
    const number = BigInt(isDigits ? text : Number(text));
    const { min, max } = field(this.#root, name);
    if (number < BigInt(min)) throw refusal(`at least ${min}`);
    if (number > BigInt(max || INT32_MAX)) throw refusal(`at most ${max || INT32_MAX}`);
    return String(number);
  }

  /** As `whole`, for a field of 32 bits. @param {string} name */
  count(name) {
    const text = this.whole(name);
    return text === undefined ? undefined : Number(text);
  }

  /** Whole numbers with commas between them. @param {string} name */
  counts(name) {
    const words = (this.text(name) ?? "").split(/[\s,]+/).filter(Boolean);
    if (words.every((word) => /^\d{1,9}$/.test(word))) return words.map(Number);
    throw new Refusal(`${name} must be whole numbers, with commas between them`, name);
  }

  /** @param {string} name */
  number(name) {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (Number.isFinite(Number(text))) return Number(text);
    throw new Refusal(`${name} is ${JSON.stringify(text)}, but must be a number`, name);
  }

  /** As 0.05 or 5%, within any `min` and `max`, which are percentages. @param {string} name */
  fraction(name) {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const percentage = /^([\d.]+)\s*%$/.exec(text)?.[1];
    const fraction = percentage ? Number(`${percentage}e-2`) : Number(text);
    const refusal = (/** @type {string} */ rule) =>
      new Refusal(`${name} is ${text}, but ${rule}`, name);
    if (Number.isNaN(fraction)) throw refusal("must be a percentage, such as 5%");
    if (!percentage && fraction >= 1) throw refusal(`needs its sign: write ${text}%`);
    const { min, max } = field(this.#root, name);
    if (max && (fraction < Number(`${min}e-2`) || fraction > Number(`${max}e-2`)))
      throw refusal(`must be from ${min}% to ${max}%`);
    return fraction;
  }

  /** What the state holds for a field. A `select` may hold a switch. @param {HTMLInputElement} input */
  valueOf(input) {
    if (input.type === "checkbox") return input.checked;
    return "switch" in input.dataset ? input.value === "true" : input.value;
  }

  /** Sets each field that the state has. @param {Record<string, unknown>} state @param {Element} [typing] The one to leave. */
  write(state, typing) {
    for (const input of this.#inputs()) {
      const value = state[input.name];
      if (input === typing || value === undefined || value === this.valueOf(input)) continue;
      if (input.type === "checkbox") input.checked = value === true;
      else input.value = String(value);
    }
  }

  /** Nothing if no field has this name. @param {string} name */
  label(name) {
    const input = field(this.#root, name);
    return input ? labelOf(input) : undefined;
  }

  /** A refusal's message, with the page's words in place of the API's. @param {Refusal} refusal */
  words({ message, paths }) {
    const unnamed = new Set(paths);
    const reworded = (/** @type {string} */ token, /** @type {string | undefined} */ word) => {
      const isPath = word && (unnamed.delete(word) || /[._[]/.test(word));
      if (!isPath) return token;
      const [input] = this.#inputsFor(token);
      return input ? labelOf(input) : (this.#nameOf(token) ?? token);
    };
    const text = paths.length ? message.replace(FOR_CALLERS, "").replace(TOKEN, reworded) : message;
    return /[.?:]$/.test(text) ? text : `${text}.`;
  }

  /** Shows a refusal beside its field, or else in the job's own place. @param {string} job @param {Refusal} refusal */
  refuse(job, refusal) {
    const inputs = refusal.paths.flatMap((path) => this.#inputsFor(path));
    // Of several fields that are at fault together, the one being typed in is where the user looks.
    const input = inputs.find((input) => input === document.activeElement) ?? inputs.at(0);
    const place =
      input?.closest("label") ??
      this.#root.querySelector(`[data-refusals~="${job}"]`) ??
      /** @type {Element} */ (this.#root.querySelector("[data-refusals]"));
    const shown = place.querySelector(":scope > .refusal");
    if (shown) return shown;
    const attributes = { class: "refusal", role: "alert", "data-job": job };
    const note = html("span", attributes, this.words(refusal));
    for (const [text, take] of Object.entries(refusal.remedies))
      note.append(" ", button(text, take));
    input?.setAttribute("aria-invalid", "true");
    place.closest("details")?.setAttribute("open", "");
    place.append(note);
    return note;
  }

  /** Takes away one job's refusals, or all. @param {string} [job] */
  clear(job) {
    for (const note of all(this.#root, job ? `.refusal[data-job="${job}"]` : ".refusal")) {
      note.closest("label")?.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
      note.remove();
    }
  }

  #inputs() {
    return /** @type {HTMLInputElement[]} */ (all(this.#root, "[name]"));
  }

  /** The fields whose `data-path` a path ends in, or else whose name it does. @param {string} path */
  #inputsFor(path) {
    if (this.#nameOf(path)) return [];
    const plain = `.${path}`
      .replace(/\[\d+\]/g, "")
      .replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    const endsIn = (/** @type {string} */ end) => plain.endsWith(`.${end}`);
    const inputs = this.#inputs().filter((input) => !input.closest("[hidden]"));
    const byPath = inputs.filter(({ dataset }) => dataset.path?.split(" ").some(endsIn));
    return byPath.length ? byPath : inputs.filter(({ name }) => endsIn(name));
  }
}

/** @param {HTMLInputElement} input */
function labelOf(input) {
  const nodes = [...(input.closest("label")?.childNodes ?? [])];
  const texts = nodes.filter((node) => node.nodeType === Node.TEXT_NODE);
  const words = texts.map((node) => node.textContent).join("");
  return `“${words.trim()}”`;
}
