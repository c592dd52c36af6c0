// What AnalyzeMatch says of the board.

import { nameOfJump } from "./board-state.js";
import { amount, difference, percent } from "./digits.js";
import { button, byId, chart, html, show, table } from "./dom.js";
import { call, Refusal } from "./rpc.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./board-state.js").BoardScreen} BoardScreen */

const MOST_LISTED = 200;
const MOST_BARS = 80;
/** Past this many squares times jumps, their effects would hold up the next edit's answer. */
const QUICK_EFFECTS = 100_000;

/** Each jump's last known effect, by its source, so that rows keep their places until the next is known. @type {Map<number, number>} */
let strengths = new Map();

/**
 * The quick figures come first, and then the jumps' effects.
 * @param {BoardScreen} screen @param {Message} request @param {AbortSignal} signal
 */
export async function showFigures(screen, request, signal) {
  const analyze = (/** @type {Message} */ wanted) =>
    call("SnakesLadders/AnalyzeMatch", { ...request, ...wanted }, signal);
  showGame(await analyze({ includeDistribution: true }));
  const { jumps, squares } = request.match.board;
  if (jumps.length === 0) return;
  const giveUp = () =>
    byId("effects").prepend(html("p", {}, "The effects would take too long to work out here."));
  if (jumps.length * squares > QUICK_EFFECTS) return giveUp();
  try {
    listJumps(screen, await analyze({ includeJumpEffects: true }));
  } catch (error) {
    // With large dice the effects are too much work, which is no fault of the board.
    if (!(error instanceof Refusal && error.reason === "LIMIT_EXCEEDED")) throw error;
    giveUp();
  }
}

/** @param {Message} analysis */
function showGame(analysis) {
  const { expectedRounds, roundsStandardError, winStandardError } = analysis;
  const { medianRounds, p90Rounds, p99Rounds, nobodyWinsProbability } = analysis;
  show(
    "length",
    expectedRounds === undefined
      ? "There is no mean length."
      : `A game lasts ${amount(expectedRounds, roundsStandardError)} rounds on average.`,
  );
  /** @type {number[]} */
  const wins = analysis.winProbabilities ?? [];
  const chances = wins.map((chance, seat) => ({ name: `Player ${seat + 1}`, chance }));
  const remarks = [
    p90Rounds !== undefined &&
      `Half of all games end by round ${medianRounds}, and nine in ten by round ${p90Rounds}.`,
    nobodyWinsProbability > 0 &&
      `${percent(nobodyWinsProbability, winStandardError)} of games never end.`,
    winStandardError &&
      `These are simulated, with a standard error of ${percent(winStandardError)}.`,
    .../** @type {Message[]} */ (analysis.warnings ?? []).map(
      (warning) => `Warning: ${warning.message}`,
    ),
    ...(analysis.notes ?? []),
  ];
  const rows = chances.map(({ name, chance }) => [
    name,
    percent(chance, winStandardError),
    html("meter", { value: chance, "aria-label": name }),
  ]);
  show(
    "figures",
    histogram((analysis.roundProbabilities ?? [0]).slice(0, (p99Rounds ?? Infinity) + 1)),
    ...remarks.filter(Boolean).map((remark) => html("p", {}, remark)),
    rows.length > 1 ? table(["Who wins", "Chance", "Share"], rows) : "",
  );
}

/** @param {number[]} chances */
function histogram(chances) {
  const span = Math.ceil(chances.length / MOST_BARS);
  const count = Math.ceil(chances.length / span);
  const bars = [...Array(count).keys()].map((bar) => {
    const height = chances
      .slice(bar * span, (bar + 1) * span)
      .reduce((sum, chance) => sum + chance, 0);
    return { left: bar / count, width: 0.85 / count, height };
  });
  return chart(bars, {
    label: "The chance that the game ends in each round",
    ends: ["Round 0", `Round ${chances.length - 1}`],
  });
}

/**
 * Lists the jumps. With an analysis they get their effects, and the strongest comes first.
 * @param {BoardScreen} screen @param {Message} [analysis]
 */
export function listJumps(screen, analysis = {}) {
  const { jumps } = screen.state;
  byId("board-clear").hidden = jumps.length === 0;
  /** @type {Map<number, Message>} */
  const effects = new Map(
    /** @type {Message[]} */ (analysis.jumpEffects ?? []).map((effect) => [
      effect.jump.source,
      effect,
    ]),
  );
  const entries = jumps.map((jump) => ({
    jump,
    ...effectOf(effects.get(jump.source) ?? {}, analysis),
  }));
  if (effects.size)
    strengths = new Map(entries.map(({ jump, strength }) => [jump.source, strength]));
  const strengthOf = (/** @type {typeof entries[0]} */ { jump }) =>
    strengths.get(jump.source) ?? -1;
  entries.sort((one, other) => strengthOf(other) - strengthOf(one));
  const rows = entries.slice(0, MOST_LISTED).map(({ jump, uses, rounds }) => {
    const name = nameOfJump(jump);
    const remove = () => screen.change({ jumps: jumps.filter((other) => other !== jump) });
    return [name, uses, rounds, button("Remove", remove, { "aria-label": `Remove ${name}` })];
  });
  const remarks = [];
  if (jumps.length > MOST_LISTED) remarks.push(`And ${jumps.length - MOST_LISTED} more.`);
  if (analysis.method === "METHOD_SIMULATED")
    remarks.push("These are simulated, and each is within its margin 19 times in 20.");
  show("effects", table(["Jump", "Uses a game", "Rounds", "Edit"], rows), remarks.join(" "));
}

/** @param {Message} effect @param {Message} analysis */
function effectOf(effect, { expectedRounds, roundsStandardError = 0, winStandardError = 0 }) {
  const { expectedUses, roundsWithout, roundsWithoutStandardError = 0 } = effect;
  const uses = expectedUses === undefined ? "-" : amount(expectedUses, winStandardError);
  if (expectedRounds === undefined || roundsWithout === undefined)
    return { uses, rounds: "-", strength: -1 };
  const change = expectedRounds - roundsWithout;
  const error = Math.hypot(roundsStandardError, roundsWithoutStandardError);
  return { uses, rounds: difference(change, error), strength: Math.abs(change) };
}
