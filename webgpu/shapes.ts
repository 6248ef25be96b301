import type { DType } from "../js/dtypes.js";
import { bitsOf } from "./wgsl/accessors.js";

export type Shape = readonly number[];

export const countOf = (shape: Shape) => shape.reduce((count, size) => count * size, 1);

export const byteSize = (dtype: DType, shape: Shape) => Math.ceil((countOf(shape) * bitsOf(dtype)) / 8);

/** Those of a row-major tensor. */
export const stridesOf = (shape: Shape) => shape.map((_, axis) => countOf(shape.slice(axis + 1)));

/** The core has checked that it is in range. */
export const resolveAxis = (axis: number, rank: number) => (axis < 0 ? axis + rank : axis);

/** The elements before an axis, along it and after it. */
export function splitAt(shape: Shape, axis: number): { outer: number; length: number; inner: number } {
  const at = resolveAxis(axis, shape.length);
  return { outer: countOf(shape.slice(0, at)), length: shape[at], inner: countOf(shape.slice(at + 1)) };
}

/** For a size that a `CoreOperand` gives: whether it is such a multiple in every run. */
export const isMultipleOfFour = (size: number | string | undefined) =>
  typeof size === "number" && size % 4 === 0;
