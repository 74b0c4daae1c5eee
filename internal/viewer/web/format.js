/** @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return "–";
  if (ms < 999.5) return `${ms.toFixed(ms < 1 ? 2 : ms < 100 ? 1 : 0)} ms`;
  if (ms < 100e3) return `${(ms / 1000).toFixed(2)} s`;
  return ms < 7200e3 ? `${Math.round(ms / 60e3)} min` : `${Math.round(ms / 3600e3)} h`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {number | null} time */
export function clock(time) {
  if (time === null) return "";
  const date = new Date(time);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, "0")}`;
}

/** @param {number} time */
export function when(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${date.toLocaleDateString(undefined, { month: "short", day: "numeric" })} `;
  return time ? day + clock(time).slice(0, 8) : "";
}

/** @param {number} n @param {string} noun */
export function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} status @returns {string} The class that colours it. */
export function tone(status) {
  if (status === "ok") return "good";
  if (status === "unsupported") return "faint";
  return status.endsWith("error") ? "bad" : "odd";
}
