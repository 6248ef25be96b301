// Turns the terms of an elementwise formula into WGSL.
import type { CoreTerm } from "../../js/engine/core_gpu.js";
import { bitsOfFloat } from "./assemble.js";

const INT64_LIMIT = 2 ** 63;

function constantOf(value: number, isReal: boolean): string {
  if (isReal) return `${Number.isFinite(value) ? "bitcast<f32>" : "float_from_bits"}(${bitsOfFloat(value)}u)`;
  const whole =
    value >= INT64_LIMIT ? BigInt(INT64_LIMIT) - 1n : BigInt(Math.trunc(Math.max(value, -INT64_LIMIT)));
  return `vec2u(${BigInt.asUintN(32, whole)}, ${BigInt.asUintN(32, whole >> 32n)})`;
}

/** Statements after which `result` is the formula's value, as an f32 or else a 64-bit integer. */
export function formulaStatements(
  terms: CoreTerm[],
  isReal: boolean,
  input: (position: number) => string,
): string {
  const expressionOf = ({ name, operands, value }: CoreTerm) => {
    if (name === "input") return input(value);
    if (name === "constant") return constantOf(value, isReal);
    return `${isReal ? "float" : "int"}_${name}(${operands.filter((at) => at >= 0).map((at) => `t${at}`)})`;
  };
  return terms
    .map((term, at) => `let ${at + 1 < terms.length ? `t${at}` : "result"} = ${expressionOf(term)};\n`)
    .join("");
}
