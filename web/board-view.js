// The board as a picture that can be dragged on.

import { byId, show, svg } from "./dom.js";

const CELL = 100;
/** A larger board is not drawn, since its squares would be too small to use. */
const MOST_SQUARES = 1600;

let shape = { columns: 1, rows: 1, squares: 1 };
/** @type {Map<number, Element>} */
let squares = new Map();
let marks = svg("g");
/** The square or piece of a first tap, which waits for a second. @type {DOMStringMap} */
let tapped = {};

/** The top left corner of a square. Rows turn at each end, and square 0 is below square 1. @param {number} square */
function corner(square) {
  if (square === 0) return [0, CELL * shape.rows];
  const row = Math.floor((square - 1) / shape.columns);
  const along = (square - 1) % shape.columns;
  return [
    CELL * (row % 2 === 0 ? along : shape.columns - 1 - along),
    CELL * (shape.rows - 1 - row),
  ];
}

/** @param {number} square */
const centre = (square) => corner(square).map((edge) => edge + 0.56 * CELL);

/** @param {import("./board-state.js").Jump} jump */
function drawJump({ source, target = 0 }) {
  const [x, y] = centre(source);
  const [toX, toY] = centre(target);
  const length = Math.hypot(toX - x, toY - y) || 1;
  /** A point so far along the jump, and so far to its side. */
  const at = (/** @type {number} */ along, /** @type {number} */ side) =>
    `${x + ((toX - x) * along - (toY - y) * side) / length} ${y + ((toY - y) * along + (toX - x) * side) / length}`;
  if (target < source) {
    const body = `M${x} ${y}Q${at(length / 4, 45)} ${at(length / 2, 0)}T${toX} ${toY}`;
    return [
      svg("path", { class: "snake", d: body }),
      svg("circle", { class: "head", cx: x, cy: y, r: 16, "pointer-events": "none" }),
    ];
  }
  const rails = `M${at(0, 12)}L${at(length, 12)}M${at(0, -12)}L${at(length, -12)}M${at(length - 4, 20)}L${at(length + 20, 0)} ${at(length - 4, -20)}`;
  return [
    svg("path", { class: "rungs", d: `M${x} ${y}L${toX} ${toY}` }),
    svg("path", { class: "ladder", d: rails }),
  ];
}

/** @param {{squares: number, jumps?: import("./board-state.js").Jump[]}} board @param {number[]} missTurn @param {number[]} pieces */
export function drawBoard({ squares: last, jumps = [] }, missTurn, pieces) {
  squares = new Map();
  marks = svg("g");
  tapped = {};
  if (last > MOST_SQUARES) {
    show("board-view", `A board is drawn if it has at most ${MOST_SQUARES} squares.`);
    return;
  }
  // As in the printed picture: nearly square, with a full top row if that is not much wider.
  const least = Math.ceil(Math.sqrt(last));
  const columns =
    [...Array(Math.floor(least / 3) + 1).keys()]
      .map((more) => least + more)
      .find((width) => last % width === 0) ?? least;
  shape = { columns, rows: Math.ceil(last / columns), squares: last };
  const labels = [];
  for (let square = 0; square <= last; square++) {
    const [x, y] = corner(square);
    const kind = missTurn.includes(square) ? "miss" : square % 2 ? "dark" : "";
    squares.set(
      square,
      svg("rect", { x, y, width: CELL, height: CELL, class: kind, "data-square": square }),
    );
    labels.push(svg("text", { x: x + 6, y: y + 26 }, `${square}${kind === "miss" ? " miss" : ""}`));
  }
  const discs = pieces.slice(0, 16).flatMap((square, seat) => {
    const [x, y] = centre(square);
    const left = x - 22 + 34 * pieces.slice(0, seat).filter((other) => other === square).length;
    const disc = svg("circle", {
      cx: left,
      cy: y + 8,
      r: 24,
      "data-square": square,
      "data-seat": seat,
    });
    return square > last
      ? []
      : [svg("g", { class: "piece" }, disc, svg("text", { x: left, y: y + 17 }, String(seat + 1)))];
  });
  const onBoard = jumps.filter(
    ({ source, target = 0 }) => squares.has(source) && squares.has(target),
  );
  const size = {
    viewBox: `0 0 ${CELL * columns} ${CELL * (shape.rows + 1)}`,
    role: "img",
    "aria-label": `A board of ${last} squares. Its jumps are listed under “The jumps”.`,
  };
  show(
    "board-view",
    svg("svg", size, ...squares.values(), ...onBoard.flatMap(drawJump), ...labels, marks, ...discs),
  );
}

/** Shades the squares of one level, and writes its number on them. @param {number[]} level @param {number} throws */
export function markLevel(level, throws) {
  for (const square of byId("board-view").querySelectorAll(".newest"))
    square.setAttribute("class", "reached");
  for (const square of level.filter((square) => squares.has(square))) {
    squares.get(square)?.setAttribute("class", "newest");
    const [x, y] = corner(square);
    marks.append(
      svg(
        "text",
        { x: x + 94, y: y + 92, "text-anchor": "end", "font-weight": "bold" },
        String(throws),
      ),
    );
  }
}

/** @param {number[]} route */
export function markRoute(route) {
  for (const square of route) squares.get(square)?.setAttribute("class", "newest");
  marks.prepend(
    svg("path", {
      class: "route",
      d: `M${route.map((square) => centre(square).join(" ")).join("L")}`,
    }),
  );
}

/**
 * Reports each move between two squares, with the seat if a piece was moved. A mouse drags. A finger or
 * a pen taps one square and then the other, since dragging with those scrolls the page.
 * @param {(from: number, to: number, seat?: number) => void} moved @param {(hint: string) => void} say
 */
export function onMove(moved, say) {
  const view = byId("board-view");
  const under = (/** @type {MouseEvent} */ event) =>
    /** @type {HTMLElement | null} */ (document.elementFromPoint(event.clientX, event.clientY))
      ?.dataset ?? {};
  const finish = (/** @type {DOMStringMap} */ from, /** @type {DOMStringMap} */ to) => {
    if (!from.square || !to.square || from.square === to.square) return;
    moved(Number(from.square), Number(to.square), from.seat ? Number(from.seat) : undefined);
  };
  const line = svg("path", { class: "route" });
  /** @type {DOMStringMap} */
  let dragged = {};
  let isMouse = true;

  view.onpointerdown = (event) => {
    isMouse = event.pointerType === "mouse";
    dragged = isMouse && event.button === 0 ? under(event) : {};
  };
  view.onpointermove = (event) => {
    const { square } = under(event);
    if (!dragged.square || !square) return;
    const ends = [dragged.square, square].map((end) => centre(Number(end)).join(" "));
    line.setAttribute("d", `M${ends.join("L")}`);
    marks.append(line);
  };
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(type, (event) => {
      const from = dragged;
      dragged = {};
      line.remove();
      if (type === "pointerup") finish(from, under(event));
    });
  }

  // A swipe makes no click.
  view.onclick = (event) => {
    if (isMouse) return;
    const first = tapped;
    tapped = first.square ? {} : under(event);
    view.querySelector(".tapped")?.classList.remove("tapped");
    squares.get(Number(tapped.square))?.classList.add("tapped");
    say(tapped.square ? `Now tap a second square, or ${tapped.square} again to cancel.` : "");
    finish(first, under(event));
  };
}
