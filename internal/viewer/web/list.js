import { el } from "./dom.js";

const rowHeight = 26;

/** A list that has elements only for the rows in sight. */
export class VirtualList {
  count = 0;
  #content = el("div");

  /**
   * @param {HTMLElement} scroller
   * @param {(first: number, end: number) => (HTMLElement | undefined)[]} build Gives nothing for a row that is not there yet.
   * @param {(index: number) => void} choose
   */
  constructor(scroller, build, choose) {
    this.scroller = scroller;
    this.build = build;
    scroller.append(this.#content);
    scroller.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.draw()).observe(scroller);
    // Not on click: live rows are redrawn between press and release.
    this.#content.addEventListener("mousedown", (event) => {
      choose(Math.floor((event.clientY - this.#content.getBoundingClientRect().top) / rowHeight));
    });
  }

  get first() {
    return Math.floor(this.scroller.scrollTop / rowHeight);
  }

  get inSight() {
    return Math.ceil(this.scroller.clientHeight / rowHeight) + 1;
  }

  get isAtEnd() {
    return this.first + this.inSight > this.count;
  }

  /** @param {number} count */
  resize(count) {
    this.count = count;
    this.#content.style.height = `${count * rowHeight}px`;
  }

  draw() {
    const first = this.first;
    const rows = this.build(first, Math.min(this.count, first + this.inSight)).flatMap((row, i) => {
      if (!row) return [];
      row.role = "option";
      row.style.top = `${(first + i) * rowHeight}px`;
      return [row];
    });
    // Rows that stay are left in place, so that scrolling lays out only the new ones.
    const wanted = new Set(rows);
    for (const row of [...this.#content.children]) if (!wanted.has(/** @type {HTMLElement} */ (row))) row.remove();
    rows.forEach((row, i) => this.#content.children[i] === row || this.#content.insertBefore(row, this.#content.children[i] ?? null));
  }

  /** @param {number} index @param {boolean} centred */
  reveal(index, centred = false) {
    const { scrollTop, clientHeight } = this.scroller;
    const top = index * rowHeight;
    this.scroller.scrollTop = centred ? top - clientHeight / 2 : Math.min(top, Math.max(scrollTop, top + rowHeight - clientHeight));
  }
}
