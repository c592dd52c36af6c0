// The eggs screen.

import { counted, show } from "./dom.js";
import { isGame, NO_GAME, setUpGame, showGame } from "./egg-game.js";
import { showTree, showWork } from "./egg-plan.js";
import { clearTable, playTable, setUpTable } from "./egg-table.js";
import { call, showCall } from "./rpc.js";
import { Screen } from "./screen.js";

/** @typedef {{eggs: string, floors: string}} Building */

/** `cell` is the picked cell's eggs and floors. */
const BLANK = { eggs: "3", floors: "24", cell: [2, 10], game: NO_GAME };
/** @typedef {Screen<typeof BLANK>} EggScreen */

/** @type {EggScreen} */
export const eggs = new Screen(
  {
    name: "eggs",
    blank: BLANK,
    secret: "game",
    upgrades: [(old) => ({ ...old, floors: old.floors === "" ? "0" : old.floors })],
    isSound: ({ cell, game }) => cell.every(Number.isInteger) && isGame(game),
  },
  {
    noun: "building",
    describe: (state) => `${counted(state.eggs, "egg")} and ${counted(state.floors, "floor")}`,
    refresh,
  },
);

/** @returns {Building} */
const building = () => ({
  eggs: eggs.fields.whole("eggs") ?? "",
  floors: eggs.fields.whole("floors") ?? "",
});

function refresh() {
  clearTable();
  eggs.jobs.run("game", (signal) => showGame(eggs, building, signal));
  eggs.jobs.run("answer", async (signal) => {
    const request = building();
    showCall("EggDrop/MinDrops", request);
    const { minDrops, firstDrop } = await call("EggDrop/MinDrops", request, signal);
    const start = firstDrop ? ` Start at floor ${firstDrop}.` : "";
    show("eggs-answer", `${counted(minDrops, "drop")} at worst.${start}`);
    playTable(eggs, request);
    eggs.jobs.run("tree", (signal) => showTree(request, signal));
    eggs.jobs.run("work", (signal) => showWork(request, signal));
  });
}

setUpTable(eggs, building);
setUpGame(eggs, building);
