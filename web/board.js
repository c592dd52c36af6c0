// The board screen: its state, its edits, and the two streams.

import { showFigures } from "./board-figures.js";
import { setUpFiles } from "./board-files.js";
import { drawBoard, markLevel, markRoute, onDrag } from "./board-view.js";
import { byId, counted, field, pause, prefersStillness } from "./dom.js";
import { call, Refusal, showCall, stream } from "./rpc.js";
import { Screen } from "./screen.js";

/** @typedef {{source: number, target?: number}} Jump */

/** With no `jumps` yet, `isPreset` asks the server for them. Lists of numbers are kept as typed. */
const EXAMPLE = {
  isPreset: true,
  jumps: /** @type {Jump[]} */ ([]),
  squares: "100",
  start: 0,
  title: "",
  players: "2",
  pieces: "",
  count: "1",
  sides: "6",
  faces: /** @type {number[]} */ ([]),
  overshoot: "OVERSHOOT_STAY",
  rollAgainOn: "",
  chainJumps: false,
  thirdRepeat: "",
  enterOn: "",
  missTurnSquares: "",
  capture: false,
};
/** @typedef {typeof EXAMPLE} BoardState */

/** The states to go back to, the current one last. @type {string[]} */
const undoable = [];

/** @param {string} text @param {string} name */
function numbers(text, name) {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (!words.every((word) => /^\d+$/.test(word)))
    throw new Refusal("Give whole numbers, with commas between them.", name);
  return words.map(Number);
}

/** The `Match` message of what is on screen. */
export function currentMatch() {
  const {
    jumps,
    squares,
    start,
    count,
    sides,
    faces,
    overshoot,
    rollAgainOn,
    chainJumps,
    thirdRepeat,
    capture,
    ...typed
  } = board.state;
  const dice =
    faces.length && !sides
      ? { count: Number(count), faces }
      : { count: Number(count), sides: Number(sides) };
  const [enterOn, missTurnSquares] = [
    numbers(typed.enterOn, "enterOn"),
    numbers(typed.missTurnSquares, "missTurnSquares"),
  ];
  return {
    board: { squares: Number(squares), start, jumps },
    rules: { dice, overshoot, chainJumps, rollAgainOn: Number(rollAgainOn) },
    houseRules: { enterOn, missTurnSquares, capture, thirdRepeat: thirdRepeat || undefined },
    players: Number(typed.players),
  };
}

/** Each player's square. Those who are not listed are at home. */
function squaresOfPieces() {
  const listed = numbers(board.state.pieces, "pieces");
  const players = Math.min(Math.max(Number(board.state.players) || 1, 1), 16);
  return [...listed, ...Array(Math.max(0, players - listed.length)).fill(board.state.start)];
}

/** @param {string} text */
const say = (text) => (byId("board-status").textContent = text);

/** @type {Screen<BoardState>} */
export const board = new Screen("board", EXAMPLE, () => {
  board.run("figures", async (signal) => {
    if (board.state.isPreset) {
      const read = await call(
        "SnakesLadders/ReadBoard",
        { content: btoa('{"preset":"PRESET_CHUTES_AND_LADDERS"}') },
        signal,
      );
      board.remember({
        isPreset: false,
        jumps: read.boards[0].jumps,
        squares: String(read.boards[0].squares),
        start: 0,
      });
    }
    const now = JSON.stringify(board.state);
    if (undoable.at(-1) !== now) undoable.push(now);
    say("");
    const remove = (/** @type {number} */ source) =>
      board.change({ jumps: board.state.jumps.filter((jump) => jump.source !== source) });
    await showFigures(board.state.jumps, remove, signal, () => {
      const [match, pieces] = [currentMatch(), squaresOfPieces()];
      drawBoard(match.board, match.houseRules.missTurnSquares, pieces);
      const request = {
        match,
        pieces: board.state.pieces ? pieces.map((square) => ({ square })) : [],
      };
      showCall("SnakesLadders/AnalyzeMatch", request);
      return request;
    });
  });
});

/** Puts a jump in place of any from its source, and of `replaced`. @param {Jump} jump @param {Jump} [replaced] */
function setJump(jump, replaced) {
  const others = board.state.jumps.filter(
    (other) => other !== replaced && other.source !== jump.source,
  );
  board.change({ jumps: jump.source === jump.target ? others : [...others, jump] });
}

onDrag((from, to, seat) => {
  const moved =
    board.state.jumps.find((jump) => jump.source === from) ??
    board.state.jumps.find((jump) => (jump.target ?? 0) === from);
  if (seat !== undefined) board.change({ pieces: squaresOfPieces().with(seat, to).join(", ") });
  else
    setJump(
      moved?.source === from
        ? { source: to, target: moved.target }
        : { source: moved?.source ?? from, target: to },
      moved,
    );
});
byId("jump").onsubmit = () =>
  setJump({
    source: Number(field(byId("jump"), "source").value),
    target: Number(field(byId("jump"), "target").value),
  });
byId("board-preset").onclick = () => board.change({ isPreset: true });
byId("board-clear").onclick = () => board.change({ jumps: [] });
byId("board-undo").onclick = () => {
  if (undoable.length > 1) undoable.pop();
  board.change(JSON.parse(undoable.at(-1) ?? "{}"));
};
byId("board-stop").onclick = () => {
  board.change({});
  say("Stopped.");
};

byId("levels").onclick = () =>
  board.run("stream", async (signal) => {
    const { board: layout, rules, houseRules } = currentMatch();
    drawBoard(layout, houseRules.missTurnSquares, []);
    const aside =
      houseRules.enterOn.length || houseRules.thirdRepeat
        ? " House rules are left out of this."
        : "";
    for await (const { level, summary } of stream(
      "SnakesLadders/StreamLevels",
      { board: layout, rules },
      signal,
    )) {
      if (level) {
        markLevel(level.squares, level.throws);
        say(
          `After ${counted(level.throws, "throw")}: ${counted(level.squares.length, "new square")}.`,
        );
        await pause(prefersStillness() ? 0 : 4000 / (level.throws + 6), signal);
      } else if (summary.winnable) {
        const moves = /** @type {{roll: number, landed: number, square: number}[]} */ (
          summary.moves ?? []
        );
        markRoute([layout.start, ...moves.flatMap((move) => [move.landed, move.square])]);
        const rolls = moves
          .slice(0, 40)
          .map((move) => move.roll)
          .join(", ");
        say(
          `The shortest game takes ${counted(summary.minThrows, "throw")}: ${rolls}${moves.length > 40 ? ", and so on" : ""}.${aside}`,
        );
      } else say("This board cannot be won.");
    }
  });

byId("design").onsubmit = () =>
  board.run("stream", async (signal) => {
    const [ladders, snakes, targetRounds] = ["ladders", "snakes", "targetRounds"].map((name) =>
      Number(field(byId("design"), name).value),
    );
    const match = currentMatch();
    const request = {
      match: { ...match, board: { ...match.board, jumps: [] } },
      ladders,
      snakes,
      targetRounds,
      seed: Date.now(),
    };
    for await (const { candidate, summary } of stream(
      "SnakesLadders/DesignBoard",
      request,
      signal,
    )) {
      if (candidate) {
        byId("board-view").scrollIntoView({ block: "nearest" });
        drawBoard(candidate.board, match.houseRules.missTurnSquares, []);
        say(`The best board so far lasts ${candidate.expectedRounds.toFixed(2)} rounds.`);
        await pause(prefersStillness() ? 0 : 120, signal);
      } else {
        board.change({ jumps: summary.candidate.board.jumps ?? [], pieces: "" });
        say(
          summary.met
            ? "This design meets the brief."
            : "The brief is out of reach. This is the nearest board.",
        );
      }
    }
  });
setUpFiles(board, currentMatch);
