// Opens, saves and prints a board.

import { byId, counted, field, html } from "./dom.js";
import { call, Refusal } from "./rpc.js";

const MOST_BYTES = 1 << 20;

/** @param {import("./screen.js").Screen<import("./board.js").BoardState>} screen @param {() => import("./rpc.js").Message} currentMatch */
export function setUpFiles(screen, currentMatch) {
  const read = (/** @type {Blob | undefined} */ file) =>
    file &&
    screen.run("file", async (signal) => {
      if (file.size > MOST_BYTES)
        throw new Refusal(
          "A file may be at most 1 MiB here. The command line reads larger ones.",
          "content",
        );
      const content = btoa(
        Array.from(new Uint8Array(await file.arrayBuffer()), (byte) =>
          String.fromCharCode(byte),
        ).join(""),
      );
      const {
        boards,
        form,
        name = "",
        players,
        rules = {},
        houseRules = {},
      } = await call("SnakesLadders/ReadBoard", { content }, signal);
      const [{ squares, start = 0, jumps = [] }] = boards;
      const { count = 1, sides = 6, faces = [] } = rules.dice ?? {};
      screen.change({
        squares: String(squares),
        start,
        jumps,
        title: name,
        players: String(players ?? screen.state.players),
        pieces: "",
        count: String(count),
        sides: faces.length ? "" : String(sides),
        faces,
        overshoot: rules.overshoot ?? "OVERSHOOT_STAY",
        rollAgainOn: String(rules.rollAgainOn ?? ""),
        chainJumps: rules.chainJumps ?? false,
        thirdRepeat: houseRules.thirdRepeat ?? "",
        enterOn: (houseRules.enterOn ?? []).join(", "),
        missTurnSquares: (houseRules.missTurnSquares ?? []).join(", "),
        capture: houseRules.capture ?? false,
      });
      const cases = boards.length > 1 ? `, the first of ${boards.length} cases` : "";
      byId("board-status").textContent =
        `Read as ${form}: ${counted(jumps.length, "jump")}${cases}.`;
    });
  byId("files").onsubmit = () => read(new Blob([field(byId("files"), "content").value]));
  byId("board-file").onchange = ({ target }) =>
    read(/** @type {HTMLInputElement} */ (target).files?.[0]);
  byId("board-card").ondragover = (event) => event.preventDefault();
  byId("board-card").ondrop = (event) => {
    event.preventDefault();
    read(event.dataTransfer?.files[0]);
  };

  byId("board-save").onclick = () =>
    screen.run("file", async () => {
      const { board, ...rest } = currentMatch();
      const text = JSON.stringify(
        { name: screen.state.title || undefined, ...board, ...rest },
        null,
        2,
      );
      html("a", { href: URL.createObjectURL(new Blob([text])), download: "board.json" }).click();
    });
  byId("board-print").onclick = () =>
    screen.run("file", async (signal) => {
      const { svg } = await call(
        "SnakesLadders/RenderMatch",
        { match: currentMatch(), title: screen.state.title },
        signal,
      );
      const picture = html("img", {
        alt: "The board",
        src: URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" })),
      });
      picture.onload = () => print();
      byId("printout").replaceChildren(picture);
    });
}
