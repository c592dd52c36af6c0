// Builds elements. Text only ever becomes text nodes, so no one's input can become markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element} within @param {string} name */
export const field = (within, name) =>
  /** @type {HTMLInputElement} */ (within.querySelector(`[name="${name}"]`));

/** @param {ParentNode} within @param {string} selector */
export const all = (within, selector) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Gives an element new content, and marks it as current. If one of its buttons had the focus, the
 * button that takes its place gets it.
 * @param {string} id @param {Child[]} children
 */
export function show(id, ...children) {
  const element = byId(id);
  const focused = all(element, "button").findIndex((button) => button === document.activeElement);
  element.replaceChildren(...children);
  element.removeAttribute("aria-busy");
  if (focused < 0) return;
  const buttons = all(element, "button");
  (buttons[focused] ?? buttons.at(-1) ?? element).focus({ preventScroll: true });
}

/** @param {string} text @param {() => void} pressed @param {Attributes} attributes */
export function button(text, pressed, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.onclick = pressed;
  return element;
}

/** Unlike `disabled`, this lets a button keep the focus. @param {Element} element @param {boolean} isEnabled */
export function enable(element, isEnabled) {
  // "false" would override a disabled group around the element.
  if (isEnabled) element.removeAttribute("aria-disabled");
  else element.setAttribute("aria-disabled", "true");
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell))));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}

/**
 * A bar chart. Places and widths are shares of the whole, and heights are scaled to the tallest.
 * @param {{left: number, width: number, height: number}[]} bars
 * @param {{label: string, ends: string[]}} about
 */
export function chart(bars, { label, ends }) {
  const tallest = bars.reduce((most, bar) => Math.max(most, bar.height), Number.MIN_VALUE);
  const shapes = bars.map(({ left, width, height }) =>
    svg("rect", {
      x: left,
      width: Math.max(width, 0.003),
      y: 1 - height / tallest,
      height: height / tallest,
    }),
  );
  const picture = svg(
    "svg",
    {
      class: "bars",
      viewBox: "0 0 1 1",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    },
    ...shapes,
  );
  return html(
    "div",
    {},
    picture,
    html("div", { class: "bar-labels" }, ...ends.map((end) => html("span", {}, end))),
  );
}

/** @param {string | number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${String(count) === "1" ? "" : "s"}`;

/** As in "a, b and c". @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Waits, and throws if the work was cancelled meanwhile. @param {number} millis @param {AbortSignal} signal */
export async function pause(millis, signal) {
  await new Promise((resolve) => setTimeout(resolve, millis));
  signal.throwIfAborted();
}
