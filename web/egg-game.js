// A game against a hidden floor, scored against the plan that NextDrop would follow.

import { byId, counted, field, html, show } from "./dom.js";
import { call, Refusal } from "./rpc.js";

/** @typedef {import("./eggs.js").EggScreen} EggScreen */
/** @typedef {import("./eggs.js").Building} Building */

/** A game begins with its first drop. It keeps its own building, so editing the fields does not end it. */
export const NO_GAME = { eggs: "1", floors: "0", hidden: "0", drops: /** @type {string[]} */ ([]) };
/** @typedef {typeof NO_GAME} Game */

/** Replaying the plan takes a call for each drop, so a longer one is only bounded. */
const MOST_REPLAYED = 200;

/** @param {Game} game */
export const isGame = ({ eggs, floors, hidden, drops }) =>
  Array.isArray(drops) &&
  [eggs, floors, hidden, ...drops].every((text) => typeof text === "string" && /^\d+$/.test(text));

/** @param {Game} game @param {string} floor */
const breaks = (game, floor) => BigInt(floor) > BigInt(game.hidden);

/** @param {Game} game @param {string[]} drops @param {AbortSignal} signal */
function nextDrop(game, drops, signal) {
  const history = drops.map((floor) => ({
    floor,
    outcome: breaks(game, floor) ? "OUTCOME_BROKEN" : "OUTCOME_SURVIVED",
  }));
  return call("EggDrop/NextDrop", { eggs: game.eggs, floors: game.floors, history }, signal);
}

/** The game under way, or else a new one. @param {EggScreen} screen @param {() => Building} building @returns {Game} */
function currentGame(screen, building) {
  if (screen.state.game.drops.length) return screen.state.game;
  const { eggs, floors } = building();
  const hidden = crypto.getRandomValues(new BigUint64Array(1))[0] % (BigInt(floors) + 1n);
  return { eggs, floors, hidden: String(hidden), drops: [] };
}

/** @param {EggScreen} screen @param {() => Building} building */
export function setUpGame(screen, building) {
  const input = field(byId("game"), "drop");
  const play = (/** @type {Game} */ game) => {
    screen.record({ game });
    screen.jobs.run("game", (signal) => showGame(screen, building, signal));
  };
  byId("game-new").onclick = () => {
    screen.jobs.cancel("drop");
    screen.fields.clear("drop");
    play(NO_GAME);
  };
  byId("game").onsubmit = () =>
    screen.jobs.run("drop", async (signal) => {
      const game = currentGame(screen, building);
      input.max = game.floors;
      const floor = screen.fields.whole("drop") ?? "";
      const { state } = await nextDrop(game, game.drops, signal);
      if (state !== "STATE_SEARCHING")
        throw new Refusal("This game is over. Start a new one.", "drop");
      input.value = "";
      play({ ...game, drops: [...game.drops, floor] });
    });
}

/** @param {EggScreen} screen @param {() => Building} building @param {AbortSignal} signal */
export async function showGame(screen, building, signal) {
  const { game: saved, eggs, floors } = screen.state;
  const chip = (/** @type {string} */ floor) =>
    breaks(saved, floor)
      ? html("li", { class: "broken" }, `${floor} broke`)
      : html("li", {}, `${floor} survived`);
  show("game-drops", ...saved.drops.map(chip));
  byId("game-new").hidden = saved.drops.length === 0;
  const game = currentGame(screen, building);
  const { state, criticalFloor, eggsLeft, worstCaseCost } = await nextDrop(
    game,
    game.drops,
    signal,
  );
  const { low, high } = criticalFloor;
  const isElsewhere = game === saved && (game.eggs !== eggs || game.floors !== floors);
  const where = isElsewhere
    ? `This game began with ${counted(game.eggs, "egg")} and ${counted(game.floors, "floor")}. `
    : "";
  if (state === "STATE_SEARCHING") {
    const left = `You have ${counted(eggsLeft, "egg")}, and the best plan needs at most ${counted(worstCaseCost, "drop")} from here.`;
    show("game-text", `${where}The highest safe floor is from ${low} to ${high}. ${left}`);
    return;
  }
  const yours =
    state === "STATE_FOUND"
      ? `You found floor ${low} in ${counted(game.drops.length, "drop")}.`
      : `You are out of eggs. It was floor ${game.hidden}.`;
  show("game-text", `${where}${yours} ${await bestPlan(game, signal)}`);
}

/** Says how the best plan does in this game. @param {Game} game @param {AbortSignal} signal */
async function bestPlan(game, signal) {
  /** @type {string[]} */
  const drops = [];
  let step = await nextDrop(game, drops, signal);
  const worst = step.worstCaseCost;
  if (Number(worst) > MOST_REPLAYED) return `The best plan never takes more than ${worst}.`;
  while (step.floor) {
    drops.push(step.floor);
    step = await nextDrop(game, drops, signal);
  }
  return `The best plan takes ${drops.length} here, and never takes more than ${worst}.`;
}
