import { button, copyButton, el } from "./dom.js";
import { counted, size } from "./format.js";
import { parseExactly } from "./json.js";
/** @import {Value} from "./json.js" */

const entriesAtOnce = 100;
const textAtOnce = 2000;
/** How many entries start out unfolded. */
const unfoldedEntries = 150;
/** SVG is left out: it is a document, not a picture. */
const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];

/** Draws a message as a collapsible tree, or as text if it is not JSON. @param {string} text */
export function drawTree(text) {
  const value = parseExactly(text);
  const tree = el("div", "tree");
  if (value && "entries" in value) appendEntries(tree, value.entries, 0, { left: unfoldedEntries });
  else tree.append(longText(text, ""));
  return tree;
}

/** @param {HTMLElement} parent @param {[string, Value][]} entries @param {number} from @param {{left: number}} budget */
function appendEntries(parent, entries, from, budget) {
  const shown = entries.slice(from, from + entriesAtOnce);
  budget.left -= shown.length;
  const image = from === 0 && imageIn(entries);
  if (image) parent.append(image);
  for (const [key, value] of shown) parent.append(drawEntry(key, value, budget, Boolean(image)));
  const rest = entries.length - from - shown.length;
  if (rest > 0) {
    parent.append(button(`${rest} more`, (more) => {
      more.remove();
      appendEntries(parent, entries, from + entriesAtOnce, { left: 0 });
    }));
  }
}

/** @param {[string, Value][]} entries */
function imageIn(entries) {
  const texts = new Map(entries.slice(0, entriesAtOnce).map(([key, value]) => [key, value.kind === "string" ? value.text : ""]));
  const type = texts.get("mimeType") ?? "";
  const data = texts.get("data") || texts.get("blob");
  if (!data || !imageTypes.includes(type)) return null;
  return Object.assign(el("img"), { src: `data:${type};base64,${data}`, alt: type });
}

/** @param {string} key @param {Value} value @param {{left: number}} budget @param {boolean} isImage */
function drawEntry(key, value, budget, isImage) {
  const name = [el("span", "key", key), ": "];
  if ("entries" in value) return drawFold(name, value.kind, value.entries, budget);
  if (value.kind === "literal") return el("div", "", ...name, el("span", "literal", value.text));
  const inner = parseExactly(value.text);
  if (inner && "entries" in inner) return drawFold([...name, el("span", "tag", "JSON text")], inner.kind, inner.entries, budget);
  if (isImage && value.text.length > 100) return el("div", "", ...name, el("span", "faint", `${size(value.text.length)} of base64 `), copyButton("Copy", () => value.text));
  if (value.text.includes("\n") || value.text.length > 200) return el("div", "", ...name, copyButton("Copy", () => value.text), longText(value.text, "block"));
  return el("div", "", ...name, el("span", "string", JSON.stringify(value.text)));
}

/** @param {(Node | string)[]} name @param {string} kind @param {[string, Value][]} entries @param {{left: number}} budget */
function drawFold(name, kind, entries, budget) {
  if (entries.length === 0) return el("div", "", ...name, el("span", "faint", kind === "object" ? "{}" : "[]"));
  const [, first] = entries.find(([key]) => key === "name") ?? [];
  const keys = first && "text" in first ? first.text : entries.slice(0, 5).map(([key]) => key).join(", ");
  const body = el("div");
  const fold = el("details", "", el("summary", "", ...name, el("span", "faint preview", kind === "object" ? `{${keys.slice(0, 80)}}` : `[${counted(entries.length, "item")}]`)), body);
  fold.open = entries.length <= budget.left;
  if (fold.open) appendEntries(body, entries, 0, budget);
  else fold.addEventListener("toggle", () => appendEntries(body, entries, 0, { left: unfoldedEntries }), { once: true });
  return fold;
}

/** Shows more at each click: laying out megabytes at once would freeze the page. @param {string} text @param {string} className */
function longText(text, className) {
  const element = el("span", className);
  /** @param {number} from @param {number} to */
  const show = (from, to) => {
    element.append(text.slice(from, to));
    if (to >= text.length) return;
    element.append(button(`${size(text.length - to)} more`, (more) => {
      more.remove();
      show(to, to + 100 * textAtOnce);
    }));
  };
  show(0, textAtOnce);
  return element;
}
