// The search screen. Outcomes are kept by value, so they outlast a change of the range.

import { byId, chart, counted, html, percent } from "./dom.js";
import { call, Refusal, showCall } from "./rpc.js";
import { Screen } from "./screen.js";

/** @typedef {{value: string, outcome: string}} Probe */

/** @type {Record<string, string>} */
const WORDS = { OUTCOME_SURVIVED: "passed", OUTCOME_BROKEN: "failed", OUTCOME_SKIPPED: "skipped" };
/** @type {Record<string, string>} */
const ENDINGS = {
  STATE_FOUND: "Found",
  STATE_OUT_OF_EGGS: "The failures are spent",
  STATE_ONLY_SKIPPED_LEFT: "Only skipped values could tell more",
};
const EXAMPLE = {
  from: "50",
  to: "500",
  step: "10",
  precision: "40",
  failures: "",
  noise: "NOISE_KIND_GRADUAL",
  probes: [
    { value: "280", outcome: "OUTCOME_BROKEN" },
    { value: "150", outcome: "OUTCOME_SURVIVED" },
  ],
};

/** The value to test now, if there is one. */
let asked = "";
const buttons = /** @type {NodeListOf<HTMLElement>} */ (
  document.querySelectorAll("[data-outcome]")
);

/** @param {string} value */
function ask(value) {
  asked = value;
  for (const button of buttons) button.ariaDisabled = String(!value);
}

/** The candidates, as floors from 1. @param {typeof EXAMPLE} state */
function candidates(state) {
  const [from, to, step] = [state.from, state.to, state.step].map((text) =>
    text === "" ? NaN : Number(text),
  );
  if (Number.isNaN(from)) throw new Refusal("Give the first value.", "from");
  if (!(step > 0)) throw new Refusal("The step must be more than 0.", "step");
  if (!(to >= from)) throw new Refusal("Give a last value that is not below the first.", "to");
  const places = [...Array(13).keys()].find((places) =>
    [from, step].every((number) => Number(number.toFixed(places)) === number),
  );
  if (places === undefined || Math.max(Math.abs(from), Math.abs(to)) * 10 ** places > 1e14) {
    throw new Refusal(
      "These values have too many digits for this page. The command line keeps 28.",
      "step",
    );
  }
  const ticks = (/** @type {number} */ number) => Math.round(number * 10 ** (places + 1)) / 10;
  const steps = (/** @type {number} */ distance) => ticks(distance) / ticks(step);
  return {
    steps,
    floors: Math.floor(steps(to - from)) + 1,
    value: (/** @type {number} */ floor) =>
      floor < 1 ? "none" : (from + (floor - 1) * step).toFixed(places),
    floor: (/** @type {string} */ value) => steps(Number(value) - from) + 1,
  };
}

/** @type {Screen<typeof EXAMPLE>} */
export const search = new Screen("search", EXAMPLE, () =>
  search.run("plan", async (signal) => {
    const { probes, precision, failures, noise } = search.state;
    ask("");
    const chip = (/** @type {Probe} */ { value, outcome }) =>
      html(
        "li",
        { class: outcome === "OUTCOME_BROKEN" ? "broken" : "" },
        `${value} ${WORDS[outcome]}`,
      );
    byId("search-history").replaceChildren(...probes.map(chip));
    const { floors, steps, value, floor } = candidates(search.state);
    // Between candidates, a pass speaks for the one below and a failure for the one above.
    const rounded = (/** @type {Probe} */ { value, outcome }) =>
      outcome === "OUTCOME_SURVIVED"
        ? Math.floor(floor(value))
        : outcome === "OUTCOME_BROKEN"
          ? Math.ceil(floor(value))
          : floor(value);
    const history = probes
      .map((probe) => ({ floor: rounded(probe), outcome: probe.outcome }))
      .filter(({ floor }) => Number.isInteger(floor) && floor >= 1 && floor <= floors);
    const tolerance = Math.max(0, Math.floor(steps(Number(precision))) - (noise ? 0 : 1));
    const request = {
      floors,
      eggs: failures || undefined,
      tolerance,
      history,
      noise: noise ? { kind: noise } : undefined,
    };
    showCall("EggDrop/PlanSearch", request);
    const plan = await call("EggDrop/PlanSearch", { ...request, includeBelief: true }, signal);

    const [low, high] = [Number(plan.criticalFloor.low), Number(plan.criticalFloor.high)];
    ask(plan.floors && !plan.looksRandom ? value(Number(plan.floors[0])) : "");
    const ending =
      plan.state === "STATE_FOUND" && (high === 0 || low === floors)
        ? high
          ? "Every value passes"
          : "No value passes"
        : ENDINGS[plan.state];
    byId("search-next").textContent = asked ? `Test ${asked} next` : (ending ?? "Inconclusive");
    byId("search-range").textContent = [
      `After ${counted(history.length, "test")}, the highest value that passes is ${low === high ? value(low) : low ? `from ${value(low)} to ${value(high)}` : `at most ${value(high)}`}${noise ? `, with ${percent(plan.confidence)} confidence` : ", if the test repeats"}.`,
      plan.safeFloor && `${value(Number(plan.safeFloor))} is safe to run at.`,
      history.length < probes.length &&
        `${counted(probes.length - history.length, "outcome")} outside the range left out.`,
      ...(plan.notes ?? []),
    ]
      .filter(Boolean)
      .join(" ");
    const bars = /** @type {import("./rpc.js").Message[]} */ (plan.belief).map((run) => {
      const width = (run.high - run.low + 1) / (floors + 1);
      return { left: run.low / (floors + 1), width, height: run.probability / width };
    });
    const band = [low / (floors + 1), (high + 1) / (floors + 1)];
    byId("belief").replaceChildren(
      chart(bars, {
        label: "The chance that each value is the highest to pass",
        ends: [value(1), value(floors)],
        band,
      }),
    );
  }),
);

for (const button of buttons) {
  button.onclick = () =>
    asked &&
    search.change({
      probes: [...search.state.probes, { value: asked, outcome: button.dataset.outcome ?? "" }],
    });
}
byId("search-undo").onclick = () => search.change({ probes: search.state.probes.slice(0, -1) });
byId("search-reset").onclick = () => search.change({ probes: [] });
