import { layOut } from "./layout.js";
import { answerCalls } from "./worker_calls.js";

const functions = {
  /**
   * @param {string} library The URL of dagre, since import maps do not reach workers.
   * @param {import("./layout.js").Size[]} sizes
   * @param {import("./outline.js").Edge[]} edges
   */
  layOut: async (library, sizes, edges) => layOut(await import(library), sizes, edges),
};

/** @typedef {typeof functions} LayoutWorker */

answerCalls(functions);
