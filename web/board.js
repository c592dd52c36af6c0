// The board screen, and the edits of its jumps and pieces.

import { listJumps, showFigures } from "./board-figures.js";
import { listCases, setUpFiles } from "./board-files.js";
import {
  alsoChanged,
  currentMatch,
  currentPieces,
  fits,
  FORMAT,
  nameOfJump,
  squaresOf,
  squaresOfPieces,
} from "./board-state.js";
import { draw, setUpStreams } from "./board-streams.js";
import { onMove } from "./board-view.js";
import { byId, counted, field, show } from "./dom.js";
import { call, Refusal, showCall } from "./rpc.js";
import { Screen } from "./screen.js";

/** @typedef {import("./board-state.js").Jump} Jump */

/** @type {import("./board-state.js").BoardScreen} */
export const board = new Screen(FORMAT, {
  noun: "board",
  describe: ({ title, squares, jumps }) =>
    title || `${counted(squares, "square")} and ${counted(jumps.length, "jump")}`,
  refresh,
  quiet: ["title", "ladders", "snakes", "targetRounds"],
  nameOf(path) {
    if (path === "match") return "The board";
    if (path === "content") return "The file";
    if (/\bjumps$/.test(path)) return "The list of jumps";
    const jump = board.state.jumps[Number(/\bjumps\[(\d+)\]/.exec(path)?.[1])];
    return jump && nameOfJump(jump);
  },
});

/** @param {AbortSignal} signal */
async function preset(signal) {
  const content = btoa('{"preset":"PRESET_CHUTES_AND_LADDERS"}');
  const { boards } = await call("SnakesLadders/ReadBoard", { content }, signal);
  return { isPreset: false, jumps: boards[0].jumps, squares: String(boards[0].squares) };
}

function refresh() {
  const { squares, players } = board.state;
  for (const id of ["board-status", "shortest"]) show(id);
  show(
    "design-for",
    `For ${counted(squares, "square")} and ${counted(players || 1, "player")}, under the rules above.`,
  );
  listCases(board);
  board.jobs.run("figures", async (signal) => {
    if (board.state.isPreset) {
      // The last board's jumps must not stay while the server is away.
      show("effects");
      board.amend({ isPreset: false, jumps: (await preset(signal)).jumps });
    }
    // These come before any check, so that what is refused can still be seen and mended.
    listJumps(board);
    draw(board);
    const request = { match: currentMatch(board), pieces: currentPieces(board) };
    showCall("SnakesLadders/AnalyzeMatch", request);
    await showFigures(board, request, signal);
  });
}

/** Puts a jump in place of any from its source, and of `moved`. @param {Jump} jump @param {Jump} [moved] */
function setJump(jump, moved) {
  const others = board.state.jumps.filter((other) => other !== moved);
  // Moving one end onto the other takes the jump away.
  if (jump.source === (jump.target ?? 0)) return board.change({ jumps: others });
  const replaced = others.find((other) => other.source === jump.source);
  board.change({ isPreset: false, jumps: [...others.filter((other) => other !== replaced), jump] });
  if (replaced) show("board-status", `That replaced the ${nameOfJump(replaced).toLowerCase()}.`);
}

/** @param {number} from @param {number} to @param {number} [seat] */
function move(from, to, seat) {
  const squares = squaresOf(board);
  if (seat !== undefined) {
    if (to === squares) throw new Refusal("A piece cannot wait on the final square.");
    return board.change({ pieces: squaresOfPieces(board).with(seat, to).join(", ") });
  }
  const { jumps } = board.state;
  const bySource = jumps.find((jump) => jump.source === from);
  const byTarget = jumps.find((jump) => (jump.target ?? 0) === from);
  const jump = bySource
    ? { source: to, target: bySource.target ?? 0 }
    : { source: byTarget?.source ?? from, target: to };
  if (jump.source !== jump.target && !fits(jump, squares))
    throw new Refusal(`A jump must begin on a square from 1 to ${squares - 1}.`);
  setJump(jump, bySource ?? byTarget);
}

function addTypedJump() {
  const squares = squaresOf(board);
  const inputs = ["source", "target"].map((name) => field(byId("jump"), name));
  inputs[0].max = String(squares - 1);
  inputs[1].max = String(squares);
  const [source, target] = inputs.map(({ name }) => Number(board.fields.count(name)));
  if (source === target)
    throw new Refusal(`target is ${target}, but must differ from source`, "target", "source");
  for (const input of inputs) input.value = "";
  setJump({ source, target });
}

onMove(
  (from, to, seat) => board.jobs.act("move", async () => move(from, to, seat)),
  (hint) => show("board-status", hint),
);
byId("jump").onsubmit = () => board.jobs.act("jump", async () => addTypedJump());
byId("board-preset").onclick = () =>
  board.jobs.act("preset", async (signal) => {
    const edit = { ...(await preset(signal)), start: "0" };
    const remarks = alsoChanged(board.state, edit);
    board.change(edit);
    show("board-status", remarks.join(" "));
  });
byId("board-clear").onclick = () => board.change({ isPreset: false, jumps: [] });
setUpStreams(board);
setUpFiles(board);
