// Made-up values on which to time a model.
import { tensor } from "firecrest";

/** @import { DType, Feed, Signature } from "firecrest" */

const MAX_ELEMENTS = 2 ** 28;

/** For the narrow dtypes, which take only 0 and 1: a byte that is all ones, and how many it holds. */
const ONES = new Map([
  ["float8e4m3fn", [0x38, 1]],
  ["float8e4m3fnuz", [0x40, 1]],
  ["float8e5m2", [0x3c, 1]],
  ["float8e5m2fnuz", [0x40, 1]],
  ["float8e8m0", [0x7f, 1]],
  ["float4e2m1", [0x22, 2]],
  ["int4", [0x11, 2]],
  ["uint4", [0x11, 2]],
  ["int2", [0x55, 4]],
  ["uint2", [0x55, 4]],
]);

/**
 * What to fill an input with. Integers are mostly indices, and 0 is the one that is always in range.
 * @param {Signature} input
 */
export function guessFill({ name, dtype }) {
  if (dtype === "string") return "text";
  if (ONES.has(dtype) || /mask/i.test(name)) return "1";
  if (dtype.includes("float")) return "random";
  if (/^sr$|rate/i.test(name)) return "16000";
  return /length|size|count|trip/i.test(name) && dtype !== "bool" ? "1" : "0";
}

/**
 * A sequence gets one item, and a map one entry.
 * @param {Signature} input
 * @param {number[]} shape
 * @param {string} fill Each element's value, or "random": from 0 to 1, and for integers either of them.
 * @returns {Feed}
 */
export function makeFeed({ name, dtype, keys, sequence }, shape, fill) {
  try {
    if (!keys) return sequence ? [filled(dtype, shape, fill)] : filled(dtype, shape, fill);
    const map = new Map([[keys === "string" ? "key" : 0, filled(dtype, [], fill).data[0]]]);
    return sequence ? [map] : map;
  } catch (cause) {
    throw new Error(`Input "${name}" cannot be made. ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

/**
 * @param {DType} dtype
 * @param {number[]} shape
 * @param {string} fill
 */
function filled(dtype, shape, fill) {
  const length = shape.reduce((product, size) => product * size, 1);
  if (length > MAX_ELEMENTS) throw new Error(`The shape [${shape.join(", ")}] is too large.`);
  if (dtype === "string") return tensor(Array(length).fill(fill), shape, dtype);

  const ones = ONES.get(dtype);
  if (ones) {
    if (fill !== "0" && fill !== "1")
      throw new Error(`Its value is "${fill}"; for ${dtype} it must be 0 or 1.`);
    return tensor(new Uint8Array(Math.ceil(length / ones[1])).fill(Number(fill) * ones[0]), shape, dtype);
  }

  const number = Number(fill);
  if (fill !== "random" && Number.isNaN(number))
    throw new Error(`Its value is "${fill}", not a number or "random".`);
  const random = dtype.includes("float") ? Math.random : () => Math.round(Math.random());
  const values = new Float64Array(length).map(fill === "random" ? random : () => number);
  if (dtype === "float16") return tensor(Uint16Array.from(values, float16Bits), shape, dtype);
  if (dtype === "bfloat16")
    return tensor(
      Uint16Array.from(values, (value) => float32Bits(value) >>> 16),
      shape,
      dtype,
    );
  return tensor(values, shape, dtype);
}

const scratch = new DataView(new ArrayBuffer(4));

/** @param {number} value */
function float32Bits(value) {
  scratch.setFloat32(0, value);
  return scratch.getUint32(0);
}

/**
 * Rounds towards 0. The scaling turns float32's exponent into that of float16.
 * @param {number} value
 */
function float16Bits(value) {
  return (value < 0 ? 0x8000 : 0) | Math.min(float32Bits(Math.abs(value) * 2 ** -112) >>> 13, 0x7c00);
}
