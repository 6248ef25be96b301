// Compares a result with the expected value.

/** @import { DType, Tensor, Value } from "firecrest" */

/**
 * Other dtypes must match exactly. The relative bound of float32 is that of ONNX's own runner; the absolute
 * one allows for sums that cancel. The 16-bit bounds are two units in the last place.
 * @type {Partial<Record<DType, { absolute: number, relative: number }>>}
 */
const TOLERANCES = {
  float64: { absolute: 1e-7, relative: 1e-3 },
  float32: { absolute: 1e-5, relative: 1e-3 },
  float16: { absolute: 1e-3, relative: 2 ** -9 },
  bfloat16: { absolute: 1e-2, relative: 2 ** -6 },
};

/**
 * The first difference in words, or undefined where there is none.
 * @param {Value | undefined} actual
 * @param {Tensor | Tensor[] | null} expected
 * @returns {string | undefined}
 */
export function findDifference(actual, expected) {
  if (typeOf(actual) !== typeOf(expected)) return `is ${typeOf(actual)}, not ${typeOf(expected)}`;
  if (expected === null) return undefined;
  if (!Array.isArray(expected)) return findWrongElement(/** @type {Tensor} */ (actual), expected);
  for (const [index, item] of expected.entries()) {
    const difference = findDifference(/** @type {Tensor[]} */ (actual)[index], item);
    if (difference) return `item ${index} ${difference}`;
  }
  return undefined;
}

/** @param {Value | undefined} value */
function typeOf(value) {
  if (value === undefined) return "missing";
  if (value === null) return "an empty optional";
  if (value instanceof Map) return "a map";
  if (Array.isArray(value)) return `a sequence of ${value.length}`;
  if ("buffer" in value) return "a tensor on the GPU";
  return `${value.dtype} [${value.shape.join(", ")}] in ${value.data.constructor.name}(${value.data.length})`;
}

/**
 * @param {Tensor} actual
 * @param {Tensor} expected
 */
function findWrongElement(actual, expected) {
  const tolerance = TOLERANCES[expected.dtype];
  const [got, wanted] = [elementsOf(actual), elementsOf(expected)];
  for (let index = 0; index < wanted.length; index++) {
    if (Object.is(got[index], wanted[index])) continue;
    const [a, b] = [Number(got[index]), Number(wanted[index])];
    const isClose =
      tolerance &&
      Number.isFinite(b) &&
      Math.abs(a - b) <= tolerance.absolute + tolerance.relative * Math.abs(b);
    if (!isClose) return `has ${got[index]} at index ${index}, not ${wanted[index]}`;
  }
  return undefined;
}

/** @param {Tensor} tensor */
function elementsOf({ dtype, data }) {
  const bits = /** @type {Uint16Array} */ (data);
  if (dtype === "bfloat16") return new Float32Array(Uint32Array.from(bits, (half) => half << 16).buffer);
  return dtype === "float16" ? Float32Array.from(bits, float16ToNumber) : data;
}

/** @param {number} bits */
function float16ToNumber(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const mantissa = bits & 0x3ff;
  if (exponent === 0x1f) return mantissa ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent === 0 ? mantissa : 0x400 + mantissa) * 2 ** (Math.max(exponent, 1) - 25);
}
