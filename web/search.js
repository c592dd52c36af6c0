// The search screen. It records outcomes, and Search decides all else.

import { all, button, byId, counted, enable, field, html, show } from "./dom.js";
import { download, onFile } from "./hands.js";
import { call, Refusal, showCall } from "./rpc.js";
import { Screen, tell } from "./screen.js";
import { ending, paragraphs } from "./search-answer.js";
import { readLog, writeLog } from "./search-log.js";
import { typedMeasurements } from "./search-numbers.js";
import {
  currentRequest,
  FORMAT,
  givenProbes,
  items,
  sentProbes,
  situation,
  withoutExample,
} from "./search-state.js";
import { isUnit } from "./search-units.js";

/** @typedef {import("./search-state.js").Probe} Probe */

/** @type {Record<string, string>} */
const WORDS = { pass: "passed", fail: "failed", skip: "skipped", lost: "told nothing" };

/** The value that the heading asks for, if there is one. */
let asked = "";
/** The value that the text in Measured is for, once one has been asked for. */
let measuring = "";

/** @type {import("./search-state.js").SearchScreen} */
export const search = new Screen(FORMAT, {
  noun: "search",
  describe({ kind, from, to, values, probes }) {
    const range = to ? `${from} to ${to}` : `From ${from || "nowhere"}`;
    const what = kind === "list" ? `A list of ${items(values).length}` : range;
    return `${what}, ${counted(probes.length, "test")}`;
  },
  refresh,
  nameOf(path) {
    if (path === "probes") return "The list of outcomes";
    const index = Number(/^probes\[(\d+)\]/.exec(path)?.[1]);
    const probe = sentProbes(search.state)[index];
    return probe && `The outcome for ${probe.value}`;
  },
});

function clearMeasured() {
  field(byId("outcome"), "measured").value = "";
  measuring = "";
}

/** @param {string} value */
function ask(value) {
  // A number that was typed for one value must not be recorded for another.
  if (value && measuring && value !== measuring) clearMeasured();
  measuring ||= value;
  asked = value;
  enable(byId("outcome-buttons"), value !== "");
}

function refresh() {
  const { kind, from, values } = search.state;
  const words = situation(search.state);
  for (const element of all(search.root, "[data-when]"))
    element.hidden = !element.dataset.when?.split(" ").some((word) => words.includes(word));
  ask("");
  showProbes();
  showRemarks();
  search.jobs.run("plan", async (signal) => {
    if (!(kind === "list" ? values : from).trim()) {
      for (const id of ["search-range", "belief", "curl", "grpcurl"]) show(id);
      return show(
        "search-next",
        kind === "list" ? "Give the list, to begin" : "Give the range, to begin",
      );
    }
    const request = currentRequest(search);
    showCall("EggDrop/Search", request);
    showAnswer(await plan({ ...request, includeSvg: true }, signal));
  });
}

/** Calls Search, and points its refusals of probes at what can mend them. @param {import("./rpc.js").Message} request @param {AbortSignal} signal */
async function plan(request, signal) {
  try {
    return await call("EggDrop/Search", request, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.reason === "CONTRADICTORY_HISTORY") {
      const refusal = new Refusal(`${error.message}. Take back the wrong one, or:`);
      const take = () => search.change({ noise: "NOISE_KIND_AUTO" });
      refusal.remedy = { text: "Allow that the test may vary", take };
      throw refusal;
    }
    const [path = ""] = error.paths;
    const given = givenProbes(search.state)[Number(/^probes\[(\d+)\]/.exec(path)?.[1])];
    if (!given) throw error;
    throw new Refusal(error.message.replace(path, given.name), given.name, ...error.paths.slice(1));
  }
}

/** @param {import("./rpc.js").Message} answer */
function showAnswer(answer) {
  const [pending] = search.state.pending;
  ask(pending?.value ?? answer.next?.[0] ?? "");
  // A pending value may date from other settings, so it is asked about, and never asked for.
  const what = pending?.hasBegun ? "began, and never ended" : "was handed out earlier";
  if (pending) show("search-next", `A test of ${asked} ${what}. How did it go?`);
  else show("search-next", asked ? `Test ${asked} next` : ending(answer));
  show("search-range", ...paragraphs(answer, search.state).map((text) => html("p", {}, text)));
  showProbes(answer.pastLimit);
  for (const old of all(byId("belief"), "img")) URL.revokeObjectURL(old.getAttribute("src") ?? "");
  if (!answer.svg) return show("belief");
  const src = URL.createObjectURL(new Blob([answer.svg], { type: "image/svg+xml" }));
  show(
    "belief",
    html("img", { src, alt: "A plot of the tests so far, and of where the answer may be" }),
  );
}

/** @param {number[]} pastLimit Indices of the request's probes. */
function showProbes(pastLimit = []) {
  const { probes } = search.state;
  const sent = sentProbes(search.state);
  const past = new Set(pastLimit.map((index) => sent[index]));
  const chips = probes.map((probe, index) => {
    const { value, outcome, measurements = [], isExample } = probe;
    let text = `${value} ${WORDS[outcome] ?? `gave ${measurements.join(", ")}`}`;
    if (past.has(probe)) text += ", past the limit";
    if (isExample) text += ", not counted";
    const remove = () => search.change({ probes: probes.toSpliced(index, 1) });
    const cross = button("×", remove, { "aria-label": `Take back: ${text}` });
    return html(
      "li",
      { class: outcome === "fail" || past.has(probe) ? "broken" : "" },
      text,
      cross,
    );
  });
  show("search-history", ...chips);
}

/** Says what else the search holds that could pass unseen. */
function showRemarks() {
  const { kind, values, probes, pending, kept } = search.state;
  const remarks = [];
  const withComma = kind === "list" && items(values).find((value) => value.includes(","));
  if (withComma) {
    const text = `Each line is one value, such as “${withComma}”. Commas part values only in a list of one line.`;
    remarks.push(html("p", { class: "warning" }, text));
  }
  if (probes.some((probe) => probe.isExample)) {
    const text =
      "The first outcomes match an example that this page once began with, so they are not counted. " +
      "Removing them also clears “Precision” and “The test”, if those are still the example's. ";
    const claimed = probes.map((probe) => ({ ...probe, isExample: undefined }));
    const remove = button("Remove them", () => search.change(withoutExample(search.state)));
    const keep = button("They are mine", () => search.change({ probes: claimed }));
    remarks.push(html("p", { class: "warning" }, text, remove, " ", keep));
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
  show("search-remarks", ...remarks);
  // A closed section must not hide a setting that is in force.
  const more = /** @type {HTMLDetailsElement} */ (byId("search-more"));
  const state = /** @type {Record<string, unknown>} */ (search.state);
  if (all(more, "[name]").some((input) => state[input.getAttribute("name") ?? ""]))
    more.open = true;
}

/** @param {Omit<Probe, "value">} result */
function record(result) {
  const { probes, pending } = search.state;
  const probe = { value: asked, ...result, unixTime: Math.floor(Date.now() / 1000) };
  clearMeasured();
  search.change({ probes: [...probes, probe], pending: pending.slice(1) });
}

/** Writes no log whose settings the command line would refuse, as it then opens none of it. @param {AbortSignal} signal */
async function saveLog(signal) {
  const { state } = search;
  const request = currentRequest(search);
  if (state.result && state.kept.command && !state.kept.metric)
    throw new Refusal("The log's command does not say where its number is. Press “Forget those”.");
  const known = givenProbes(state);
  await plan({ ...request, probes: request.probes.slice(0, known.length) }, signal);
  // A log's known values must be candidates, unless a percentage picks those.
  for (const { name, value } of request.precision?.endsWith("%") ? [] : known) {
    const probes = [{ value, outcome: "PROBE_OUTCOME_SKIP", given: true }];
    const { skipped } = await call("EggDrop/Search", { ...request, probes }, signal);
    if (!skipped)
      throw new Refusal(`${name} has ${value}, but a log needs one of the search's values`, name);
  }
  download("search.jsonl", writeLog(state, request));
  const unit = state.unit.trim();
  if (state.result && unit && !isUnit(unit))
    tell(`The log has the numbers without “${unit}”, since it knows only units of size and time.`);
}

for (const choice of all(search.root, "[data-outcome]"))
  choice.onclick = () => record({ outcome: choice.dataset.outcome ?? "" });
byId("outcome").onsubmit = () =>
  search.jobs.act("record", async () => {
    const measurements = typedMeasurements(search.fields.text("measured") ?? "", search.state);
    record({ outcome: "measured", measurements });
  });
byId("search-reset").onclick = () => search.change({ probes: [], pending: [] });
byId("search-save").onclick = () => search.jobs.act("save", saveLog);
search.root.addEventListener("opened", clearMeasured);
onFile("search-file", "search-card", (file) =>
  search.jobs.act("open", async () => {
    const { state, isTorn } = await readLog(file);
    search.create(state);
    const torn = isTorn ? " Its last line was cut short, and is left out." : "";
    tell(`Opened ${file.name} as a new search.${torn}`);
  }),
);
