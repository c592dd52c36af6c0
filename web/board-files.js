// Opens, saves and prints a board.

import { currentMatch, currentPieces, squaresOf } from "./board-state.js";
import { button, byId, counted, field, html, show } from "./dom.js";
import { download, onFile } from "./hands.js";
import { call, Refusal } from "./rpc.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./board-state.js").BoardScreen} BoardScreen */
/** @typedef {import("./board-state.js").BoardState} BoardState */

const MOST_BYTES = 1 << 20;

/** The boards of the file that is open, if it has several. @type {Message[]} */
let cases = [];

/** @param {BoardScreen} screen */
export function setUpFiles(screen) {
  const [content, form] = ["content", "form"].map((name) => field(screen.root, name));
  /** @type {Blob} */
  let last;
  const open = (/** @type {Blob} */ file) => {
    last = file;
    byId("read-as").hidden = false;
    screen.jobs.act("read", async (signal) => showFile(screen, await read(screen, file, signal)));
  };
  const openAnother = (/** @type {Blob} */ file) => {
    form.value = "";
    open(file);
  };
  onFile("board-file", "board-card", openAnother);
  byId("paste").onsubmit = () => openAnother(new Blob([content.value]));
  content.oninput = () => (byId("board-read").hidden = !content.value.trim());
  form.onchange = () => open(last);
  screen.root.addEventListener("opened", () => (cases = []));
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

/** @param {Message} board */
const layoutOf = ({ squares, start = 0, jumps = [] }) => ({
  isPreset: false,
  squares: String(squares),
  start: String(start),
  jumps,
});

/** Opens the file's first board as new work, and offers any others. @param {BoardScreen} screen @param {Message} file */
function showFile(screen, file) {
  const { boards, form, notes = [] } = file;
  const state = { ...screen.state, ...layoutOf(boards[0]), ...settingsIn(file) };
  screen.openBeside(state, "The file is open as a new board.");
  cases = boards.length > 1 ? boards : [];
  listCases(screen);
  const size = `${counted(state.jumps.length, "jump")} on ${counted(state.squares, "square")}`;
  show(
    "board-status",
    [`Read as ${form}: ${cases.length ? `${cases.length} cases` : size}.`, ...notes].join(" "),
  );
  byId("board-card").scrollIntoView({ block: "start" });
}

/** Lists each case, with its shortest game under the rules on screen. @param {BoardScreen} screen */
export function listCases(screen) {
  const list = (/** @type {string[]} */ answers) => {
    const buttons = cases.map((board, index) => {
      const layout = layoutOf(board);
      const isShown =
        JSON.stringify({ ...screen.state, ...layout }) === JSON.stringify(screen.state);
      const text = `Case ${index + 1}${answers[index] ?? ""}`;
      return button(text, () => screen.change(layout), { "aria-pressed": String(isShown) });
    });
    show("cases", ...buttons);
  };
  list([]);
  if (cases.length === 0) return;
  screen.jobs.run("cases", async (signal) => {
    const { rules } = currentMatch(screen, []);
    const requests = cases.map((board) => ({ board, rules, omitMoves: true }));
    /** @type {{results?: Message[]}} */
    const { results = [] } = await call("SnakesLadders/BatchMinThrows", { requests }, signal);
    const answer = (/** @type {Message} */ { response }) => {
      if (!response) return ": refused";
      return response.winnable ? `: ${counted(response.minThrows, "throw")}` : ": cannot be won";
    };
    list(results.map(answer));
  });
}

/** What a file says besides its boards. Rules that it lacks stay as they are. @param {Message} file */
function settingsIn({ name = "", players, rules, houseRules, pieces = [] }) {
  /** @type {Partial<BoardState>} */
  const edit = {
    title: name,
    pieces: pieces.map((/** @type {Message} */ piece) => piece.square ?? 0).join(", "),
  };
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
