// The two runtimes behind one interface. Runs in Node, and in a page through index.html's import map.

/** @import { Results, Tensors } from "../models/tensors.mjs" */

/**
 * @typedef {object} LoadedModel
 * @property {number | undefined} threads How many it really got.
 * @property {(feeds: Tensors) => Promise<Results>} run
 * @property {() => Promise<void>} dispose
 */

/**
 * Each imports its runtime only when called, so that the import is timed and the other is never fetched.
 * @satisfies {Record<string, (file: string, threads: number) => Promise<LoadedModel>>}
 */
export const ENGINES = {
  async firecrest(file, threads) {
    const { load } = await import("firecrest");
    return load(file, { backend: "cpu", threads });
  },

  async ort(file, threads) {
    const { env, InferenceSession, Tensor } = await import("onnxruntime-web");
    env.wasm.numThreads = threads;
    const session = await InferenceSession.create(file, { executionProviders: ["wasm"] });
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
  },
};

/**
 * @template From, To
 * @param {Readonly<Record<string, From>>} record
 * @param {(value: From) => To} convert
 */
export function mapValues(record, convert) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}
