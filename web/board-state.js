// The board screen's state, and the messages that it stands for.

import { counted } from "./dom.js";
import { Refusal } from "./rpc.js";

/** @typedef {{source: number, target?: number}} Jump */
/** @typedef {import("./screen.js").Screen<BoardState>} BoardScreen */

/** With no `jumps` yet, `isPreset` asks the server for them. Numbers are kept as typed. */
const BLANK = {
  isPreset: true,
  jumps: /** @type {Jump[]} */ ([]),
  squares: "100",
  start: "0",
  title: "",
  players: "2",
  pieces: "",
  count: "1",
  sides: "6",
  faces: "",
  overshoot: "OVERSHOOT_STAY",
  rollAgainOn: "",
  chainJumps: false,
  thirdRepeat: "",
  enterOn: "",
  missTurnSquares: "",
  capture: false,
  ladders: "8",
  snakes: "8",
  targetRounds: "20",
};
/** @typedef {typeof BLANK} BoardState */

/** Version 1 took 0 for a default, and used the faces only while there were no sides. @param {Record<string, any>} old */
function fromVersion1(old) {
  const defaults = ["players", "count", "sides", "rollAgainOn"].filter((key) => old[key] === "0");
  return {
    ...old,
    ...Object.fromEntries(defaults.map((key) => [key, ""])),
    start: String(old.start ?? 0),
    faces: old.sides ? "" : old.faces?.join(", "),
  };
}

/** @type {import("./work.js").Format<BoardState>} */
export const FORMAT = {
  name: "board",
  blank: BLANK,
  upgrades: [fromVersion1],
  isSound: ({ jumps }) =>
    jumps.every(({ source, target = 0 }) => Number.isFinite(source) && Number.isFinite(target)),
};

/** @param {Jump} jump */
export const nameOfJump = ({ source, target = 0 }) =>
  `${target > source ? "Ladder" : "Snake"} ${source} to ${target}`;

/** @param {Jump} jump @param {number} squares */
export const fits = ({ source, target = 0 }, squares) =>
  [source, target].every(Number.isInteger) &&
  source >= 1 &&
  source < squares &&
  target >= 0 &&
  target <= squares;

/** Says which of the user's own entries a new layout replaces. @param {BoardState} state @param {Partial<BoardState>} edit */
export function alsoChanged(state, { start = state.start, pieces = state.pieces }) {
  const sentences = [];
  if (Number(start) !== Number(state.start)) sentences.push(`“Start on” is now ${start}.`);
  if (state.pieces.trim() && !pieces) sentences.push("The pieces are back at the start.");
  return sentences;
}

/** @param {BoardScreen} screen */
export const squaresOf = (screen) => Number(screen.fields.count("squares"));

/** The `Match` message of what is on screen. @param {BoardScreen} screen */
export function currentMatch(screen, jumps = screen.state.jumps) {
  const { fields } = screen;
  const { overshoot, chainJumps, thirdRepeat, capture } = screen.state;
  const squares = squaresOf(screen);
  const misfits = jumps.filter((jump) => !fits(jump, squares));
  if (misfits.length) {
    const others = misfits.length > 1 ? ` and ${counted(misfits.length - 1, "other jump")}` : "";
    const names = `${nameOfJump(misfits[0]).toLowerCase()}${others}`;
    const refusal = new Refusal(
      `squares is ${squares}, which leaves no room for the ${names}`,
      "squares",
    );
    const take = () => screen.change({ jumps: jumps.filter((jump) => fits(jump, squares)) });
    refusal.remedies = { [`Remove ${counted(misfits.length, "jump")}`]: take };
    throw refusal;
  }
  const faces = fields.counts("faces");
  const dice = {
    count: fields.count("count"),
    sides: fields.count("sides"),
    faces: faces.length ? faces : undefined,
  };
  return {
    board: { squares, start: fields.count("start") ?? 0, jumps },
    rules: { dice, overshoot, chainJumps, rollAgainOn: fields.count("rollAgainOn") },
    houseRules: {
      enterOn: fields.counts("enterOn"),
      missTurnSquares: fields.counts("missTurnSquares"),
      capture,
      thirdRepeat: thirdRepeat || undefined,
    },
    players: fields.count("players") ?? 1,
  };
}

/** Each player's square. Those who are not listed are at home. @param {BoardScreen} screen @returns {number[]} */
export function squaresOfPieces({ fields }) {
  const listed = fields.counts("pieces");
  const atHome = Math.max(0, (fields.count("players") ?? 1) - listed.length);
  return [...listed, ...Array(atHome).fill(fields.count("start") ?? 0)];
}

/** The `Piece` messages of a game under way, and otherwise none. @param {BoardScreen} screen */
export const currentPieces = (screen) =>
  screen.state.pieces.trim() ? squaresOfPieces(screen).map((square) => ({ square })) : [];
