/**
 * What the Go side sends: see wire.go.
 *
 * @typedef {{key: string, tape: string, server?: string, kind: string, from: string, depth: number, n: number, label: string, gist: string,
 *   status: string, time: number | null, latency: number | null, size: number}} Row
 * @typedef {{name: string, server?: string, calls: number, errors: number | null, pending: number, p50: number | null, p95: number | null, max: number | null, bytes: number}} Stats
 * @typedef {{total: Stats, tools: (Stats & {spread: number[]})[], methods: string[], names: string[], statuses: string[]}} Summary
 * @typedef {{key: string, name: string, started: number, running: boolean, calls: number, errors: number, problem: string, flaw: string}} Tape
 * @typedef {{version: number, count: number, offset: number, rows: Row[], summary: Summary, tapes: Tape[], found: number, dir: string}} Page
 * @typedef {{title: string, line: number, time: string, size: number, text: string | null,
 *   http: {method?: string, status?: number, headers?: Record<string, string>} | null}} Part
 * @typedef {{row: Row, parts: Part[]}} Detail
 * @typedef {{name: string, client: string, server: string, protocol_version: string, calls: number}} Run
 * @typedef {{path: string, note: string, lines: string[]}} Change
 * @typedef {{a: Row | null, b: Row | null, kind: string, changes?: Change[]}} Pair
 * @typedef {{a: Run, b: Run, count: number, first: number, pairs: Pair[], notes?: string[]}} Comparison
 * @typedef {{tapes: Tape[], details: Detail[], views: Record<string, {rows: number[], summary: Summary}>, comparison: Comparison | null, tape: string}} Archive
 *
 * @typedef {{tape: string, method: string, tool: string, status: string, text: string, jq: string}} Query
 * @typedef {{offset: number, limit: number, find: string, since: number}} Window
 *
 * @typedef {object} Source Where the page gets its data.
 * @property {boolean} live
 * @property {(query: Query, window: Window) => Promise<Page | null>} rows Null if nothing has changed.
 * @property {(key: string, whole: boolean) => Promise<Detail>} detail
 * @property {(a: string, b: string) => Promise<Comparison>} comparison
 * @property {(query: Query) => {href: string, name: string}} download
 */
export {};
