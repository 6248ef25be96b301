// The runtimes behind one interface. Runs in Node, and in a page through index.html's import map.
import { mapValues } from "./records.mjs";

/** @import { Results, Tensors } from "../models/tensors.mjs" */

/**
 * @typedef {object} Source Paths in Node, URLs in a page.
 * @property {string} folder
 * @property {string} file The model's name in the folder.
 * @property {string[]} externalData The names of its other files there.
 */

/**
 * @typedef {object} LoadedModel
 * @property {number | undefined} threads How many it really got.
 * @property {(feeds: Tensors) => Promise<Results>} run
 * @property {() => Promise<void>} [reset] Only where the model keeps its cache.
 * @property {() => Promise<void>} dispose
 */

/**
 * @typedef {object} Engine
 * @property {string} title
 * @property {(source: Source, threads: number) => Promise<LoadedModel>} load Imports the runtime only when
 *   called, so that the import is timed and no other is fetched.
 */

/** @typedef {keyof typeof ENGINES} EngineName */

/** @satisfies {Record<string, Engine>} */
export const ENGINES = {
  firecrest: { title: "firecrest", load: firecrestWith({}) },
  ort: { title: "ORT Web", load: ortOn("wasm") },
  baseline: { title: "firecrest on baseline SIMD", load: firecrestWith({ simd: "baseline" }) },
  stateful: { title: "firecrest with state", load: firecrestWith({ state: true }) },
  litert: { title: "LiteRT.js", load: loadLiteRt },
};

/** @satisfies {Record<string, Engine>} */
export const GPU_ENGINES = {
  // Inline, where its calls of WebGPU can be counted.
  firecrest: { title: "firecrest", load: firecrestWith({ backend: "webgpu", worker: false }) },
  ort: { title: "ORT Web", load: ortOn("webgpu") },
};

/**
 * @param {import("firecrest").LoadOptions} options
 * @returns {Engine["load"]}
 */
function firecrestWith(options) {
  return async ({ folder, file }, threads) => {
    const { load } = await import("firecrest");
    const model = await load(`${folder}/${file}`, { backend: "cpu", threads, ...options });
    return {
      threads: model.threads,
      run: (feeds) => model.run(feeds),
      reset: options.state ? () => model.reset() : undefined,
      dispose: () => model.dispose(),
    };
  };
}

/**
 * @param {"wasm" | "webgpu"} provider
 * @returns {Engine["load"]}
 */
function ortOn(provider) {
  return (source, threads) => loadOrt(provider, source, threads);
}

/**
 * @param {"wasm" | "webgpu"} provider
 * @param {Source} source
 * @param {number} threads
 * @returns {Promise<LoadedModel>}
 */
async function loadOrt(provider, { folder, file, externalData }, threads) {
  const { env, InferenceSession, Tensor } = await (provider === "wasm"
    ? import("onnxruntime-web")
    : import("onnxruntime-web/webgpu"));
  env.wasm.numThreads = threads;
  const session = await InferenceSession.create(`${folder}/${file}`, {
    executionProviders: [provider],
    externalData: externalData.map((path) => ({ path, data: `${folder}/${path}` })),
    // Errors only, since printing a warning would count as its time.
    logSeverityLevel: 3,
  });
  return {
    threads: env.wasm.numThreads,
    async run(feeds) {
      const results = await session.run(
        mapValues(
          feeds,
          ({ dtype, data, shape }) =>
            new Tensor(
              /** @type {import("onnxruntime-web").Tensor.Type} */ (dtype),
              /** @type {import("onnxruntime-web").Tensor.DataType} */ (data),
              shape,
            ),
        ),
      );
      return mapValues(results, ({ type, dims, data }) => ({ dtype: type, shape: dims, data }));
    },
    dispose: () => session.release(),
  };
}

/**
 * Works only in a page, and on float32.
 * @param {Source} source
 * @param {number} threads
 * @returns {Promise<LoadedModel>}
 */
async function loadLiteRt({ folder, file }, threads) {
  const { loadAndCompile, loadLiteRt, supportsFeature, Tensor } = await import("@litertjs/core");
  if (!(await supportsFeature("relaxedSimd"))) throw new Error("LiteRT.js would take its slower build here.");
  const binaries = new URL("../wasm/", import.meta.resolve("@litertjs/core")).href;
  const runtime = await loadLiteRt(binaries, { threads: threads > 1 });
  const model = await loadAndCompile(`${folder}/${file}`, {
    accelerator: "wasm",
    cpuOptions: { numThreads: threads },
  });
  return {
    threads: Math.min(threads, runtime.liteRtWasm.getThreadCount()),
    async run(feeds) {
      const inputs = mapValues(
        feeds,
        ({ data, shape }) => new Tensor(/** @type {Float32Array<ArrayBuffer>} */ (data), [...shape]),
      );
      const outputs = await model.run(inputs);
      const results = mapValues(outputs, (tensor) => ({
        dtype: tensor.type.dtype,
        shape: [...tensor.type.layout.dimensions],
        data: tensor.toTypedArray(),
      }));
      for (const tensor of [...Object.values(inputs), ...Object.values(outputs)]) tensor.delete();
      return results;
    },
    dispose: async () => model.delete(),
  };
}
