// The search screen. It records outcomes, and Search decides all else.

import { all, button, byId, counted, enable, field, html, show } from "./dom.js";
import { call, Refusal, showCall } from "./rpc.js";
import { Screen } from "./screen.js";
import { ending, looksReversed, paragraphs } from "./search-answer.js";
import { setUpLog } from "./search-files.js";
import { currentRequest, indexIn, movedTo, plan, turnRound } from "./search-request.js";
import { FORMAT, givenProbes, items, KNOWN } from "./search-state.js";

/** @typedef {import("./rpc.js").Message} Message */
/** @typedef {import("./search-state.js").Probe} Probe */

/** @type {Record<string, string>} */
const WORDS = { pass: "passed", fail: "failed", skip: "skipped", lost: "told nothing" };
const CANDIDATES = /** @type {const} */ (["kind", "from", "to", "step", "values"]);

/** The value that the heading asks for, if there is one. */
let asked = "";
/** The value that the text in Measured is for, once one has been asked for. */
let measuring = "";
/** The unit of size or time that Search last said the numbers are in. */
let unitInUse = "";

/** @type {import("./search-state.js").SearchScreen} */
export const search = new Screen(FORMAT, {
  noun: "search",
  describe({ kind, from, to, values, probes }) {
    const range = to ? `${from} to ${to}` : `From ${from || "nowhere"}`;
    const what = kind === "list" ? `A list of ${items(values).length}` : range;
    return `${what}, ${counted(probes.length, "probe")}`;
  },
  refresh,
  alsoEdit(name) {
    const { probes, earlier } = search.state;
    if (probes.length === 0) return {};
    return {
      earlier: { [name]: /** @type {Message} */ (search.state)[name], ...earlier },
      // Under new settings, an answer from before there were checks gets one.
      probes: probes.map((probe) => ({ ...probe, migrated: undefined })),
    };
  },
  nameOf(path) {
    if (path === "probes") return "The list of outcomes";
    const probe = [...givenProbes(search.state), ...search.state.probes][indexIn(path)];
    return probe && `The outcome for ${probe.value}`;
  },
});

function clearMeasured() {
  field(byId("outcome"), "measured").value = "";
  measuring = "";
}

/** Sets the heading, and offers the outcomes if it asks for a value. @param {string} heading */
function ask(heading, value = "") {
  // A number that was typed for one value must not be recorded for another.
  if (value && measuring && value !== measuring) clearMeasured();
  measuring ||= value;
  asked = value;
  show("search-next", heading);
  byId("outcome-buttons").hidden = !value;
  enable(byId("outcome-buttons"), true);
}

function refresh() {
  const { state } = search;
  const { kind, noise, result, probes, earlier } = state;
  // A field with none of these words in its `data-when` is hidden, and not read.
  const words = result === "shift" ? ["shift"] : [result ? "limit" : "verdict", noise || "checked"];
  for (const element of all(search.root, "[data-when]"))
    element.hidden = !element.dataset.when
      ?.split(" ")
      .some((word) => [kind, ...words].includes(word));
  enable(byId("outcome-buttons"), false);
  const isEmpty = !(kind === "list" ? state.values : state.from).trim();
  const isRetyped =
    probes.length > 0 &&
    CANDIDATES.some((name) => name in earlier && earlier[name] !== state[name]);
  byId("search-reset").hidden = probes.length === 0 || isRetyped;
  byId("search-save").hidden = isEmpty || isRetyped;
  show("search-then");
  showProbes();
  show("search-remarks", ...(isRetyped ? [newSearchOffer()] : remarks()));
  search.jobs.run("plan", async (signal) => {
    if (isEmpty || isRetyped) {
      for (const id of ["search-range", "belief", "curl", "grpcurl"]) show(id);
      return ask(isRetyped ? "Is this a new search?" : `Give the ${kind}, to begin`);
    }
    const request = currentRequest(search);
    showCall("EggDrop/Search", request);
    showAnswer(await plan(search, { ...request, includeSvg: true }, signal));
  });
}

function newSearchOffer() {
  const begin = () => {
    const typed = search.state;
    const { earlier } = typed;
    // What was known of the old values goes with their outcomes.
    const known = Object.keys(KNOWN).filter((name) => !(name in earlier));
    const fresh = {
      ...Object.fromEntries(known.map((name) => [name, ""])),
      probes: [],
      pending: [],
      kept: {},
    };
    search.record({ ...earlier, earlier: {} });
    search.openBeside({ ...typed, ...fresh, earlier: {} }, "This is a new search.");
  };
  return html(
    "p",
    { class: "fields" },
    html("span", { class: "wide" }, "The values have changed since these outcomes were recorded."),
    button("Start a new search", begin, { class: "primary" }),
    button("Keep the outcomes", () => search.change({ earlier: {} })),
  );
}

/** @param {Message} answer */
function showAnswer(answer) {
  const { state } = search;
  const [pending] = state.pending;
  const next = answer.next?.[0];
  // A pending value may date from other settings, so it is asked about, and never asked for.
  const what = pending?.hasBegun ? "began, and never ended" : "was handed out earlier";
  if (pending) ask(`A probe of ${pending.value} ${what}. How did it go?`, pending.value);
  else ask(next ? `Probe ${next} next` : ending(answer, state), next);
  const sentences = paragraphs(answer, state).map((text) => html("p", {}, text));
  if (looksReversed(answer, state)) {
    const text = `Is it the ${state.lowest ? "high" : "low"} values that fail? `;
    sentences.unshift(html("p", { class: "warning" }, text, button(...turnRound(search))));
  }
  show("search-range", ...sentences);
  showProbes(answer.pastLimit);
  unitInUse = answer.measurementUnit ?? "";
  for (const old of all(byId("belief"), "img")) URL.revokeObjectURL(old.getAttribute("src") ?? "");
  if (!answer.svg || state.probes.length === 0) return show("belief");
  const src = URL.createObjectURL(new Blob([answer.svg], { type: "image/svg+xml" }));
  show(
    "belief",
    html("img", { src, alt: "A plot of the probes so far, and of where the answer may be" }),
  );
}

/** @param {number[]} pastLimit Indices of the request's probes. */
function showProbes(pastLimit = []) {
  const { probes } = search.state;
  const given = givenProbes(search.state).length;
  const chips = probes.map(({ value, outcome, measurements = [] }, index) => {
    const isPast = pastLimit.includes(given + index);
    const text = `${value} ${WORDS[outcome] ?? `gave ${measurements.join(", ")}`}${isPast ? ", past the limit" : ""}`;
    const remove = () => search.change({ probes: probes.toSpliced(index, 1) });
    const cross = button("×", remove, { "aria-label": `Take back: ${text}` });
    return html("li", { class: outcome === "fail" || isPast ? "broken" : "" }, text, cross);
  });
  show("search-history", ...chips);
}

/** Says what else the search holds that could pass unseen. */
function remarks() {
  const { kind, values, pending, kept } = search.state;
  const remarks = [];
  const withComma = kind === "list" && items(values).find((value) => value.includes(","));
  if (withComma) {
    const text = `Each line is one value, such as “${withComma}”. Commas part values only in a list of one line.`;
    remarks.push(html("p", { class: "warning" }, text));
  }
  if (pending.length) {
    const forget = button("Forget it", () => search.change({ pending: pending.slice(1) }));
    remarks.push(html("p", {}, `The log awaits the outcome for ${pending[0].value}. `, forget));
  }
  if (Object.keys(kept).length) {
    const text = `Kept for the command line: ${JSON.stringify(kept)} `;
    const forget = button("Forget those", () => search.change({ kept: {} }));
    remarks.push(html("p", { class: "quiet" }, text, forget));
  }
  return remarks;
}

/** @param {Omit<Probe, "value">} result */
function record(result) {
  const { probes, pending } = search.state;
  const probe = { value: asked, ...result, unixTime: Math.floor(Date.now() / 1000) };
  clearMeasured();
  search.change({ probes: [...probes, probe], pending: pending.slice(1), earlier: {} });
}

/** Records the numbers in Measured, once Search has shown that it can read them. @param {AbortSignal} signal */
async function recordMeasured(signal) {
  const { probes, unit } = search.state;
  // The search's own unit need not be sent, and may be only a label, such as "rps".
  const bare = (/** @type {string} */ text) =>
    text.replace(/(?<=\d)\s*(\D+)$/, (whole, name) => (name === unit.trim() ? "" : whole));
  // A space or a comma alone may be part of one number, as in "1m 30s" or "1,234.5".
  const typed = (search.fields.text("measured") ?? "").split(/,\s+/).map(bare);
  const probe = { value: asked, outcome: "measured", measurements: typed };
  const request = currentRequest(search, [...probes, probe]);
  const answer = await call("EggDrop/Search", request, signal).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    // Any other refusal, as of outcomes that disagree, is no reason to lose the number.
    if (!/\.(readings|measurements)/.test(error.paths[0])) return { measurementUnit: unitInUse };
    throw movedTo(error, "measured");
  });
  // With its unit, a number keeps its meaning when the settings change.
  const measurements = typed.map((each) =>
    each.replace(/[\d.]$/, `$&${answer.measurementUnit ?? ""}`),
  );
  record({ outcome: "measured", measurements });
}

for (const choice of all(search.root, "[data-outcome]"))
  choice.onclick = () => record({ outcome: choice.dataset.outcome ?? "" });
byId("outcome").onsubmit = () => search.jobs.ask("record", recordMeasured);
byId("search-reset").onclick = () => search.change({ probes: [], pending: [], earlier: {} });
search.root.addEventListener("opened", () => {
  clearMeasured();
  ask("");
  byId("search-card").classList.toggle("first", search.state.probes.length > 0);
});
setUpLog(search);
