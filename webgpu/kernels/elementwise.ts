// Operators with a formula, chains of them, and casts.
import type { DType } from "../../js/dtypes.js";
import { convert, isComputable, isFloat } from "../wgsl/conversions.js";
import { formulaStatements } from "../wgsl/formulas.js";
import { DIVIDING } from "../wgsl/integers.js";
import type { KernelMaker } from "./kernel.js";
import { broadcast, map } from "./map.js";

export const formulaKernel: KernelMaker = ({ inputs, outputs: [output], terms }) => {
  const dtypes = [...inputs, output].flatMap((operand) => operand?.dtype ?? []);
  const isReal = dtypes.some(isFloat);
  // An integer's power of a float is truncated, which float32 could not do rightly.
  if (!dtypes.every(isComputable) || (isReal && !isFloat(output.dtype) && output.dtype !== "bool"))
    return undefined;
  const wide: DType = isReal ? "float32" : "int64";
  const statements = formulaStatements(terms, isReal, (at) =>
    convert(`x${at}_for(i)`, inputs[at].dtype, wide),
  );
  const body = `${statements}return ${convert("result", wide, output.dtype)};`;
  const divides = !isReal && terms.some(({ name }) => DIVIDING.includes(name));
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
