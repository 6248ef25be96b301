// Operators with a formula, chains of them, and casts.
import type { DType } from "../../js/dtypes.js";
import type { CoreTerm } from "../../js/engine/core_gpu.js";
import { bitsOfFloat } from "../wgsl/assemble.js";
import { convert, isComputable, isFloat } from "../wgsl/conversions.js";
import { DIVIDING } from "../wgsl/integers.js";
import { hasFunction } from "../wgsl/library.js";
import type { KernelMaker } from "./kernel.js";
import { broadcast, map } from "./map.js";

const INT64_LIMIT = 2 ** 63;

function constantOf(value: number, isReal: boolean): string {
  if (isReal) return `${Number.isFinite(value) ? "bitcast<f32>" : "float_from_bits"}(${bitsOfFloat(value)}u)`;
  const whole =
    value >= INT64_LIMIT ? BigInt(INT64_LIMIT) - 1n : BigInt(Math.trunc(Math.max(value, -INT64_LIMIT)));
  return `vec2u(${BigInt.asUintN(32, whole)}, ${BigInt.asUintN(32, whole >> 32n)})`;
}

export const formulaKernel: KernelMaker = ({ inputs, outputs: [output], terms }) => {
  const dtypes = [...inputs, output].flatMap((operand) => operand?.dtype ?? []);
  const isReal = dtypes.some(isFloat);
  // An integer's power of a float is truncated, which float32 could not do rightly.
  if (!dtypes.every(isComputable) || (isReal && !isFloat(output.dtype) && output.dtype !== "bool"))
    return undefined;
  const wide: DType = isReal ? "float32" : "int64";
  const functionOf = ({ name }: CoreTerm) => `${isReal ? "float" : "int"}_${name}`;
  const calls = terms.filter(({ name }) => name !== "input" && name !== "constant");
  if (!calls.map(functionOf).every(hasFunction)) return undefined;

  const expressionOf = (term: CoreTerm) => {
    if (term.name === "input") return convert(`x${term.value}_for(i)`, inputs[term.value].dtype, wide);
    if (term.name === "constant") return constantOf(term.value, isReal);
    return `${functionOf(term)}(${term.operands.filter((at) => at >= 0).map((at) => `t${at}`)})`;
  };
  const steps = terms.map((term, index) => `let t${index} = ${expressionOf(term)};\n`);
  const body = `${steps.join("")}return ${convert(`t${terms.length - 1}`, wide, output.dtype)};`;
  const divides = !isReal && calls.some(({ name }) => DIVIDING.includes(name));
  return {
    dispatches: ({ inputs, outputs: [y] }) => [
      map(
        y,
        body,
        ...inputs.map((input, index) => input && broadcast(`x${index}`, input, y.shape)),
        divides && { fault: () => "An integer is divided by zero." },
      ),
    ],
  };
};

const cast: KernelMaker = ({ inputs: [from], outputs: [to] }) => {
  if (!isComputable(from.dtype) || !isComputable(to.dtype)) return undefined;
  const body = `return ${convert("x(i)", from.dtype, to.dtype)};`;
  return { dispatches: ({ inputs: [x], outputs: [y] }) => [map(y, body, { reads: { x } })] };
};

export const ELEMENTWISE_KERNELS = { Cast: cast };
