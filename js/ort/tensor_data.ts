// The arrays that hold each type of tensor.
import { classOf, describeValue } from "../describe.js";
import { STORAGE } from "../dtypes.js";
import type { Tensor } from "./tensor.js";

type NumericType = Tensor.CpuPinnedDataTypes;

interface ArrayClass {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): Tensor.DataTypeMap[NumericType];
  from(items: unknown[], convert?: typeof BigInt): Tensor.DataTypeMap[NumericType];
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

/** Those of firecrest's that ONNX Runtime has too. */
const NUMERIC_TYPES = Object.keys(STORAGE).filter((dtype) =>
  /^(bool|float(16|32|64)|u?int(4|8|16|32|64))$/.test(dtype),
) as NumericType[];

/** Other arrays whose bytes mean the same. */
const ALSO_TAKES: Partial<Record<NumericType, string>> = {
  uint8: "Uint8ClampedArray",
  float16: "Uint16Array",
  int4: "Int8Array",
};

export function isTensorType(name: unknown): name is Tensor.Type {
  return name === "string" || NUMERIC_TYPES.includes(name as NumericType);
}

const isPacked = (type: Tensor.Type) => type === "int4" || type === "uint4";

/** `Float16Array` is looked up each time, since a polyfill may come after this module. */
function arrayClassOf(type: NumericType): ArrayClass {
  const native = type === "float16" && (globalThis as { Float16Array?: ArrayClass }).Float16Array;
  return native || (STORAGE[type].array as unknown as ArrayClass);
}

/** The length of the array that holds `size` elements. */
export function lengthOf(type: Tensor.Type, size: number): number {
  return isPacked(type) ? Math.ceil(size / 2) : size;
}

export function byteLengthOf(type: NumericType, size: number): number {
  return lengthOf(type, size) * arrayClassOf(type).BYTES_PER_ELEMENT;
}

export function arrayIn(buffer: ArrayBufferLike, type: NumericType, size: number): Tensor.DataType {
  return new (arrayClassOf(type))(buffer, 0, lengthOf(type, size));
}

/** The type of a tensor that is made without one. */
export function inferType(data: unknown): Tensor.Type {
  const first = Array.isArray(data) ? typeof data[0] : undefined;
  if (first === "string") return "string";
  if (first === "boolean") return "bool";
  const name = classOf(data);
  const type = NUMERIC_TYPES.find((type) => arrayClassOf(type).name === name || ALSO_TAKES[type] === name);
  if (type) return type;
  throw new TypeError(`The type of a tensor cannot be told from ${describeValue(data)}; give it first.`);
}

/** Shares a typed array that suits the type, and converts a plain one. */
export function dataFor(type: Tensor.Type, data: unknown): Tensor.DataType {
  if (type === "string") {
    if (Array.isArray(data)) return data;
    throw new TypeError(`A string tensor needs an array of strings, not ${describeValue(data)}.`);
  }
  const array = arrayClassOf(type);
  const name = classOf(data);
  if (name === array.name) return data as Tensor.DataType;
  if (name === ALSO_TAKES[type]) {
    const { buffer, byteOffset, length } = data as Uint8Array;
    // A canvas's pixels are copied, as ONNX Runtime's users expect.
    return type === "uint8"
      ? new Uint8Array(data as Uint8ClampedArray)
      : new array(buffer, byteOffset, length);
  }
  // Plain numbers could be meant as values or as bit patterns.
  const holdsBits = isPacked(type) || (type === "float16" && array.name === "Uint16Array");
  if (Array.isArray(data) && !holdsBits) return array.from(data, type.endsWith("int64") ? BigInt : undefined);
  throw new TypeError(
    `A tensor of type ${type} needs ${array.name} as its data, not ${describeValue(data)}.`,
  );
}

export function sizeOf(dims: unknown): number {
  if (!Array.isArray(dims)) throw new TypeError(`A tensor's dims are ${describeValue(dims)}, not an array.`);
  let size = 1;
  for (const [axis, extent] of dims.entries()) {
    if (!Number.isSafeInteger(extent) || extent < 0) {
      const Kind = Number.isSafeInteger(extent) ? RangeError : TypeError;
      throw new Kind(`A tensor's dims[${axis}] is ${describeValue(extent)}, not a whole number from 0 up.`);
    }
    size *= extent;
  }
  return size;
}
