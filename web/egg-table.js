// The table as StreamTable sends it, and the reasons behind one cell.

import { byId, counted, html, pause, prefersStillness, show, table } from "./dom.js";
import { stream } from "./rpc.js";

/** Only this corner of a larger table is asked for. */
const SHOWN = { eggs: 12, floors: 150 };

/** @typedef {import("./eggs.js").EggScreen} EggScreen */
/** @typedef {import("./eggs.js").Building} Building */

/** The cells so far, by eggs and then floors. @type {{drops: number, first: number, element: Element}[][]} */
let cells = [];
/** @typedef {"playing" | "paused" | "ended"} Mode */
/** The buttons show this, and nothing else. @type {Mode} */
let mode = "ended";
/** The cells that Step has asked for, and that are still to come. */
let steps = 0;

/** @param {Mode} next */
function setMode(next) {
  mode = next;
  byId("table-play").textContent = mode === "playing" ? "Pause" : "Play";
  byId("table-step").hidden = mode === "ended";
}

export function clearTable() {
  cells = [];
  steps = 0;
  setMode("ended");
  for (const id of ["table", "table-status", "why", "why-text"]) show(id);
}

/** Builds the table from its first cell. @param {EggScreen} screen @param {Building} building */
export function playTable(screen, building) {
  screen.jobs.run("table", async (signal) => {
    clearTable();
    setMode("playing");
    try {
      await fillTable(screen, building, signal);
    } finally {
      if (!signal.aborted) setMode("ended");
    }
  });
}

/** @param {EggScreen} screen @param {() => Building} building */
export function setUpTable(screen, building) {
  byId("table-play").onclick = () => {
    if (mode === "ended") screen.jobs.act("replay", async () => playTable(screen, building()));
    else setMode(mode === "playing" ? "paused" : "playing");
  };
  byId("table-step").onclick = () => {
    setMode("paused");
    steps += 1;
  };
  byId("table").onkeydown = (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[
      event.key
    ];
    if (!move) return;
    event.preventDefault();
    const [eggs, floors] = screen.state.cell;
    const cell = cells[eggs]?.[floors] ? [eggs + move[0], floors + move[1]] : [1, 0];
    cells[cell[0]]?.[cell[1]]?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
    pick(screen, cell);
  };
  if (prefersStillness()) /** @type {HTMLInputElement} */ (byId("table-speed")).value = "10";
}

/**
 * Waits until the next cell is due, with that cell in view. At full speed most cells wait for nothing.
 * @param {HTMLElement} cell @param {AbortSignal} signal
 */
async function nextBeat(cell, signal) {
  const speed = Number(/** @type {HTMLInputElement} */ (byId("table-speed")).value);
  if (mode === "playing" && speed === 10 && cell.nextSibling) return;
  // `scrollIntoView` would move the page as well.
  byId("table").scrollLeft = cell.offsetLeft - 0.7 * byId("table").clientWidth;
  if (mode === "playing") await pause(600 / 1.8 ** speed, signal);
  while (mode === "paused" && steps === 0) await pause(30, signal);
  steps = Math.max(0, steps - 1);
}

/** @param {EggScreen} screen @param {Building} building @param {AbortSignal} signal */
async function fillTable(screen, building, signal) {
  const eggs = Number(building.eggs);
  const floors = Number(building.floors);
  const rows = Math.min(eggs, SHOWN.eggs);
  const columns = Math.min(floors, SHOWN.floors) + 1;
  const each = (/** @type {number} */ length) => [...Array(length).keys()];
  const head = html(
    "tr",
    {},
    html("th", { scope: "col" }, "Floors"),
    ...each(columns).map((floor) => html("th", { scope: "col" }, String(floor))),
  );
  const body = each(rows).map((row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, counted(row + 1, "egg")),
      ...each(columns).map(() => html("td")),
    ),
  );
  show("table", html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
  const isCorner = rows < eggs || columns <= floors;
  const corner = `Only the corner up to ${counted(rows, "egg")} and ${counted(columns - 1, "floor")} is shown.`;
  show("table-status", isCorner ? corner : "");

  // Rows as short as these come whole.
  const request = { eggs: rows, floors: columns - 1, includeFirstDrops: true };
  for await (const { row } of stream("EggDrop/StreamTable", request, signal)) {
    for (const floor of row ? each(columns) : []) {
      const element = /** @type {HTMLElement} */ (body[row.eggs - 1].children[floor + 1]);
      await nextBeat(element, signal);
      (cells[row.eggs] ??= [])[floor] = {
        drops: row.minDrops[floor],
        first: row.firstDrops[floor],
        element,
      };
      element.textContent = row.minDrops[floor];
      element.className = row.minDrops[floor] % 2 ? "odd" : "";
      element.onclick = () => pick(screen, [row.eggs, floor]);
      if (String(screen.state.cell) === String([row.eggs, floor])) explain(screen.state.cell);
    }
  }
  byId("table-status").prepend("Done. Pick a cell to see why. ");
}

/** @param {EggScreen} screen @param {number[]} cell */
function pick(screen, cell) {
  if (!cells[cell[0]]?.[cell[1]]) return;
  screen.record({ cell }, "pick");
  explain(cell);
}

/** Lists each first drop with the two earlier cells that it leads to. @param {number[]} cell */
function explain([eggs, floors]) {
  const picked = cells[eggs][floors];
  byId("table").querySelector(".picked")?.classList.remove("picked");
  picked.element.classList.add("picked");
  const rows = [...Array(floors).keys()].map((below) => {
    // With no egg left, only an empty range is settled.
    const broken = cells[eggs - 1]?.[below].drops ?? (below === 0 ? 0 : Infinity);
    const survived = cells[eggs][floors - below - 1].drops;
    const words = (/** @type {number} */ drops) => (drops === Infinity ? "stuck" : String(drops));
    return [
      `${below + 1}${below + 1 === picked.first ? " ★" : ""}`,
      words(broken),
      words(survived),
      words(1 + Math.max(broken, survived)),
    ];
  });
  const list = table(["Drop from", "More if it breaks", "More if not", "Worst in all"], rows);
  list.querySelectorAll("tbody tr")[picked.first - 1]?.classList.add("best");
  byId("why").replaceChildren(list);
  const best = floors
    ? ` The worse outcome counts, so a best drop balances the two. From floor ${picked.first} it is ${picked.drops} in all, and no floor does better.`
    : "";
  byId("why-text").textContent =
    `${counted(eggs, "egg")} and ${counted(floors, "floor")} take ${counted(picked.drops, "drop")}.${best}`;
}
