import { button, byId, copyButton, el } from "./dom.js";
import { duration, size, tone } from "./format.js";
import { source } from "./source.js";
import { change } from "./state.js";
import { drawTree } from "./tree.js";
/** @import {Detail, Part} from "./types.js" */

/** Counts what the pane has been asked to show, so that a slow answer cannot replace a newer one. */
let paneTurn = 0;

/** @param {string} title @param {() => Promise<Node[]>} content */
export async function fillPane(title, content) {
  const turn = ++paneTurn;
  const nodes = await content().catch((error) => [el("p", "facts bad", error.message)]);
  if (turn !== paneTurn) return;
  const close = button("✕", dismissPane);
  close.ariaLabel = "Close";
  byId("detail").replaceChildren(el("div", "bar", el("h2", "", title), copyButton("Copy link", () => location.href), close), ...nodes);
  byId("detail").hidden = false;
}

export function closePane() {
  paneTurn++;
  byId("detail").hidden = true;
}

/** Closes the pane at the user's request, whether it shows a call or a difference. */
export function dismissPane() {
  closePane();
  change({ call: "" });
}

/** @param {string} key */
export async function showCall(key) {
  const turn = ++paneTurn;
  const detail = source.detail(key, false);
  const title = await detail.then(({ row }) => row.label, () => key);
  if (turn === paneTurn) await fillPane(title, async () => drawDetail(await detail, ""));
}

/** @param {Detail} detail @param {string} prefix Stands before each part's title. */
export function drawDetail({ row, parts }, prefix) {
  const facts = el("p", "facts");
  if (row.kind === "call") facts.append(el("b", tone(row.status), row.status), el("span", "", duration(row.latency)), el("span", "faint", `call ${row.n} of ${row.tape}, made by the ${row.from}`));
  return [...(row.kind === "call" && !prefix ? [facts] : []), ...parts.map((part, i) => drawPart(part, prefix, async () => (await source.detail(row.key, true)).parts[i].text ?? ""))];
}

/** @param {Part} part @param {string} prefix @param {() => Promise<string>} load */
function drawPart(part, prefix, load) {
  const facts = [part.time.slice(11), `line ${part.line}`, size(part.size)].filter(Boolean).join(" · ");
  const section = el("section", "", el("h3", "", prefix + part.title, el("span", "faint", facts), copyButton("Copy", () => part.text ?? load())));
  if (part.http) {
    const headers = Object.entries(part.http.headers ?? {}).map(([name, value]) => el("span", "", `${name}: ${value}`));
    section.append(el("p", "facts faint", el("b", "", `HTTP ${part.http.method ?? part.http.status ?? ""}`), ...headers));
  }
  if (part.text !== null) section.append(drawTree(part.text));
  else {
    const waiting = el("p", "facts");
    waiting.append(button(`Load ${size(part.size)}`, async () => waiting.replaceWith(drawTree(await load().catch((error) => error.message)))));
    section.append(waiting);
  }
  return section;
}
