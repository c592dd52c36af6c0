// The table as StreamTable sends it, and the reasons behind one cell.

import { byId, counted, enable, html, pause, prefersStillness, show, table } from "./dom.js";
import { stream } from "./rpc.js";

/** Only this corner of a larger table is kept and shown. */
const SHOWN = { eggs: 12, floors: 150 };
/** The limits that `StreamTableRequest` states. Past them, only the corner is asked for. */
const STREAMED = { eggs: 1000, floors: 1e8, cells: 2e9 };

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
  enable(byId("table-stop"), mode !== "ended");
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
  const replay = () => screen.jobs.act("replay", async () => playTable(screen, building()));
  byId("table-again").onclick = replay;
  byId("table-play").onclick = () => {
    if (mode === "ended") replay();
    else setMode(mode === "playing" ? "paused" : "playing");
  };
  byId("table-step").onclick = () => {
    if (mode === "ended") replay();
    // It is still ended if the fields were refused.
    if (mode === "ended") return;
    setMode("paused");
    steps += 1;
  };
  byId("table-stop").onclick = () => {
    screen.jobs.cancel("table");
    setMode("ended");
    show("table-status", "Stopped.");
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

/** Waits until the next cell is due. @param {number} shown @param {AbortSignal} signal */
async function nextBeat(shown, signal) {
  const speed = Number(/** @type {HTMLInputElement} */ (byId("table-speed")).value);
  if (mode === "playing" && (speed < 10 || shown % 200 === 0))
    await pause(600 / 1.8 ** speed, signal);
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
  const corner = rows < eggs || columns <= floors ? " Only its corner is shown." : "";

  const fits =
    eggs <= STREAMED.eggs && floors <= STREAMED.floors && eggs * floors <= STREAMED.cells;
  const size = fits ? { eggs, floors } : { eggs: rows, floors: columns - 1 };
  const request = { ...size, includeFirstDrops: true };
  let shown = 0;
  let received = 0;
  for await (const { row } of stream("EggDrop/StreamTable", request, signal)) {
    if (!row) continue;
    received += row.minDrops.length;
    byId("table-status").textContent =
      `Row ${row.eggs} of ${size.eggs}: ${received.toLocaleString("en")} cells received.${corner}`;
    for (const floor of row.eggs <= rows && row.firstFloor === "0" ? each(columns) : []) {
      await nextBeat(++shown, signal);
      const element = /** @type {HTMLElement} */ (body[row.eggs - 1].children[floor + 1]);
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
    await pause(0, signal);
  }
  byId("table-status").textContent =
    `Done: ${received.toLocaleString("en")} cells. Pick one to see why.${corner}`;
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
