// The steps of a decoder whose inputs and outputs have the names that Optimum gives. Runs in Node and in a page.
import { filterNames } from "./records.mjs";

/** @import { Tensor } from "firecrest" */
/** @import { Results, Tensors } from "../models/tensors.mjs" */

/** A cache that is kept starts again after this many tokens, so that it stays near the size of the plain step's. */
const TOKENS_PER_START = 16;

/** @param {string} name */
export const isCacheInput = (name) => name.startsWith("past_key_values.");

/** @param {string} name */
export const isCacheOutput = (name) => name.startsWith("present.");

/**
 * The feeds, less the cache, for the same token at another position.
 * @param {Tensors} feeds
 * @param {number} position
 */
export function tokenAt(feeds, position) {
  const token = filterNames(feeds, (name) => !isCacheInput(name));
  if (token.attention_mask) token.attention_mask = filledRow(position + 1, 1);
  if (token.position_ids) token.position_ids = filledRow(1, position);
  return token;
}

/**
 * @param {number} length
 * @param {number} value
 * @returns {Tensor}
 */
function filledRow(length, value) {
  return { dtype: "int64", shape: [1, length], data: new BigInt64Array(length).fill(BigInt(value)) };
}

/** @param {Tensors} feeds */
const positionOf = (feeds) => Number(feeds.position_ids.data[0]);

/**
 * The feeds of the step after this one, with whatever cache it returned.
 * @param {Tensors} feeds
 * @param {Results} results
 */
export function followingFeeds(feeds, results) {
  const following = tokenAt(feeds, positionOf(feeds) + 1);
  for (const [name, tensor] of Object.entries(filterNames(results, isCacheOutput))) {
    following[name.replace("present", "past_key_values")] = /** @type {Tensor} */ (tensor);
  }
  return following;
}

/**
 * Yields, without end, the feeds of single tokens for a model that keeps its cache. The runs that hand it
 * the cache happen in here, where they are not timed.
 * @param {{ run(feeds: Tensors): Promise<unknown>, reset(): Promise<void> }} model
 * @param {Tensors} feeds With the cache.
 * @returns {AsyncGenerator<Tensors, never>}
 */
export async function* tokensAfter(model, feeds) {
  for (;;) {
    await model.reset();
    await model.run(feeds);
    for (let step = 1; step <= TOKENS_PER_START; step++) yield tokenAt(feeds, positionOf(feeds) + step);
  }
}
