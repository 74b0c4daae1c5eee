// One tape for each test, in node:test and Vitest. test.d.mts describes the API.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { findBinary } from "./binary.cjs";
/** @import {NodeContext, Options, Tape, VitestContext} from "./test.d.mts" */

/** @param {Options} options */
function flagsOf({ record, ordered, allowUnused, allowRepeats, vars = {}, faults = [], flags = [], ...others }) {
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`useTape has no option ${unknown}`);
  return [
    ...(record ? ["--record", record] : []),
    ...(ordered ? ["--ordered"] : []),
    ...(allowUnused ? ["--allow-unused"] : []),
    ...(allowRepeats ? ["--allow-repeats"] : []),
    ...Object.entries(vars).map(([name, value]) => `--var=${name}=${value}`),
    ...faults.map((fault) => `--fault=${fault}`),
    ...flags,
  ];
}

/**
 * @param {NodeContext | VitestContext} context
 * @param {(passed: boolean) => Promise<void>} finish
 */
function atTeardown(context, finish) {
  if ("onTestFinished" in context) {
    context.onTestFinished(() => finish(context.task.result?.state === "pass"));
  } else {
    context.after(() => finish(context.passed === true));
  }
}

/**
 * @param {NodeContext | VitestContext} context
 * @param {string | URL} path
 * @param {Options} options
 * @returns {Promise<Tape>}
 */
export async function useTape(context, path, options = {}) {
  if (!context || !("after" in Object(context) || "onTestFinished" in Object(context))) {
    throw new TypeError("useTape takes the test's context first, as in test(name, async (t) => useTape(t, path))");
  }
  const program = process.env.MCPTAPE || findBinary();
  const child = spawn(program, ["test", path instanceof URL ? fileURLToPath(path) : path, ...flagsOf(options)]);
  await once(child, "spawn");
  const closed = once(child, "close");
  const report = text(child.stderr);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {}); // if mcptape has ended, its report says why

  async function read() {
    const line = await lines.next();
    if (line.done) throw new Error(await report);
    return JSON.parse(line.value);
  }

  // If this process dies, stdin closes too. Until the test has passed, that must not count as success.
  child.stdin.write("failed\n");
  const { env } = await read();
  atTeardown(context, async (passed) => {
    child.stdin.end(passed ? "passed\n" : "");
    const [code] = await closed;
    // A runner may show only a test's first error, and the report often explains that one.
    if (!passed) console.error(await report);
    else if (code !== 0) throw new Error(await report);
  });
  return {
    env,
    server: (name, server) => ({
      ...server,
      command: program,
      args: ["record", "--name", name, "--", server.command, ...(server.args ?? [])],
      env: { ...env, ...server.env },
    }),
    async calls() {
      child.stdin.write("calls\n");
      return (await read()).calls;
    },
  };
}
