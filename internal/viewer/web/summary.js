import { button, byId, el, field, setOptions } from "./dom.js";
import { counted, duration, size, when } from "./format.js";
import { change, state } from "./state.js";
/** @import {Page, Summary, Tape} from "./types.js" */

const tapesListed = 300;

/** @param {Summary} summary */
export function drawTotals({ total }) {
  /** @param {string} name @param {string} value @param {string} className */
  const figure = (name, value, className = "") => el("div", "", el("dt", "", name), el("dd", className, value));
  byId("totals").replaceChildren(
    figure("calls", total.calls.toLocaleString("en")),
    figure("errors", String(total.errors ?? "–"), total.errors ? "bad" : ""),
    figure("p50", duration(total.p50)),
    figure("p95", duration(total.p95)),
  );
}

/** @param {Summary} summary */
export function drawChoices({ methods, names, statuses }) {
  /** @param {"method" | "tool" | "status"} id @param {string[]} values */
  const offer = (id, values) => {
    setOptions(id, [["", `Any ${id}`], ...values.map((value) => /** @type {[string, string]} */ ([value, value === "errors" ? "any error" : value]))], state[id]);
    field(id).classList.toggle("set", state[id] !== "");
  };
  offer("method", methods);
  offer("tool", names);
  offer("status", ["errors", ...statuses]);
}

/** @param {Tape} tape */
function drawTape(tape) {
  const element = button("", () => change({ tape: tape.key, call: "", tab: state.tab === "compare" ? "calls" : state.tab }));
  const facts = [when(tape.started), tape.calls < 0 ? "" : counted(tape.calls, "call"), tape.flaw].filter(Boolean).join(" · ");
  element.append(el("b", "", tape.name), el("small", "", facts, el("span", "bad", tape.errors ? ` · ${tape.errors} ✕` : "")));
  element.title = `${tape.name} ${tape.key}`;
  element.classList.toggle("running", tape.running);
  element.ariaCurrent = String(state.tape === tape.key);
  return element;
}

/** @param {Page} page */
export function drawTapes({ tapes, dir }) {
  const list = byId("tapes");
  list.hidden = tapes.length < 2;
  document.body.classList.toggle("mixed", tapes.length > 1 && !state.tape);
  document.body.classList.toggle("live", tapes.some((tape) => tape.running));
  const signature = JSON.stringify([state.tape, tapes.slice(0, tapesListed)]);
  // A button that is replaced between press and release gets no click.
  if (list.dataset.signature === signature || list.matches(":active")) return;
  list.dataset.signature = signature;
  const together = button("", () => change({ tape: "", call: "" }));
  together.append(el("b", "", dir ? "Live and recent" : "All tapes"), el("small", "", "in one timeline"));
  together.ariaCurrent = String(!state.tape);
  list.replaceChildren(together, ...tapes.slice(0, tapesListed).map(drawTape));
  if (tapes.length > tapesListed) list.append(el("small", "", "For older tapes: mcptape view ID"));
}

/** Draws each tool's figures, and its latencies on one logarithmic axis. @param {Summary} summary */
export function drawTools({ tools }) {
  const latencies = tools.flatMap(({ spread }) => (spread.length ? [spread[0], spread[spread.length - 1]] : []));
  const low = Math.floor(Math.log10(Math.max(0.01, latencies.reduce((a, b) => Math.min(a, b), 1000))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(latencies.reduce((a, b) => Math.max(a, b), 0.01))));
  /** @param {number} ms */
  const place = (ms) => (100 * (Math.log10(Math.max(ms, 10 ** low)) - low)) / (high - low);
  /** @param {HTMLElement} mark @param {number} ms */
  const at = (mark, ms) => {
    mark.style.left = `${place(ms)}%`;
    return mark;
  };
  const axis = el("div", "plot", ...Array.from({ length: high - low + 1 }, (_, i) => at(el("span", "", duration(10 ** (low + i)).replace(/\.?0+ /, (zeros) => (zeros[0] === "." || low + i < 0 ? " " : zeros))), 10 ** (low + i))));
  const heading = el("tr", "", ...["Tool or method", "Calls", "Errors", "p50", "p95", "Max", "Answers", axis].map((title) => el("th", "", title)));
  const rows = tools.map((tool) => {
    const plot = el("div", "plot", ...tool.spread.map((ms) => at(el("i", "dot"), ms)));
    if (tool.p50 !== null && tool.p95 !== null) {
      plot.append(Object.assign(at(el("i", "middle"), tool.p50), { title: "from p50 to p95" }));
      /** @type {HTMLElement} */ (plot.lastChild).style.width = `${place(tool.p95) - place(tool.p50)}%`;
    }
    const [method, ...name] = tool.name.split(" ");
    const title = tool.server ? `${tool.server}: ${tool.name}` : tool.name;
    const open = button(title, () => change({ tab: "calls", method, tool: method === "tools/call" ? name.join(" ") : "" }));
    const figures = [duration(tool.p50), duration(tool.p95), duration(tool.max), size(tool.bytes)].map((text) => el("td", "", text));
    return el("tr", "", el("td", "", open), el("td", "", String(tool.calls)), el("td", tool.errors ? "bad" : "faint", String(tool.errors)), ...figures, el("td", "", plot));
  });
  if (!byId("tools").matches(":active")) byId("tools").replaceChildren(el("table", "", el("thead", "", heading), el("tbody", "", ...rows)));
}
