#!/usr/bin/env node
// `npx firecrest`. The program never yields, so it runs on a worker, which leaves this thread free to handle
// signals and to write the output.
import { rmSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { FINISHING, INTERRUPTED, RUNNING } from "./state.mjs";

const FAILURE = 2;
const state = new Int32Array(new SharedArrayBuffer(4));
/** @type {string[]} */
const temporaries = [];
/** @type {NodeJS.Signals | undefined} */
let interruption;

const worker = new Worker(new URL("worker.mjs", import.meta.url), {
  workerData: { args: process.argv.slice(2), isTerminal: Boolean(process.stderr.isTTY), state },
  execArgv: [],
});

/** @param {NodeJS.Signals} signal */
function interrupt(signal) {
  if (Atomics.compareExchange(state, 0, RUNNING, INTERRUPTED) === FINISHING) return;
  interruption = signal;
  worker.terminate();
}
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);

/** @param {string} message */
function fail(message) {
  process.stderr.write(`firecrest: ${message}\n`);
  process.exitCode = FAILURE;
}

process.stdout.on("error", (error) => {
  // A reader such as `head` has seen enough.
  if (error.code !== "EPIPE") fail(`Cannot write to the standard output: ${error.message}.`);
});
process.stderr.on("error", () => {});

worker.on("message", ({ temporary, stream, bytes }) => {
  if (temporary) temporaries.push(temporary);
  else (stream === 1 ? process.stdout : process.stderr).write(bytes);
});
worker.on("error", (error) => fail(`The program crashed: ${error.stack}`));
// Every message has come by now.
worker.on("exit", (code) => {
  for (const path of temporaries) rmSync(path, { force: true });
  process.exitCode ??= code;
  // Ending by the signal itself tells a shell to stop its loop too.
  if (interruption) process.removeAllListeners(interruption).kill(process.pid, interruption);
});
