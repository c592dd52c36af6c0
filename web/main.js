// Shows the screen that the address names.

import { board } from "./board.js";
import { byId } from "./dom.js";
import { eggs } from "./eggs.js";
import { search } from "./search.js";

const screens = [eggs, board, search];

function route() {
  const [name, link = ""] = location.hash.slice(1).split("?");
  const shown = screens.find((screen) => screen.name === name) ?? eggs;
  for (const screen of screens) {
    screen.cancel();
    screen.root.hidden = screen !== shown;
    const tab = /** @type {Element} */ (document.querySelector(`nav [href="#${screen.name}"]`));
    tab.ariaCurrent = screen === shown ? "page" : null;
  }
  shown.open(link);
}

for (const button of /** @type {NodeListOf<HTMLElement>} */ (
  document.querySelectorAll("[data-copies]")
)) {
  button.addEventListener("click", () => {
    const command = byId(button.dataset.copies ?? "");
    // Only a secure page has a clipboard, so the text is selected too.
    getSelection()?.selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent ?? "").catch(() => {});
  });
}
addEventListener("hashchange", route);
route();
