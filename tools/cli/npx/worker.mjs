// Runs the program for main.mjs. The build puts its glue and binary beside this file.
import { fsyncSync } from "node:fs";
import { createRequire } from "node:module";
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { FINISHING, INTERRUPTED, RUNNING } from "./state.mjs";

const { args, isTerminal, state, replies, hasReply } = workerData;
const instantiate = createRequire(import.meta.url)("./firecrest.cjs");

/** @type {Uint8Array<ArrayBuffer>[]} */
const request = [];

const program = await instantiate({
  host: {
    isTerminal,
    sync: fsyncSync,
    /**
     * @param {number} stream
     * @param {Uint8Array} bytes
     */
    write: (stream, bytes) => parentPort?.postMessage({ stream, bytes }),
    /** @param {string} temporary */
    removeIfInterrupted: (temporary) => parentPort?.postMessage({ temporary }),
    /** @param {Uint8Array<ArrayBuffer>} part */
    sendPart: (part) => request.push(part),
    /** @type {Uint8Array[]} */
    reply: [],
    awaitReply() {
      const buffers = request.map((part) => part.buffer);
      parentPort?.postMessage({ request: request.splice(0) }, buffers);
      Atomics.wait(hasReply, 0, 0);
      Atomics.store(hasReply, 0, 0);
      this.reply = receiveMessageOnPort(replies)?.message;
      return this.reply.length;
    },
    ignoreInterruptions() {
      Atomics.compareExchange(state, 0, RUNNING, FINISHING);
      // If the signal came first, this waits to be terminated.
      Atomics.wait(state, 0, INTERRUPTED);
    },
  },
});
process.exitCode = program.callMain(args);
