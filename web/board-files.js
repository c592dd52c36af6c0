// Opens, saves and prints a board.

import { alsoChanged, currentMatch, currentPieces, squaresOf } from "./board-state.js";
import { byId, counted, field, html, show } from "./dom.js";
import { download, onFile } from "./hands.js";
import { call, Refusal } from "./rpc.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./board-state.js").BoardScreen} BoardScreen */
/** @typedef {import("./board-state.js").BoardState} BoardState */

const MOST_BYTES = 1 << 20;

/** @param {BoardScreen} screen */
export function setUpFiles(screen) {
  const open = (/** @type {Blob} */ file) =>
    screen.jobs.act("read", async (signal) => showFile(screen, await read(screen, file, signal)));
  byId("files").onsubmit = () => open(new Blob([field(byId("files"), "content").value]));
  onFile("board-file", "board-card", open);
  screen.root.addEventListener("opened", () => show("cases"));
  byId("board-save").onclick = () => screen.jobs.act("save", (signal) => save(screen, signal));
  // An edit cancels this, and takes its picture away.
  byId("board-print").onclick = () =>
    screen.jobs.ask("print", (signal) => printBoard(screen, signal));
}

/** @param {BoardScreen} screen @param {Blob} file @param {AbortSignal} signal */
async function read(screen, file, signal) {
  if (file.size > MOST_BYTES)
    throw new Refusal("A file may be at most 1 MiB here. The command line reads larger ones.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const request = { content, form: screen.fields.text("form"), defaultSquares: squaresOf(screen) };
  try {
    return await call("SnakesLadders/ReadBoard", request, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The fault is the file's, whichever fields could settle it.
    throw new Refusal(screen.fields.words(error));
  }
}

/** Opens the file's first board, and offers any others. @param {BoardScreen} screen @param {Message} file */
function showFile(screen, file) {
  /** @type {Message[]} */
  const boards = file.boards;
  const take = (/** @type {number} */ index) => {
    const { squares, start = 0, jumps = [] } = boards[index];
    const layout = { isPreset: false, squares: String(squares), start: String(start), jumps };
    const edit = { ...layout, ...settingsIn(file) };
    const remarks = [...(file.notes ?? []), ...alsoChanged(screen.state, edit)];
    screen.change(edit);
    const which = boards.length > 1 ? `, case ${index + 1} of ${boards.length}` : "";
    const size = `${counted(jumps.length, "jump")} on ${counted(squares, "square")}`;
    show("board-status", [`Read as ${file.form}${which}: ${size}.`, ...remarks].join(" "));
  };
  const options = boards.map(({ jumps = [] }, index) =>
    html("option", { "data-jumps": JSON.stringify(jumps) }, String(index + 1)),
  );
  const cases = /** @type {HTMLSelectElement} */ (html("select", {}, ...options));
  cases.onchange = () => take(cases.selectedIndex);
  show("cases", ...(boards.length > 1 ? [html("label", {}, "Case", cases)] : []));
  take(0);
  byId("board-card").scrollIntoView({ block: "start" });
}

/** Selects the case whose jumps are on the board, or none. @param {BoardScreen} screen */
export function markCase(screen) {
  const cases = byId("cases").querySelector("select");
  if (!cases) return;
  const jumps = JSON.stringify(screen.state.jumps);
  const isShown = (/** @type {HTMLOptionElement} */ option) => option.dataset.jumps === jumps;
  if (![...cases.selectedOptions].some(isShown))
    cases.selectedIndex = [...cases.options].findIndex(isShown);
}

/** What a file says besides its boards. What it does not say stays as it is. @param {Message} file */
function settingsIn({ name, players, rules, houseRules, pieces = [] }) {
  /** @type {Partial<BoardState>} */
  const edit = {
    pieces: pieces.map((/** @type {Message} */ piece) => piece.square ?? 0).join(", "),
  };
  if (name) edit.title = name;
  if (players || pieces.length) edit.players = String(players || pieces.length);
  if (rules) {
    const { count = 1, sides = 6, faces = [] } = rules.dice ?? {};
    edit.count = String(count);
    edit.sides = faces.length ? "" : String(sides);
    edit.faces = faces.join(", ");
    edit.overshoot = rules.overshoot ?? "OVERSHOOT_STAY";
    edit.rollAgainOn = String(rules.rollAgainOn ?? "");
    edit.chainJumps = rules.chainJumps ?? false;
  }
  if (houseRules) {
    edit.thirdRepeat = houseRules.thirdRepeat ?? "";
    edit.enterOn = (houseRules.enterOn ?? []).join(", ");
    edit.missTurnSquares = (houseRules.missTurnSquares ?? []).join(", ");
    edit.capture = houseRules.capture ?? false;
  }
  return edit;
}

/** Writes no file that would be refused when it is opened. @param {BoardScreen} screen @param {AbortSignal} signal */
async function save(screen, signal) {
  const match = currentMatch(screen);
  const pieces = currentPieces(screen);
  const { board, ...settings } = match;
  const file = {
    name: screen.state.title || undefined,
    ...board,
    ...settings,
    pieces: pieces.length ? pieces.map((piece) => piece.square) : undefined,
  };
  // Captures cannot be at fault, and would make the check slow.
  const quick = { ...match, houseRules: { ...match.houseRules, capture: false } };
  try {
    await call("SnakesLadders/AnalyzeMatch", { match: quick, pieces }, signal);
  } catch (error) {
    // A board may be too large to analyse, and still be sound.
    const isLarge = error instanceof Refusal && error.reason === "LIMIT_EXCEEDED";
    if (!(isLarge && error.paths[0]?.includes("board"))) throw error;
  }
  download("board.json", JSON.stringify(file, null, 2));
}

/** @param {BoardScreen} screen @param {AbortSignal} signal */
async function printBoard(screen, signal) {
  const request = {
    match: currentMatch(screen),
    pieces: currentPieces(screen),
    title: screen.state.title,
    paper: "PAPER_A4",
  };
  const { svg } = await call("SnakesLadders/RenderMatch", request, signal);
  const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const picture = html("img", { alt: "The board", src });
  picture.onload = () => picture.isConnected && print();
  show("printout", picture);
}
