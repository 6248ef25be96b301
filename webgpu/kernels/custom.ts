// Custom operators that bring WGSL. docs/graph.md lists what it can use.
import type { CustomShader } from "../../js/engine/accelerator.js";
import type { CoreNode } from "../../js/engine/core_gpu.js";
import type { Dispatch } from "../dispatch.js";
import { bitsOf } from "../wgsl/accessors.js";
import { bitsOfFloat } from "../wgsl/assemble.js";
import type { Call, Kernel } from "./kernel.js";
import { map } from "./map.js";

/** The names of ports and attributes come from the operator's definition, which has checked them. */
export function customKernel(
  node: CoreNode,
  { wgsl, inputCount, numericAttributes }: CustomShader,
): Kernel | undefined {
  const operands = [...node.inputs, ...node.outputs];
  const isAvailable = operands.every(
    (operand) => operand && (operand.decidesShape || bitsOf(operand.dtype) <= 32),
  );
  if (wgsl === undefined || !isAvailable || node.inputs.length < inputCount) return undefined;
  const values = numericAttributes.map(({ name }) => node.attributes[name]);
  const fits = (value: unknown, index: number) =>
    typeof value === "number" && (numericAttributes[index].kind === "float" || (value | 0) === value);
  if (!values.every(fits)) return undefined;
  // As bits, since a uniform that is not a float is unsigned.
  const words = numericAttributes.map(({ name, kind }, index) => {
    const value = values[index] as number;
    return [`attribute_${name}`, kind === "float" ? bitsOfFloat(value) : value >>> 0];
  });
  const prelude = numericAttributes.map(
    ({ name, kind }) =>
      `let attribute_${name} = bitcast<${kind === "float" ? "f32" : "i32"}>(u.attribute_${name});`,
  );

  const dispatch = ({ inputs, outputs: [output] }: Call): Dispatch => {
    const reads: Dispatch["reads"] = {};
    const numbers: NonNullable<Dispatch["numbers"]> = {
      ...Object.fromEntries(words),
      output_shape: output.shape,
      output_rank: output.shape.length,
    };
    for (const [index, operand] of node.inputs.entries()) {
      if (!operand || operand.decidesShape) continue;
      const name = `input_${operand.name}`;
      reads[name] = inputs[index];
      numbers[`${name}_shape`] = inputs[index].shape;
      numbers[`${name}_rank`] = inputs[index].shape.length;
    }
    return map(output, [...prelude, wgsl, ""].join("\n"), { reads, numbers });
  };
  return { dispatches: (call) => [dispatch(call)] };
}
