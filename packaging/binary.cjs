"use strict";

const platformPackage = `mcptape-${process.platform}-${process.arch}`;

/** Returns the path of the binary in this platform's package. */
exports.findBinary = function findBinary() {
  try {
    return require.resolve(`${platformPackage}/mcptape${process.platform === "win32" ? ".exe" : ""}`);
  } catch (cause) {
    throw new Error(`${platformPackage} is not installed; it is an optional dependency, so do not omit those`, { cause });
  }
};
