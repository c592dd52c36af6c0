// The eggs screen.

import { byId, counted } from "./dom.js";
import { newGame, setUpGame } from "./egg-game.js";
import { showTree, showWork } from "./egg-plan.js";
import { fillTable, setUpTable } from "./egg-table.js";
import { call, showCall } from "./rpc.js";
import { Screen } from "./screen.js";

/** @typedef {{eggs: string, floors: string}} Building */
/** `cell` is the picked cell's eggs and floors. @typedef {Screen<Building & {cell: number[]}>} EggScreen */

/** @type {EggScreen} */
export const eggs = new Screen("eggs", { eggs: "3", floors: "24", cell: [2, 10] }, () => {
  const building = { eggs: eggs.state.eggs || "0", floors: eggs.state.floors || "0" };
  showCall("EggDrop/MinDrops", building);
  for (const id of [
    "eggs-answer",
    "table",
    "table-status",
    "why",
    "why-text",
    "tree",
    "work",
    "game-text",
  ])
    byId(id).replaceChildren();
  eggs.run("answer", async (signal) => {
    const { minDrops, firstDrop } = await call("EggDrop/MinDrops", building, signal);
    byId("eggs-answer").textContent =
      `${counted(minDrops, "drop")} at worst.${firstDrop ? ` Start at floor ${firstDrop}.` : ""}`;
    eggs.run("table", (signal) => fillTable(eggs, signal));
    eggs.run("tree", (signal) => showTree(building, signal));
    eggs.run("work", (signal) => showWork(building, signal));
    newGame(eggs, building);
  });
});
setUpTable(eggs);
setUpGame(eggs);
