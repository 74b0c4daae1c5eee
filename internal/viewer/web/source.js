/** @import {Archive, Source} from "./types.js" */

/** @param {string} path @param {Record<string, string | number>} parameters */
function address(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  return `api/${path}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {string} path @param {Record<string, string | number>} parameters */
async function ask(path, parameters) {
  const response = await fetch(address(path, parameters)).catch(() => {
    throw new Error("mcptape has stopped. This page carries on when it is back: run mcptape view.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}

/** @type {Source} */
const served = {
  live: true,
  rows: (query, window) => ask("rows", { ...query, ...window }),
  detail: (key, whole) => ask("detail", { key, whole: whole ? 1 : "" }),
  comparison: (a, b) => ask("comparison", { a, b }),
  download: (query) => ({ href: address("tape", query), name: "calls.jsonl" }),
};

/**
 * An exported file holds the Go side's answer to each choice of filters. Only free text is looked for here.
 * @param {Archive} archive @returns {Source}
 */
function archived(archive) {
  const everything = archive.views[JSON.stringify(["", "", "", ""])].summary;
  const unknown = { name: "", errors: null, pending: 0, p50: null, p95: null, max: null, bytes: 0 };
  return {
    live: false,
    async rows(query, { offset, limit, find }) {
      const view = archive.views[JSON.stringify([query.tape, query.method, query.tool, query.status])];
      const text = query.text.toLowerCase();
      const rows = (view?.rows ?? [])
        .map((i) => archive.details[i])
        .filter(({ row, parts }) => !text || [row.label, ...parts.map((part) => part.text ?? "")].some((content) => content.toLowerCase().includes(text)))
        .map(({ row }) => row);
      const calls = rows.filter((row) => row.kind === "call").length;
      const choices = archive.views[JSON.stringify([query.tape, "", "", ""])]?.summary ?? everything;
      const summary = view && !text ? { ...choices, ...view.summary } : { ...everything, total: { ...unknown, calls }, tools: [] };
      const found = rows.findIndex((row) => row.key === find);
      const start = Math.max(0, Math.min(found < 0 ? offset : found - (limit >> 1), rows.length - limit));
      return { version: 0, count: rows.length, offset: start, rows: rows.slice(start, start + limit), summary, tapes: archive.tapes, found, dir: "" };
    },
    async detail(key) {
      const detail = archive.details.find(({ row }) => row.key === key);
      if (!detail) throw new Error("there is no such call");
      return detail;
    },
    async comparison() {
      if (!archive.comparison) throw new Error("An exported file can compare only if it was made from exactly two tapes.");
      return archive.comparison;
    },
    download: () => ({ href: `data:application/gzip;base64,${archive.tape}`, name: "tape.jsonl.gz" }),
  };
}

const embedded = document.getElementById("archive");

export const source = embedded ? archived(JSON.parse(embedded.textContent ?? "")) : served;
