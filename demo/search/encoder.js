// Turns text into vectors whose dot product tells how alike two meanings are.
import { Tokenizer } from "@huggingface/tokenizers";
import { load, tensor } from "firecrest";

const REPOSITORY = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/";
const CACHE = "firecrest-demo";

/** The model was trained on no longer texts. */
const MAX_TOKENS = 256;

/** @param {Pick<import("firecrest").LoadOptions, "onProgress" | "signal">} options */
export async function loadEncoder({ onProgress, signal }) {
  const [vocabulary, settings] = await Promise.all([
    fetchJson(`${REPOSITORY}tokenizer.json`, signal),
    fetchJson(`${REPOSITORY}tokenizer_config.json`, signal),
  ]);
  const tokenizer = new Tokenizer(vocabulary, settings);
  const model = await load(`${REPOSITORY}onnx/model_quantized.onnx`, { cache: CACHE, onProgress, signal });

  return {
    /**
     * One text to a run: this model quantises a batch as a whole, so its other texts would shift the result.
     * @param {string} text
     * @returns {Promise<Float32Array>} Of length 1.
     */
    async embed(text) {
      /** @type {number[]} */
      const all = tokenizer.encode(text).ids;
      // The last token marks the end, and has to stay.
      const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
      const row = (/** @type {number[]} */ values) => tensor(values, [1, ids.length], "int64");
      const { last_hidden_state } = await model.run({
        input_ids: row(ids),
        attention_mask: row(ids.map(() => 1)),
        token_type_ids: row(ids.map(() => 0)),
      });
      return meanDirection(/** @type {Float32Array} */ (last_hidden_state.data), last_hidden_state.shape[2]);
    },
  };
}

/**
 * The mean of the tokens' vectors, scaled to length 1.
 * @param {Float32Array} vectors
 * @param {number} width
 */
function meanDirection(vectors, width) {
  const sum = new Float32Array(width);
  vectors.forEach((value, index) => {
    sum[index % width] += value;
  });
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}

/**
 * Keeps a copy beside the model, so that the search also starts when the hub cannot be reached.
 * @param {string} url
 * @param {AbortSignal | undefined} signal
 */
async function fetchJson(url, signal) {
  const cache = await globalThis.caches?.open(CACHE).catch(() => undefined);
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`The server gave HTTP status ${response.status}.`);
    const json = await response.clone().json();
    await cache?.put(url, response).catch(() => {});
    return json;
  } catch (cause) {
    signal?.throwIfAborted();
    const stored = await cache?.match(url);
    if (stored) return stored.json();
    throw new Error(`${url} could not be downloaded. ${/** @type {Error} */ (cause).message}`, { cause });
  }
}
