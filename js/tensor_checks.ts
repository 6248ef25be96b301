import { classOf, describeShape, describeValue } from "./describe.js";
import { type DType, isDType, type NumericDType, STORAGE } from "./dtypes.js";
import type { GpuTensor } from "./public_types.js";

export function isArrayFor(dtype: NumericDType, data: unknown): data is ArrayBufferView {
  const { array, alias } = STORAGE[dtype];
  return ArrayBuffer.isView(data) && [array.name, alias].includes(classOf(data));
}

/** WebGPU's objects are told by this, so that one in a wrapper of the caller's counts too. */
export function hasMethod(value: unknown, name: string): boolean {
  return typeof Object(value)[name] === "function";
}

export function isOnGpu(value: unknown): value is GpuTensor {
  return hasMethod(Object(value).buffer, "mapAsync");
}

/** Like `tensorFault`, for the dtype and the shape alone. */
export function typeFault({ dtype, shape }: { dtype?: unknown; shape?: unknown }): string | undefined {
  if (!isDType(dtype)) return `has the unknown dtype ${describeValue(dtype)}`;
  if (!Array.isArray(shape)) return `has ${describeValue(shape)} as its shape, not an array of sizes`;
  if (shape.findIndex((size) => !Number.isSafeInteger(size) || size < 0) >= 0) {
    return `has shape ${describeShape(shape)}, but sizes are whole numbers from 0 up`;
  }
  return undefined;
}

/** What keeps a value from being a tensor, as the rest of a sentence about it; nothing if it is one. */
export function tensorFault(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null || !("dtype" in value)) {
    return `is ${describeValue(value)}, not a tensor with dtype, shape and data`;
  }
  const fault = typeFault(value);
  if (fault) return fault;

  const { dtype, shape, data } = value as { dtype: DType; shape: number[]; data: unknown };
  if (dtype === "string") {
    if (!Array.isArray(data) || data.findIndex((item) => typeof item !== "string") >= 0) {
      return "has dtype string, but its data is not an array of strings";
    }
  } else if (!isArrayFor(dtype, data)) {
    return `has ${describeValue(data)} as its data, but dtype ${dtype} needs ${STORAGE[dtype].array.name}`;
  }

  const perItem = dtype === "string" ? 1 : (STORAGE[dtype].perByte ?? 1);
  const needed = Math.ceil(shape.reduce((count, size) => count * size, 1) / perItem);
  const { length } = data as ArrayLike<unknown>;
  if (length === needed) return undefined;
  return `has data of length ${length}, but ${dtype} ${describeShape(shape)} needs ${needed}`;
}
