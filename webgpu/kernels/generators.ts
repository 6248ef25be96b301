// Operators that make tensors out of a few numbers.
import { splitAt } from "../shapes.js";
import { asBits, bitsOf } from "../wgsl/accessors.js";
import { convert, isInteger } from "../wgsl/conversions.js";
import { type KernelMaker, numberOf } from "./kernel.js";
import { map } from "./map.js";

const constantOfShape: KernelMaker = ({ attributes, outputs: [output] }) => {
  if (bitsOf(output.dtype) < 8) return undefined;
  const single = (attributes.value as Uint8Array | undefined) ?? new Uint8Array();
  return {
    dispatches: ({ outputs: [y] }) => [
      map(asBits(y), "return value(0);", { reads: { value: { ...asBits(y), single } } }),
    ],
  };
};

const range: KernelMaker = ({ outputs: [{ dtype }] }) => {
  if (dtype === "float64") return undefined;
  const wide = (name: string) => convert(`${name}(0)`, dtype, "int64");
  const body = isInteger(dtype)
    ? `return ${convert(`int_add(${wide("origin")}, int_multiply(vec2u(i, 0), ${wide("delta")}))`, "int64", dtype)};`
    : "return fma(f32(i), delta(0), origin(0));";
  return {
    dispatches: ({ outputs: [y], deciders: [start, , delta] }) => [
      map(y, body, { reads: { origin: { ...y, single: start }, delta: { ...y, single: delta } } }),
    ],
  };
};

const oneHot: KernelMaker = ({ inputs: [{ dtype }], attributes }) => {
  if (!isInteger(dtype)) return undefined;
  const body = `let index = ${convert("indices(i / u.inner / u.length * u.inner + i % u.inner)", dtype, "int64")};
  let at = i32(i / u.inner % u.length);
  return values(u32(all(index == int_from_i32(at)) || all(index == int_from_i32(at - i32(u.length)))));`;
  return {
    dispatches: ({ inputs: [indices, , values], outputs: [y] }) => {
      const numbers = splitAt(y.shape, numberOf(attributes, "axis"));
      return [map(asBits(y), body, { reads: { indices, values: asBits(values) }, numbers })];
    },
  };
};

export const GENERATOR_KERNELS = { ConstantOfShape: constantOfShape, Range: range, OneHot: oneHot };
