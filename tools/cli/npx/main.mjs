#!/usr/bin/env node
// `npx firecrest`. The program never yields, so it runs on a worker, which leaves this thread free to handle
// signals, to write the output and to run models for `run` and `bench`.
import { rmSync } from "node:fs";
import { MessageChannel, Worker } from "node:worker_threads";
import { FINISHING, INTERRUPTED, RUNNING } from "./state.mjs";

const FAILURE = 2;
const state = new Int32Array(new SharedArrayBuffer(4));
const hasReply = new Int32Array(new SharedArrayBuffer(4));
const { port1: replyPort, port2: replies } = new MessageChannel();
/** @type {string[]} */
const temporaries = [];
/** @type {NodeJS.Signals | undefined} */
let interruption;

const worker = new Worker(new URL("worker.mjs", import.meta.url), {
  workerData: {
    args: process.argv.slice(2),
    isTerminal: Boolean(process.stderr.isTTY),
    state,
    replies,
    hasReply,
  },
  transferList: [replies],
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

/** @param {Uint8Array<ArrayBuffer>[]} request */
async function runModel(request) {
  const { answer } = await import("./execution.mjs");
  replyPort.postMessage(await answer(request));
  Atomics.store(hasReply, 0, 1);
  Atomics.notify(hasReply, 0);
}

/** @param {Error} error */
function crash(error) {
  fail(`The program crashed: ${error.stack}`);
  worker.terminate();
}

worker.on("message", ({ temporary, request, stream, bytes }) => {
  if (temporary) temporaries.push(temporary);
  else if (request) runModel(request).catch(crash);
  else (stream === 1 ? process.stdout : process.stderr).write(bytes);
});
worker.on("error", crash);
// Every message has come by now.
worker.on("exit", (code) => {
  for (const path of temporaries) rmSync(path, { force: true });
  process.exitCode ??= code;
  // Ending by the signal itself tells a shell to stop its loop too.
  if (interruption) process.removeAllListeners(interruption).kill(process.pid, interruption);
});
