// Holds the model's graph. Calls on a graph are synchronous, and on a large one they would stall the page.
import { outlineOf, signatureOf } from "./outline.js";
import { answerCalls } from "./worker_calls.js";

/** @type {import("firecrest/graph").Graph} */
let graph;

const functions = {
  /**
   * @param {string} library The URL of firecrest/graph, since import maps do not reach workers.
   * @param {File} file
   * @param {Map<string, File>} externalData
   */
  async open(library, file, externalData) {
    /** @type {typeof import("firecrest/graph")} */
    const { Graph } = await import(library);
    graph = await Graph.open(file, { externalData });
    return {
      inputs: graph.inputs.map(signatureOf),
      outputs: graph.outputs.map(signatureOf),
      outline: outlineOf(graph),
    };
  },

  optimize() {
    graph.optimize();
    return outlineOf(graph);
  },

  /** @param {Record<string, number[]>} shapes */
  plan(shapes) {
    const fixed = graph.fixSizes({ shapes });
    try {
      return fixed.memoryPlan();
    } finally {
      fixed.dispose();
    }
  },

  /**
   * @param {string} fileName
   * @param {import("firecrest/graph").SaveFilesOptions} options
   */
  async convert(fileName, options) {
    const files = await graph.saveFiles(fileName, options);
    return new Map(Array.from(files, ([name, bytes]) => [name, new Blob([bytes])]));
  },
};

/** @typedef {typeof functions} GraphWorker */

answerCalls(functions);
