import { CallTable } from "./calls.js";
import { ComparisonView } from "./compare.js";
import { closePane, dismissPane, showCall } from "./detail.js";
import { byId, field, showProblem } from "./dom.js";
import { source } from "./source.js";
import { change, currentQuery, onChange, readAddress, state } from "./state.js";
import { drawChoices, drawTapes, drawTools, drawTotals } from "./summary.js";

const tabs = ["calls", "tools", "compare"];
const noFilters = { method: "", tool: "", status: "", text: "", jq: "" };
const pollEvery = 200;

const comparison = new ComparisonView();
const table = new CallTable((page) => {
  showProblem(page.tapes.find((tape) => tape.problem && (!state.tape || tape.key === state.tape))?.problem ?? "");
  drawPage();
});

/** The fields whose text has yet to take effect, with their timers. @type {Map<string, number>} */
const typing = new Map();

/** The call in the pane, with the status that it had then. */
let callInPane = { key: "", status: "" };

function drawPage() {
  const page = table.page;
  if (!page) return;
  const isFiltered = Object.values({ ...currentQuery(), tape: "" }).some(Boolean);
  const flaw = (page.tapes.length === 1 && !page.dir ? page.tapes[0] : page.tapes.find((tape) => tape.key === state.tape))?.flaw;
  byId("flawed").hidden = page.count > 0 || isFiltered || !flaw;
  byId("flaw").textContent = flaw === "empty" ? "This tape is empty" : "This tape is cut short";
  byId("empty").hidden = page.count > 0 || isFiltered || Boolean(flaw) || (!page.dir && page.tapes.some((tape) => tape.running));
  byId("nothing").hidden = page.count > 0 || !isFiltered;
  drawTotals(page.summary);
  drawChoices(page.summary);
  drawTapes(page);
  if (state.tab === "tools") drawTools(page.summary);
  if (state.tab === "compare") comparison.show(page.tapes, page.dir !== "");
  const key = state.tab === "calls" ? state.call : "";
  const status = page.rows.find((row) => row.key === key)?.status ?? callInPane.status;
  if (key && (key !== callInPane.key || status !== callInPane.status)) showCall(key);
  callInPane = { key, status: key && status };
}

onChange(() => {
  if (!tabs.includes(state.tab)) state.tab = "calls";
  for (const tab of tabs) byId(tab).hidden = tab !== state.tab;
  for (const tab of byId("tabs").querySelectorAll("button")) tab.ariaCurrent = String(tab.dataset.tab === state.tab);
  byId("filters").hidden = state.tab === "compare";
  for (const id of /** @type {const} */ (["text", "jq"])) if (!typing.has(id)) field(id).value = state[id];
  const { href, name } = source.download(currentQuery());
  Object.assign(byId("download"), { href, download: name });
  // Compare opens and closes the pane itself, and no filter applies to it.
  if (state.tab !== "compare") {
    comparison.forget();
    if (state.tab !== "calls" || !state.call) closePane();
  }
  drawPage();
  table.list.draw();
  table.refresh();
});

for (const id of ["method", "tool", "status", "a", "b"]) field(id).addEventListener("change", () => change({ [id]: field(id).value }));
for (const id of ["text", "jq"]) {
  const apply = () => {
    typing.delete(id);
    change({ [id]: field(id).value });
  };
  field(id).addEventListener("input", () => {
    clearTimeout(typing.get(id));
    typing.set(id, window.setTimeout(apply, 150));
  });
}
for (const tab of byId("tabs").querySelectorAll("button")) tab.addEventListener("click", () => change({ tab: tab.dataset.tab }));
byId("clear").addEventListener("click", () => change(noFilters));
byId("next").addEventListener("click", () => comparison.nextDifference());
byId("theme").addEventListener("click", switchTheme);

function switchTheme() {
  const settings = document.documentElement.dataset;
  const isDark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = isDark ? "light" : "dark";
  if (source.live) localStorage.setItem("theme", settings.theme);
}

/** @param {string} key @returns {(() => unknown) | undefined} */
function actionFor(key) {
  const view = state.tab === "compare" ? comparison : table;
  const page = view.list.inSight - 2;
  const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[key];
  if (steps && state.tab !== "tools") return () => view.move(steps);
  if (tabs[Number(key) - 1]) return () => change({ tab: tabs[Number(key) - 1] });
  return {
    "/": () => field("text").focus(),
    e: () => change({ status: state.status === "errors" ? "" : "errors" }),
    n: () => state.tab === "compare" && comparison.nextDifference(),
    t: switchTheme,
    Escape: dismissPane,
  }[key];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  if (event.target instanceof HTMLInputElement) {
    if (["Escape", "Enter", "ArrowDown"].includes(event.key)) byId("rows").focus();
    return;
  }
  const action = actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  action();
});

function openAddress() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("call");
  table.seek(linked ?? "");
  readAddress();
}

addEventListener("hashchange", openAddress);
if (source.live) {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  setInterval(() => document.hidden || table.refresh(), pollEvery);
} else {
  Object.assign(field("jq"), { disabled: true, placeholder: "jq: download the tape, then mcptape view" });
  byId("download").title = "The whole tape";
}
openAddress();
