import { sizeOf } from "./drawing.js";
import { startWorker } from "./worker_calls.js";

/** @import { Outline } from "./outline.js" */

/**
 * Opens a model in workers, which live until the signal ends them.
 * @param {File} file
 * @param {Map<string, File>} externalData
 * @param {AbortSignal} signal
 */
export async function inspect(file, externalData, signal) {
  /** @type {ReturnType<typeof startWorker<import("./graph_worker.js").GraphWorker>>} */
  const onGraph = startWorker(new URL("graph_worker.js", import.meta.url), signal);
  /** @type {ReturnType<typeof startWorker<import("./layout_worker.js").LayoutWorker>>} */
  const onLayout = startWorker(new URL("layout_worker.js", import.meta.url), signal);
  const { outline, ...signature } = await onGraph(
    "open",
    import.meta.resolve("firecrest/graph"),
    file,
    externalData,
  );
  /** @type {Map<Outline, Promise<import("./layout.js").Layout>>} */
  const layouts = new Map();

  return {
    file,
    externalData,
    signal,
    signature,
    imported: outline,
    // The worker takes calls in order, so later ones see the optimised graph.
    optimized: onGraph("optimize"),
    /** @param {Outline} shown */
    layOut(shown) {
      const library = import.meta.resolve("@dagrejs/dagre");
      const layout = layouts.get(shown) ?? onLayout("layOut", library, shown.nodes.map(sizeOf), shown.edges);
      layouts.set(shown, layout);
      return layout;
    },
    plan: (/** @type {Record<string, number[]>} */ shapes) => onGraph("plan", shapes),
    /** @type {(name: string, options: import("firecrest/graph").SaveFilesOptions) => Promise<Map<string, Blob>>} */
    convert: (name, options) => onGraph("convert", name, options),
  };
}

/** @typedef {Awaited<ReturnType<typeof inspect>>} Inspection */
