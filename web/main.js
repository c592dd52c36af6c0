// Shows the screen that the address names, and gives it the controls that the screens share.

import { board } from "./board.js";
import { all, byId } from "./dom.js";
import { eggs } from "./eggs.js";
import { copies, guardPresses } from "./hands.js";
import { search } from "./search.js";

const screens = [eggs, board, search];
let shown = screens[0];

function route() {
  const [name, ...rest] = location.hash.slice(1).split("?");
  const named = screens.find((screen) => screen.name === name);
  shown = named ?? eggs;
  for (const screen of screens) {
    screen.leave();
    screen.root.hidden = screen !== shown;
    const [tab] = all(document, `nav [href="#${screen.name}"]`);
    tab.ariaCurrent = screen === shown ? "page" : null;
  }
  // An address that names no screen is a damaged link.
  shown.enter(named ? rest.join("?") : name);
}

guardPresses();
for (const button of all(document, "[data-copies]")) {
  const command = byId(button.dataset.copies ?? "");
  const select = () => {
    getSelection()?.selectAllChildren(command);
    return "Selected: now copy it.";
  };
  copies(button, () => command.textContent ?? "", select);
}
copies(
  byId("copy-link"),
  () => shown.address,
  () => "Copy it from the address bar.",
);
byId("saved").onchange = ({ target }) =>
  shown.choose(/** @type {HTMLSelectElement} */ (target).value);
byId("saved-new").onclick = () => shown.create();
byId("saved-delete").onclick = () => shown.delete();
byId("retry").onclick = () => shown.jobs.retry();
addEventListener("storage", () => shown.list());
addEventListener("hashchange", route);
route();
