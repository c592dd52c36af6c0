// How every screen takes presses, files and text to copy.

import { byId, enable, html } from "./dom.js";

/** Longer than a double tap or a bounced key, and shorter than reading a new value. */
const REST_MILLIS = 400;
const COPIED_MILLIS = 2500;

/**
 * Lets a double click, a double tap or a held key press a button only once, as the second press would
 * act on what the user has not seen. Buttons with `data-repeats` are exempt.
 */
export function guardPresses() {
  /** @param {MouseEvent} event */
  const clicked = (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    if (!button) return;
    const isRepeat = event.detail > 1 && !button.hasAttribute("data-repeats");
    if (isRepeat || button.closest('[aria-disabled="true"]')) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    // Taps and keys are not counted in `detail`, so a group whose meaning moves on rests for a moment.
    const group = button.closest("[data-rests]");
    if (!group) return;
    enable(group, false);
    setTimeout(() => enable(group, true), REST_MILLIS);
  };
  addEventListener("click", clicked, { capture: true });
  addEventListener("keydown", (event) => {
    const isPress = event.repeat && event.key === "Enter";
    const target = /** @type {Element} */ (event.target);
    if (isPress && target.matches("input, button:not([data-repeats])")) event.preventDefault();
  });
}

/**
 * Makes a button copy text, and say so.
 * @param {HTMLElement} button @param {() => string} text
 * @param {() => string} byHand Says what to do where there is no clipboard, as on a page that is not secure.
 */
export function copies(button, text, byHand) {
  const sign = html("span", { role: "status", class: "quiet" });
  button.after(sign);
  let timer = 0;
  button.onclick = async () => {
    clearTimeout(timer);
    const copied = text();
    try {
      if (copied) await navigator.clipboard.writeText(copied);
      sign.textContent = copied ? "Copied." : "There is nothing to copy yet.";
    } catch {
      sign.textContent = byHand();
    }
    timer = setTimeout(() => sign.replaceChildren(), COPIED_MILLIS);
  };
}

/** Reports each file that is chosen in the input, or dropped on the area. @param {string} inputId @param {string} areaId @param {(file: File) => void} chosen */
export function onFile(inputId, areaId, chosen) {
  const input = /** @type {HTMLInputElement} */ (byId(inputId));
  input.onchange = () => {
    const file = input.files?.[0];
    // Or choosing the same file again would be no change.
    input.value = "";
    if (file) chosen(file);
  };
  byId(areaId).ondragover = (event) => event.preventDefault();
  byId(areaId).ondrop = (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    chosen(file);
  };
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  html("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}
