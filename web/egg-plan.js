// The whole plan as a tree, and what each method has to do.

import { html, show, table } from "./dom.js";
import { call } from "./rpc.js";

const MOST_TREE_FLOORS = 5000;
/** The limits that `Algorithm` states. A call past one would only be refused. */
const MOST_RECURSION_FLOORS = 16;
const MOST_TABLE_WORK = 1e9;

/** @param {import("./eggs.js").Building} building @param {AbortSignal} signal */
export async function showTree(building, signal) {
  if (Number(building.floors) > MOST_TREE_FLOORS) {
    show("tree", `The tree is shown for up to ${MOST_TREE_FLOORS} floors.`);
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
  show("tree", tree);
}

/** Runs each method on the server. @param {import("./eggs.js").Building} building @param {AbortSignal} signal */
export async function showWork(building, signal) {
  const eggs = Number(building.eggs);
  const floors = Number(building.floors);
  const amount = (/** @type {number} */ steps) => {
    if (steps === Infinity) return "over 1e+308";
    return steps < 1e6 ? Math.ceil(steps).toLocaleString("en") : steps.toExponential(0);
  };
  const methods = [
    {
      name: "Recursion",
      algorithm: "ALGORITHM_RECURSION",
      steps: 3 ** floors,
      isTooSlow: floors > MOST_RECURSION_FLOORS,
    },
    {
      name: "Table",
      algorithm: "ALGORITHM_TABLE",
      steps: (eggs * floors * (floors + 1)) / 2,
      isTooSlow: eggs * floors ** 2 > MOST_TABLE_WORK,
    },
    { name: "Formula", algorithm: "ALGORITHM_UNSPECIFIED", steps: 100, isTooSlow: false },
  ];
  const rows = [];
  for (const { name, algorithm, steps, isTooSlow } of methods) {
    if (isTooSlow) {
      rows.push([name, amount(steps), "too slow", "-"]);
      continue;
    }
    const started = performance.now();
    const { minDrops } = await call("EggDrop/MinDrops", { ...building, algorithm }, signal);
    rows.push([name, amount(steps), minDrops, `${(performance.now() - started).toFixed(0)} ms`]);
  }
  show("work", table(["Method", "Steps, at most about", "Drops", "Took"], rows));
}
