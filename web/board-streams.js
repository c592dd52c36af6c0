// What plays out on the board: the search for the shortest game, and a design.

import { listJumps } from "./board-figures.js";
import { alsoChanged, currentMatch, squaresOf, squaresOfPieces } from "./board-state.js";
import { drawBoard, markLevel, markRoute } from "./board-view.js";
import { byId, counted, listed, pause, prefersStillness, show } from "./dom.js";
import { Refusal, stream } from "./rpc.js";

/** @typedef {import("./board-state.js").BoardScreen} BoardScreen */

const MOST_ROLLS_LISTED = 40;

/** @param {string} text */
const say = (text) => show("board-status", text);

/** Draws the board, without any list that is still being typed. @param {BoardScreen} screen */
export function draw(screen) {
  const orNone = (/** @type {() => number[]} */ read) => {
    try {
      return read();
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
  drawBoard(
    { squares: squaresOf(screen), jumps: screen.state.jumps },
    orNone(() => screen.fields.counts("missTurnSquares")),
    orNone(() => squaresOfPieces(screen)),
  );
}

/** @param {BoardScreen} screen */
export function setUpStreams(screen) {
  const { jobs } = screen;
  byId("board-stop").onclick = () => screen.refresh();
  byId("levels").onclick = () => {
    if (jobs.has("design")) screen.refresh();
    jobs.ask("levels", (signal) => watchShortestGame(screen, signal));
  };
  byId("design").onsubmit = () => {
    // A design holds the figures back, and the next one may be refused before it takes over.
    if (jobs.has("design")) screen.refresh();
    jobs.cancel("levels");
    jobs.act("brief", async () => {
      const request = brief(screen);
      jobs.ask("design", (signal) =>
        design(screen, request, signal).catch((error) => {
          if (!signal.aborted) say("");
          throw error;
        }),
      );
    });
  };
}

/** The house rules in force, which StreamLevels cannot follow. @param {ReturnType<typeof currentMatch>} match */
function houseRulesInWords({ houseRules, players }) {
  const rules = [];
  if (houseRules.enterOn.length) rules.push("“Enter on”");
  if (houseRules.thirdRepeat) rules.push("“Third repeat”");
  if (houseRules.missTurnSquares.length) rules.push("“Miss a turn on”");
  if (houseRules.capture && players > 1) rules.push("“Captures”");
  return rules;
}

/** @param {BoardScreen} screen @param {AbortSignal} signal */
async function watchShortestGame(screen, signal) {
  const match = currentMatch(screen);
  const [start] = squaresOfPieces(screen);
  const ignored = houseRulesInWords(match);
  const who = screen.state.pieces.trim()
    ? `The shortest game is for player 1 alone, from square ${start}.`
    : "";
  const scope = ignored.length ? `${who} The shortest game leaves out ${listed(ignored)}.` : who;
  draw(screen);
  say(scope);
  const request = { board: { ...match.board, start }, rules: match.rules };
  for await (const { level, summary } of stream("SnakesLadders/StreamLevels", request, signal)) {
    if (level) {
      markLevel(level.squares, level.throws);
      const found = counted(level.squares.length, "new square");
      show("shortest", `After ${counted(level.throws, "throw")}: ${found}.`);
      await pause(prefersStillness() ? 0 : 4000 / (level.throws + 6), signal);
    } else if (summary.winnable) {
      /** @type {{roll: number, landed: number, square: number}[]} */
      const moves = summary.moves ?? [];
      markRoute([start, ...moves.flatMap((move) => [move.landed, move.square])]);
      const rolls = moves.slice(0, MOST_ROLLS_LISTED).map((move) => move.roll);
      const more = moves.length > MOST_ROLLS_LISTED ? ", and so on" : "";
      const throws = counted(summary.minThrows, "throw");
      show("shortest", `It takes ${throws}: ${rolls.join(", ")}${more}.`);
    } else show("shortest", "This board cannot be won.");
  }
}

/** @param {BoardScreen} screen */
function brief(screen) {
  const match = currentMatch(screen, []);
  return {
    match,
    ladders: screen.fields.count("ladders"),
    snakes: screen.fields.count("snakes"),
    targetRounds: screen.fields.number("targetRounds"),
    seed: Date.now(),
  };
}

/** @param {BoardScreen} screen @param {ReturnType<typeof brief>} request @param {AbortSignal} signal */
async function design(screen, request, signal) {
  const step = Symbol();
  const cleared = alsoChanged(screen.state, { pieces: "" });
  const report = (/** @type {string} */ text) => say([text, ...cleared].join(" "));
  let isFirst = true;
  say("Designing…");
  // Whatever stops the design also clears the status, so this waits until it has.
  const sayIfKept = (/** @type {unknown} */ jumps) =>
    queueMicrotask(() => {
      if (screen.state.jumps === jumps)
        report("The design was stopped. Its best board so far is kept.");
    });
  for await (const { candidate, summary } of stream("SnakesLadders/DesignBoard", request, signal)) {
    if (summary) {
      signal.onabort = null;
      screen.refresh();
      const nearest = "The brief is out of reach. This is the nearest board.";
      return report(summary.met ? "This design meets the brief." : nearest);
    }
    // Each candidate becomes the board, so that nothing can lose it. They are one step to undo.
    const jumps = candidate.board.jumps ?? [];
    screen.record({ isPreset: false, jumps, pieces: "" }, step);
    signal.onabort = () => sayIfKept(jumps);
    screen.jobs.cancel("figures");
    for (const id of ["figures", "shortest"]) show(id);
    draw(screen);
    listJumps(screen);
    show("length", `The best board so far lasts ${candidate.expectedRounds.toFixed(2)} rounds.`);
    if (isFirst) byId("board-card").scrollIntoView({ block: "nearest" });
    isFirst = false;
    await pause(prefersStillness() ? 0 : 120, signal);
  }
}
