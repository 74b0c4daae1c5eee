import { closePane, drawDetail, fillPane } from "./detail.js";
import { byId, el, setOptions } from "./dom.js";
import { counted, when } from "./format.js";
import { VirtualList } from "./list.js";
import { nameOf } from "./rows.js";
import { source } from "./source.js";
import { state } from "./state.js";
/** @import {Change, Pair, Row, Run, Tape} from "./types.js" */

/** Two runs side by side, as diff aligns them. */
export class ComparisonView {
  /** @type {Pair[]} */
  #pairs = [];
  #chosen = -1;
  #shown = "";

  constructor() {
    this.list = new VirtualList(
      byId("pairs"),
      (first, end) => this.#pairs.slice(first, end).map((pair, i) => drawPair(pair, first + i === this.#chosen)),
      (index) => this.#choose(index),
    );
  }

  /** Compares the chosen runs: by default the two given, or a tape and the run before it. @param {Tape[]} tapes @param {boolean} newestFirst */
  async show(tapes, newestFirst) {
    const latest = tapes.find((tape) => tape.key === state.tape) ?? tapes[0];
    const earlier = tapes.slice(tapes.indexOf(latest) + 1).find((tape) => tape.name === latest.name) ?? tapes.find((tape) => tape !== latest);
    const a = state.a || (newestFirst ? earlier : tapes[0])?.key || "";
    const b = state.b || (newestFirst ? latest : tapes[1])?.key || "";
    const options = tapes.map((tape) => /** @type {[string, string]} */ ([tape.key, `${tape.name} ${when(tape.started)}`]));
    setOptions("a", [...options], a);
    setOptions("b", [...options], b);
    const wanted = JSON.stringify([a, b]);
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    this.#set([], a && b ? "Comparing…" : "It takes two tapes to compare: record again, or run mcptape view A B.", "faint");
    if (!a || !b) return;
    try {
      const comparison = await source.comparison(a, b);
      if (wanted !== this.#shown) return;
      this.#set(comparison.pairs, comparison.count ? counted(comparison.count, "difference") : "Identical", comparison.count ? "odd" : "good");
      byId("runs").replaceChildren(describeRun(comparison.a), el("span", "mark"), describeRun(comparison.b));
      byId("notes").replaceChildren(...(comparison.notes ?? []).map((note) => el("div", "", note)));
      this.#chosen = comparison.first - 1;
      this.nextDifference();
    } catch (error) {
      this.#set([], error instanceof Error ? error.message : "", "bad");
    }
  }

  /** Makes the next show compare anew, since a live tape may have grown. */
  forget() {
    this.#shown = "";
  }

  /** @param {Pair[]} pairs @param {string} verdict @param {string} className */
  #set(pairs, verdict, className) {
    [this.#pairs, this.#chosen] = [pairs, -1];
    Object.assign(byId("verdict"), { textContent: verdict, className });
    byId("next").hidden = !pairs.some((pair) => pair.kind);
    byId("runs").replaceChildren();
    byId("notes").replaceChildren();
    closePane();
    this.list.resize(pairs.length);
    this.list.draw();
  }

  nextDifference() {
    const next = this.#pairs.findIndex((pair, i) => pair.kind && i > this.#chosen);
    const index = next < 0 ? this.#pairs.findIndex((pair) => pair.kind) : next;
    this.list.reveal(index, true);
    this.#choose(index);
  }

  /** @param {number} steps */
  move(steps) {
    const index = Math.max(0, Math.min(this.#pairs.length - 1, this.#chosen + steps));
    this.list.reveal(index);
    this.#choose(index);
  }

  /** @param {number} index */
  #choose(index) {
    const pair = this.#pairs[index];
    if (!pair) return;
    this.#chosen = index;
    this.list.draw();
    /** @param {Row | null} row @param {string} prefix */
    const side = async (row, prefix) => (row ? source.detail(row.key, false).then((detail) => drawDetail(detail, prefix), () => []) : []);
    fillPane((pair.a ?? pair.b)?.label ?? "", async () => [
      el("p", "facts", el("b", pair.kind ? "odd" : "good", pair.kind.replaceAll("_", " ") || "the same")),
      ...(pair.changes ?? []).map(drawChange),
      ...(await side(pair.a, "a: ")),
      ...(await side(pair.b, "b: ")),
    ]);
  }
}

/** @param {Run} run */
function describeRun(run) {
  return el("span", "side", [run.client, run.server].filter(Boolean).join(" → "), ` ${run.protocol_version} · ${counted(run.calls, "call")}`);
}

/** @param {Pair} pair @param {boolean} isChosen */
function drawPair(pair, isChosen) {
  /** @param {Row | null} row */
  const side = (row) => el("span", "side", ...(row ? [el("span", "n", String(row.n)), ...nameOf(row)] : []));
  const mark = !pair.a ? "+" : !pair.b ? "−" : pair.kind ? "≠" : "";
  const element = el("div", pair.kind ? "pair differs" : "pair", side(pair.a), el("span", "mark", mark), side(pair.b));
  element.ariaSelected = String(isChosen);
  return element;
}

/** @param {Change} change */
function drawChange({ path, note, lines }) {
  const drawn = lines.map((line) => el("div", line[0] === "-" ? "removed" : line[0] === "+" ? "added" : "faint", line));
  return el("div", "change", el("div", "odd", note), el("b", "", path), ...drawn);
}
