// Loaded with --import. The kernel stamps files with the real time, which faketime cannot change.
// This moves the stamps of new files to the faked clock, as they would be on that day.
import fs from "node:fs/promises";

const hour = 3600e3;
const ahead = parseInt(process.env.FAKETIME ?? "0") * hour;
const stat = fs.stat;
fs.stat = async (...args) => {
  const stats = await stat(...args);
  for (const key of ["birthtime", "mtime", "atime"]) {
    const moved = stats[key].getTime() + ahead;
    if (Math.abs(Date.now() - moved) < hour) stats[key] = new Date(moved);
  }
  return stats;
};
