#!/usr/bin/env node
// Runs the binary in this platform's package, with stdio, signals and exit code intact.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { findBinary } = require("./binary.cjs");

/** @param {string} why @returns {never} */
function giveUp(why) {
  console.error(`mcptape: ${why}`);
  process.exit(2);
}

function binary() {
  try {
    return findBinary();
  } catch (error) {
    return giveUp(/** @type {Error} */ (error).message);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => giveUp(error.message));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
