// What AnalyzeMatch says of the board.

import { byId, chart, html, percent, table } from "./dom.js";
import { call } from "./rpc.js";

/** @typedef {import("./rpc.js").Message} Message */

const MOST_LISTED = 200;
const MOST_BARS = 80;
/** Past this many squares times jumps, their effects would hold up the next edit's answer. */
const QUICK_EFFECTS = 100_000;

/**
 * The quick figures come first, and then the jumps' effects.
 * @param {import("./board.js").Jump[]} jumps @param {(source: number) => void} remove
 * @param {AbortSignal} signal @param {() => Message} prepare Gives the request, or throws.
 */
export async function showFigures(jumps, remove, signal, prepare) {
  // Listed before any call, so that a jump that is refused can still be removed.
  listJumps(
    jumps.map((jump) => ({ jump })),
    undefined,
    remove,
  );
  byId("length").textContent = "Working…";
  let request, analysis;
  try {
    request = prepare();
    analysis = await call(
      "SnakesLadders/AnalyzeMatch",
      { ...request, includeDistribution: true },
      signal,
    );
  } catch (error) {
    if (!signal.aborted) for (const id of ["length", "figures"]) byId(id).replaceChildren();
    throw error;
  }
  const {
    expectedRounds,
    medianRounds,
    p90Rounds,
    p99Rounds,
    nobodyWinsProbability,
    winStandardError,
  } = analysis;
  byId("length").textContent =
    expectedRounds === undefined
      ? "There is no mean length."
      : `${expectedRounds.toFixed(2)} rounds on average.`;
  const chances = /** @type {number[]} */ (analysis.winProbabilities ?? []).map(
    (chance, seat) => /** @type {[string, number]} */ ([`Player ${seat + 1}`, chance]),
  );
  if (nobodyWinsProbability > 0) chances.push(["Nobody", nobodyWinsProbability]);
  const remarks = [
    p90Rounds !== undefined &&
      `Half of all games end by round ${medianRounds}, and nine in ten by round ${p90Rounds}.`,
    winStandardError &&
      `These are simulated, with a standard error of ${percent(winStandardError)}.`,
    .../** @type {Message[]} */ (analysis.warnings ?? []).map(
      (warning) => `Warning: ${warning.message}`,
    ),
    ...(analysis.notes ?? []),
  ];
  byId("figures").replaceChildren(
    histogram(analysis.roundProbabilities.slice(0, (p99Rounds ?? Infinity) + 1)),
    ...remarks.filter(Boolean).map((remark) => html("p", {}, remark)),
    table(
      ["Who wins", "Chance", "Share"],
      chances.map(([name, chance]) => [
        name,
        percent(chance),
        html("meter", { value: chance, "aria-label": name }),
      ]),
    ),
  );
  if (jumps.length * request.match.board.squares > QUICK_EFFECTS) return;
  const { jumpEffects = [] } = await call(
    "SnakesLadders/AnalyzeMatch",
    { ...request, includeJumpEffects: true },
    signal,
  );
  if (jumpEffects.length === jumps.length) listJumps(jumpEffects, expectedRounds, remove);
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

/** @param {Message[]} effects @param {number | undefined} mean @param {(source: number) => void} remove */
function listJumps(effects, mean, remove) {
  const change = (/** @type {Message} */ effect) => (mean ?? NaN) - effect.roundsWithout;
  const ranked = effects.toSorted((one, other) => Math.abs(change(other)) - Math.abs(change(one)));
  const rows = ranked.slice(0, MOST_LISTED).map((effect) => {
    const { source, target = 0 } = effect.jump;
    const name = `${target > source ? "Ladder" : "Snake"} ${source} to ${target}`;
    const button = html("button", { "aria-label": `Remove ${name}` }, "Remove");
    button.onclick = () => remove(source);
    const rounds = Number.isNaN(change(effect))
      ? "-"
      : `${change(effect) > 0 ? "+" : ""}${change(effect).toFixed(2)}`;
    return [name, effect.expectedUses?.toFixed(2) ?? "-", rounds, button];
  });
  const more = effects.length > MOST_LISTED ? `And ${effects.length - MOST_LISTED} more.` : "";
  byId("effects").replaceChildren(table(["Jump", "Uses a game", "Rounds", "Edit"], rows), more);
}
