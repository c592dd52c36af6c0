// The whole plan as a tree, and what each method has to do.

import { byId, html, table } from "./dom.js";
import { call, Refusal } from "./rpc.js";

const MOST_TREE_FLOORS = 5000;

/** @param {import("./eggs.js").Building} building @param {AbortSignal} signal */
export async function showTree(building, signal) {
  if (Number(building.floors) > MOST_TREE_FLOORS) {
    byId("tree").textContent = `The tree is shown for up to ${MOST_TREE_FLOORS} floors.`;
    return;
  }
  const plan = await call("EggDrop/Strategy", building, signal);
  /** The drops of one egg for as long as it survives. A break's branch is built when it is opened. */
  const branch = (/** @type {string | undefined} */ first, /** @type {number} */ answer) => {
    const list = html("ul");
    for (let floor = Number(first); floor; floor = Number(plan.drops[floor - 1].ifSurvived)) {
      const node = html("details", {}, html("summary", {}, `Drop from ${floor}. If it breaks:`));
      node.addEventListener(
        "toggle",
        () => node.append(branch(plan.drops[floor - 1].ifBroken, floor - 1)),
        { once: true },
      );
      list.append(html("li", {}, node));
      answer = floor;
    }
    list.append(
      html("li", {}, `${first ? "If it survives all those, the" : "The"} answer is ${answer}.`),
    );
    return list;
  };
  const tree = branch(plan.firstDrop, 0);
  tree.querySelector("details")?.setAttribute("open", "");
  byId("tree").replaceChildren(tree);
}

/** Runs each method on the server. @param {import("./eggs.js").Building} building @param {AbortSignal} signal */
export async function showWork(building, signal) {
  const [eggs, floors] = [Number(building.eggs), Number(building.floors)];
  const amount = (/** @type {number} */ steps) =>
    steps < 1e6
      ? Math.ceil(steps).toLocaleString("en")
      : steps < Infinity
        ? steps.toExponential(0)
        : "over 1e+308";
  const rows = [];
  for (const [name, algorithm, steps] of [
    ["Recursion", "ALGORITHM_RECURSION", amount(3 ** floors)],
    ["Table", "ALGORITHM_TABLE", amount((eggs * floors * (floors + 1)) / 2)],
    ["Formula", "ALGORITHM_UNSPECIFIED", "100"],
  ]) {
    const started = performance.now();
    try {
      const { minDrops } = await call("EggDrop/MinDrops", { ...building, algorithm }, signal);
      rows.push([name, steps, minDrops, `${(performance.now() - started).toFixed(0)} ms`]);
    } catch (error) {
      if (!(error instanceof Refusal && error.path)) throw error;
      rows.push([name, steps, "too slow", "-"]);
    }
  }
  byId("work").replaceChildren(table(["Method", "Steps, at most about", "Drops", "Took"], rows));
}
