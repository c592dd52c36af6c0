// A game against a hidden floor, scored against the plan that NextDrop would follow.

import { byId, counted, field, html } from "./dom.js";
import { call, Refusal } from "./rpc.js";

/** @typedef {{floor: string, outcome: string}} Drop */

/** Replaying the plan takes a call for each drop, so a longer one is only bounded. */
const MOST_REPLAYED = 200;

let game = {
  building: { eggs: "1", floors: "0" },
  hidden: 0n,
  drops: /** @type {Drop[]} */ ([]),
  isOver: true,
};

/** @param {string} floor @returns {Drop} */
const drop = (floor) => ({
  floor,
  outcome: BigInt(floor) > game.hidden ? "OUTCOME_BROKEN" : "OUTCOME_SURVIVED",
});

/** @param {import("./eggs.js").EggScreen} screen */
export function setUpGame(screen) {
  byId("game-new").onclick = () => newGame(screen, game.building);
  byId("game").onsubmit = () =>
    screen.run("game", async (signal) => {
      const floor = field(byId("game"), "drop").value;
      if (game.isOver) throw new Refusal("This game is over. Start a new one.", "drop");
      if (
        !/^\d+$/.test(floor) ||
        BigInt(floor) < 1n ||
        BigInt(floor) > BigInt(game.building.floors)
      ) {
        throw new Refusal(`Choose a floor from 1 to ${game.building.floors}.`, "drop");
      }
      await show([...game.drops, drop(floor)], signal);
    });
}

/** @param {import("./eggs.js").EggScreen} screen @param {import("./eggs.js").Building} building */
export function newGame(screen, building) {
  screen.run("game", (signal) => {
    const floors = /^\d+$/.test(building.floors)
      ? BigInt(building.floors)
      : BigInt(Number(building.floors));
    const hidden = crypto.getRandomValues(new BigUint64Array(1))[0] % (floors + 1n);
    game = { building: { ...building, floors: String(floors) }, hidden, drops: [], isOver: false };
    return show([], signal);
  });
}

/** @param {Drop[]} drops @param {AbortSignal} signal */
async function show(drops, signal) {
  const next = (/** @type {Drop[]} */ history) =>
    call("EggDrop/NextDrop", { ...game.building, history }, signal);
  const {
    state,
    criticalFloor: { low, high },
    eggsLeft,
    worstCaseCost,
  } = await next(drops);
  Object.assign(game, { drops, isOver: state !== "STATE_SEARCHING" });
  const chip = (/** @type {Drop} */ { floor, outcome }) =>
    outcome === "OUTCOME_BROKEN"
      ? html("li", { class: "broken" }, `${floor} broke`)
      : html("li", {}, `${floor} survived`);
  byId("game-drops").replaceChildren(...drops.map(chip));
  if (!game.isOver) {
    byId("game-text").textContent =
      `The highest safe floor is from ${low} to ${high}. You have ${counted(eggsLeft, "egg")}, and the best plan needs at most ${counted(worstCaseCost, "drop")} from here.`;
    return;
  }
  const best = /** @type {Drop[]} */ ([]);
  let step = await next(best);
  const worst = step.worstCaseCost;
  while (step.floor && Number(worst) <= MOST_REPLAYED)
    step = await next((best.push(drop(step.floor)), best));
  const yours =
    state === "STATE_FOUND"
      ? `You found floor ${low} in ${counted(drops.length, "drop")}.`
      : `You are out of eggs. It was floor ${game.hidden}.`;
  byId("game-text").textContent =
    `${yours} The best plan ${step.floor ? "" : `takes ${best.length} here, and `}never takes more than ${worst}.`;
}
