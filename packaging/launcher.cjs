#!/usr/bin/env node
// Runs the binary in this platform's package, with stdio, signals and exit code intact.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platformPackage = `mcptape-${process.platform}-${process.arch}`;

/** @param {string} why @returns {never} */
function giveUp(why) {
  console.error(`mcptape: ${why}`);
  process.exit(2);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/mcptape${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return giveUp(`${platformPackage} is not installed; it is an optional dependency, so do not omit those`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => giveUp(error.message));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
