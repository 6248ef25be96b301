// The sizes that a model leaves open, and a first guess at each.

/** @import { Signature } from "firecrest" */

/** The first that matches a size's name gives its guess. A decoder starts with an empty cache. */
const GUESSES = /** @type {const} */ ([
  [/batch|^[nb]$/i, 1],
  [/^past[^+]*$/i, 0],
  [/channel|^c$/i, 3],
  [/height|width|^[hw]$/i, 224],
  [/sample/i, 16000],
  [/seq|token|length/i, 32],
]);

/**
 * Axes of one name share a size. An axis with no name has its own.
 * @param {Signature} input
 * @param {number} axis
 */
function sizeName({ name, shape }, axis) {
  const size = shape?.[axis];
  return size === "?" || size === "" ? `${name}[${axis}]` : String(size);
}

/**
 * @param {readonly Signature[]} inputs
 * @returns {Map<string, number>} A guess for each size that varies.
 */
export function guessSizes(inputs) {
  const sizes = new Map();
  for (const input of inputs) {
    input.shape?.forEach((size, axis, shape) => {
      if (typeof size === "number" || sizes.has(sizeName(input, axis))) return;
      const byPlace = axis === 0 ? 1 : shape.length === 4 ? [1, 3, 224, 224][axis] : 32;
      sizes.set(sizeName(input, axis), GUESSES.find(([pattern]) => pattern.test(size))?.[1] ?? byPlace);
    });
  }
  return sizes;
}

/**
 * @param {Signature} input
 * @param {Map<string, number>} sizes
 * @returns {number[] | undefined} Nothing where even the rank is unknown.
 */
export function shapeWith(input, sizes) {
  return input.shape?.map((size, axis) =>
    typeof size === "number" ? size : (sizes.get(sizeName(input, axis)) ?? 1),
  );
}
