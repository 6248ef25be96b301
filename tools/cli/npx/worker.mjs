// Runs the program for main.mjs. The build puts its glue and binary beside this file.
import { fsyncSync } from "node:fs";
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import { FINISHING, INTERRUPTED, RUNNING } from "./state.mjs";

const { args, isTerminal, state } = workerData;
const instantiate = createRequire(import.meta.url)("./firecrest.cjs");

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
    ignoreInterruptions() {
      Atomics.compareExchange(state, 0, RUNNING, FINISHING);
      // If the signal came first, this waits to be terminated.
      Atomics.wait(state, 0, INTERRUPTED);
    },
  },
});
process.exitCode = program.callMain(args);
