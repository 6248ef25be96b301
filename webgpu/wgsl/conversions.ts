import type { DType } from "../../js/dtypes.js";
import { valueType, WIDE } from "./accessors.js";

const FLOATS: DType[] = ["float32", "float16", "bfloat16"];
const INTEGERS: DType[] = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"];

export const isFloat = (dtype: DType) => FLOATS.includes(dtype);
/** A signed 64-bit integer holds each of these. */
export const isInteger = (dtype: DType) => INTEGERS.includes(dtype);
/** Whether shaders can compute with it. They can move others too. */
export const isComputable = (dtype: DType) => isFloat(dtype) || isInteger(dtype);

/** Converts as Cast does. The result is left for its store to round or wrap to fewer than 32 bits. */
export function convert(value: string, from: DType, to: DType): string {
  const source = valueType(from);
  const target = valueType(to);
  if (to === "bool") {
    if (source === "f32") return `u32((bitcast<u32>(${value}) << 1) != 0)`;
    return `u32(any(${value} != ${source}()))`;
  }
  if (from === "bool") return convert(`min(${value}, 1)`, "uint8", to);
  if (source === target) return value;
  if (target === "f32") return source === WIDE ? `int_to_float(${value})` : `f32(${value})`;
  if (source === "f32") return convert(`int_from_float(${value})`, "int64", to);
  if (target === WIDE) return source === "i32" ? `int_from_i32(${value})` : `vec2u(${value}, 0)`;
  return `bitcast<${target}>(${source === WIDE ? `${value}.x` : value})`;
}
