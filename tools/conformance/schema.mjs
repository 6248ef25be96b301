// ONNX's messages and element types, independent of the code under test.
import { fileURLToPath } from "node:url";
import protobuf from "protobufjs";

/** @import { DType } from "firecrest" */

const root = protobuf.loadSync(fileURLToPath(new URL("onnx.proto", import.meta.url)));

/**
 * @param {string} type A message of onnx.proto.
 * @param {Uint8Array} bytes
 * @returns {any} With 64-bit integers as strings, and repeated fields always present.
 */
export function decode(type, bytes) {
  const message = root.lookupType(type);
  return message.toObject(message.decode(bytes), { longs: String, arrays: true });
}

/**
 * @param {string} type A message of onnx.proto.
 * @param {object} fields
 */
export function encode(type, fields) {
  return Uint8Array.from(root.lookupType(type).encode(fields).finish());
}

/** @type {Record<DType, { number: number, array: any }>} */
export const DTYPES = {
  float32: { number: 1, array: Float32Array },
  uint8: { number: 2, array: Uint8Array },
  int8: { number: 3, array: Int8Array },
  uint16: { number: 4, array: Uint16Array },
  int16: { number: 5, array: Int16Array },
  int32: { number: 6, array: Int32Array },
  int64: { number: 7, array: BigInt64Array },
  string: { number: 8, array: Array },
  bool: { number: 9, array: Uint8Array },
  float16: { number: 10, array: Uint16Array },
  float64: { number: 11, array: Float64Array },
  uint32: { number: 12, array: Uint32Array },
  uint64: { number: 13, array: BigUint64Array },
  bfloat16: { number: 16, array: Uint16Array },
  float8e4m3fn: { number: 17, array: Uint8Array },
  float8e4m3fnuz: { number: 18, array: Uint8Array },
  float8e5m2: { number: 19, array: Uint8Array },
  float8e5m2fnuz: { number: 20, array: Uint8Array },
  uint4: { number: 21, array: Uint8Array },
  int4: { number: 22, array: Uint8Array },
  float4e2m1: { number: 23, array: Uint8Array },
  float8e8m0: { number: 24, array: Uint8Array },
  uint2: { number: 25, array: Uint8Array },
  int2: { number: 26, array: Uint8Array },
};
