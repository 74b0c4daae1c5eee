import { byId, showProblem } from "./dom.js";
import { VirtualList } from "./list.js";
import { drawRows } from "./rows.js";
import { source } from "./source.js";
import { change, currentQuery, state } from "./state.js";
/** @import {Page} from "./types.js" */

const windowSize = 400;

/** The table of calls. It holds one window of the rows, and fetches another as that scrolls out of sight. */
export class CallTable {
  /** @type {Page | null} */
  page = null;
  #query = "";
  #fetching = false;
  #again = false;
  /** The key of a row to scroll to, once it is there. */
  #sought = "";
  #chosenIndex = -1;

  /** @param {(page: Page) => void} onPage */
  constructor(onPage) {
    this.onPage = onPage;
    this.list = new VirtualList(byId("rows"), (first, end) => this.#build(first, end), (index) => this.#choose(index));
    // In a narrow window the pane opens over the rows.
    new ResizeObserver(() => state.call && this.#chosenIndex >= 0 && this.list.reveal(this.#chosenIndex)).observe(byId("rows"));
  }

  /** @param {number} index */
  #rowAt(index) {
    return this.page?.rows[index - this.page.offset];
  }

  /** @param {number} first @param {number} end */
  #build(first, end) {
    if (this.#lacksRows()) this.refresh();
    return drawRows(Array.from({ length: end - first }, (_, i) => this.#rowAt(first + i)), state.call);
  }

  #lacksRows() {
    const { first, inSight, count } = this.list;
    return count > 0 && !(this.#rowAt(Math.max(0, first - inSight)) && this.#rowAt(Math.min(count - 1, first + 2 * inSight))) && 3 * inSight < windowSize;
  }

  /** @param {number} index */
  #choose(index) {
    const row = this.#rowAt(index);
    this.#chosenIndex = index;
    if (row) change({ call: row.key });
  }

  /** @param {number} steps */
  async move(steps) {
    const from = state.call && this.#chosenIndex >= 0 ? this.#chosenIndex : this.list.first - 1;
    const index = Math.max(0, Math.min(this.list.count - 1, from + steps));
    this.list.reveal(index);
    if (!this.#rowAt(index)) await this.#fetch().catch(showProblem);
    this.#choose(index);
  }

  /** @param {string} key */
  seek(key) {
    this.#sought = key;
  }

  /** Fetches what has changed. Requests never overlap, so a slow search cannot pile up. */
  async refresh() {
    this.#again = true;
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#again) {
      this.#again = false;
      await this.#fetch().catch((error) => {
        if (this.page) this.page.version = -1;
        showProblem(error);
      });
    }
    this.#fetching = false;
  }

  async #fetch() {
    const query = currentQuery();
    const isNew = JSON.stringify(query) !== this.#query;
    const isLive = this.page?.tapes.some((tape) => tape.running) ?? false;
    const follows = !isNew && !state.call && this.list.isAtEnd && Boolean(this.page?.dir || (isLive && this.list.first > 0));
    const middle = isNew ? 0 : this.list.first + (this.list.inSight >> 1);
    const page = await source.rows(query, {
      offset: follows ? Number.MAX_SAFE_INTEGER : Math.max(0, middle - windowSize / 2),
      limit: windowSize,
      find: this.#sought,
      since: isNew || this.#lacksRows() || !this.page ? -1 : this.page.version,
    });
    if (page) this.#take(page, JSON.stringify(query), isNew, follows);
    if (page || this.page?.rows.some((row) => row.status === "waiting")) this.list.draw();
  }

  /** @param {Page} page @param {string} query @param {boolean} isNew @param {boolean} follows */
  #take(page, query, isNew, follows) {
    this.page = page;
    this.#query = query;
    this.list.resize(page.count);
    this.onPage(page);
    const chosen = page.rows.findIndex((row) => row.key === state.call);
    if (chosen >= 0 || isNew) this.#chosenIndex = chosen < 0 ? -1 : page.offset + chosen;
    if (page.found >= 0) this.list.reveal(page.found, true);
    else if (isNew || follows) this.list.reveal(isNew ? 0 : page.count);
    if (page.found >= 0 || !page.tapes.some((tape) => tape.running)) this.#sought = "";
  }
}
