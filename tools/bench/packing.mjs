// Tensors as base64, to leave a process or a page as JSON, which has no NaN and no BigInt.
import { mapValues } from "./records.mjs";

/** @import { Results } from "../models/tensors.mjs" */
/** @typedef {Record<string, { dtype: string, shape: readonly number[], array: string, base64: string }>} Packed */

/**
 * Runs in Node and in a page.
 * @param {Results} results Of numbers.
 * @returns {Packed}
 */
export function pack(results) {
  return mapValues(results, ({ dtype, shape, data }) => {
    const { buffer, byteOffset, byteLength } = /** @type {Uint8Array} */ (data);
    /** @type {Uint8Array & { toBase64?: () => string }} */
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    const base64 = bytes.toBase64?.() ?? Buffer.from(bytes).toString("base64");
    return { dtype, shape, array: data.constructor.name, base64 };
  });
}

/**
 * @param {Packed} packed
 * @returns {Results}
 */
export function unpack(packed) {
  return mapValues(packed, ({ dtype, shape, array, base64 }) => {
    // A Buffer may be a slice of a shared pool, so it is copied.
    const { buffer } = new Uint8Array(Buffer.from(base64, "base64"));
    return { dtype, shape, data: Reflect.construct(Reflect.get(globalThis, array), [buffer]) };
  });
}
