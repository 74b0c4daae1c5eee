import { byId, el } from "./dom.js";
import { clock, duration, size, tone } from "./format.js";
/** @import {Row} from "./types.js" */

/** @param {Row} row */
export function nameOf(row) {
  const method = row.label.startsWith("tools/call ") ? "tools/call " : "";
  const arrow = row.kind === "call" && row.from === "server" ? "← " : "";
  const server = row.server && row.kind !== "session" && !row.depth ? `${row.server}: ` : "";
  return [el("span", "faint", (row.depth ? "↳ " : "") + server + arrow, el("span", "prefix", method)), el("span", "label", row.label.slice(method.length)), el("span", "gist", row.gist)];
}

/** @param {Row} row */
function elapsed(row) {
  return row.status === "waiting" && row.time !== null ? Math.max(0, Date.now() - row.time) : row.latency;
}

/**
 * Draws rows, with a waterfall over their own stretch of time: over a whole session every bar would be a dot.
 * @param {(Row | undefined)[]} rows @param {string} chosen
 */
export function drawRows(rows, chosen) {
  const calls = rows.flatMap((row) => (row?.kind === "call" && row.time !== null ? [[row.time, row.time + (elapsed(row) ?? 0)]] : []));
  const start = Math.min(...calls.map(([from]) => from));
  const span = Math.max(...calls.map(([, to]) => to), start + 0.001) - start;
  byId("scale").textContent = calls.length ? `Waterfall, ${duration(span)}` : "Waterfall";
  return rows.map((row) => {
    if (!row) return undefined;
    const { element, bar } = (row.status !== "waiting" && drawnRows.get(row)) || drawRow(row);
    drawnRows.set(row, { element, bar });
    const time = row.time ?? NaN;
    bar.hidden = !(time >= start && time <= start + span);
    bar.style.left = `${((time - start) / span) * 96 + 1}%`;
    bar.style.width = `${((elapsed(row) ?? 0) / span) * 96}%`;
    element.ariaSelected = String(row.key === chosen);
    return element;
  });
}

/** @type {WeakMap<Row, {element: HTMLElement, bar: HTMLElement}>} */
const drawnRows = new WeakMap();

/** @param {Row} row */
function drawRow(row) {
  const isCall = row.kind === "call";
  const what = el("span", "what", ...nameOf(row));
  what.style.paddingLeft = `${Math.min(row.depth, 4) * 12}px`;
  const element = el("div", `row ${row.kind}`, el("span", "n", isCall ? String(row.n) : ""), el("span", "when", clock(row.time)), el("span", "server", row.tape), what);
  if (isCall) {
    element.append(el("span", `status ${tone(row.status)}`, row.status), el("span", "latency", duration(elapsed(row))), el("span", "size", row.size ? size(row.size) : ""));
    element.classList.toggle("failed", tone(row.status) === "bad");
    element.classList.toggle("waiting", row.status === "waiting");
  }
  const bar = el("i", isCall ? tone(row.status) : "tick");
  element.append(el("span", "fall", bar));
  return { element, bar };
}
