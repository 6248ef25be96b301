// What becomes of a layer's sums, in float32 or quantised. It is the same for products and convolutions.
import { type Dispatch, type Fragment, inFours, join, type Tensor } from "../dispatch.js";
import { countOf } from "../shapes.js";
import { bitsOf, eachLane, four, valueType } from "../wgsl/accessors.js";
import { formulaStatements } from "../wgsl/formulas.js";
import { type Call, type Node, numberOf } from "./kernel.js";
import { map } from "./map.js";
import { quantized } from "./quantization.js";

interface Layer {
  /**
   * Has `Sum`, `x_offset()` and `w_offsets(channel)`, which are subtracted from the operands, and
   * `finish(index, step, channel, count, sums)`. That writes `count` results, `step` apart.
   */
  parts: Fragment;
  /** For after the product. */
  last: Dispatch[];
}

export const isQuantized = ({ inputs: [x] }: Node) => bitsOf(x.dtype) === 8;

/** Of an operand that has one element, or one for each channel: `fn name_of(channel)`, which gives four. */
function byChannel(name: string, tensor: Tensor): Fragment {
  const lanes = four((lane) => `${name}(min(channel + ${lane}, u.${name}_last))`);
  return {
    code: `fn ${name}_of(channel: u32) -> vec4<${valueType(tensor.dtype)}> { return vec4(${lanes}); }`,
    reads: { [name]: tensor },
    numbers: { [`${name}_last`]: countOf(tensor.shape) - 1 },
  };
}

/** `statements` turn the `sums` into `results`. */
function finishing(y: Tensor, isInFours: boolean, statements: string): Fragment {
  const store = isInFours
    ? "y_set_4(index, results);"
    : "for (var lane = 0u; lane < count; lane++) { y_set(index + lane * step, results[lane]); }";
  return {
    code: `fn finish(index: u32, step: u32, channel: u32, count: u32, sums: vec4<Sum>) {\n${statements}\n${store}\n}`,
    writes: { y: inFours(y, isInFours) },
  };
}

function boundsOf({ attributes }: Node): Record<string, number> {
  return { low: numberOf(attributes, "min") ?? -Infinity, high: numberOf(attributes, "max") ?? Infinity };
}

/** An infinite bound is left out, since WGSL does not promise to compare with it rightly. */
function clamped(node: Node, scale = ""): string {
  const { low, high } = boundsOf(node);
  return `${low === -Infinity ? "" : `values = select(values, vec4f(u.low${scale}), values < vec4f(u.low${scale}));`}
  ${high === Infinity ? "" : `values = select(values, vec4f(u.high${scale}), vec4f(u.high${scale}) < values);`}`;
}

export const FLOAT_SUMS = `alias Sum = f32;
fn x_offset() -> Sum { return 0; }
fn w_offsets(channel: u32) -> vec4<Sum> { return vec4<Sum>(); }`;

/** `isInFours`: whether each `finish` has four adjacent results, at a multiple of four. */
export function floatLayer(
  node: Node,
  y: Tensor,
  bias: Tensor | undefined,
  residual: Tensor | undefined,
  isInFours: boolean,
): Layer {
  const residuals = isInFours
    ? "z_4(index)"
    : `vec4(${four((lane) => `z(index + min(${lane}, count - 1) * step)`)})`;
  const statements = `var values = sums${bias ? " + bias_of(channel)" : ""}${residual ? ` + ${residuals}` : ""};
  ${clamped(node)}
  ${node.terms.length > 0 ? eachLane(`${formulaStatements(node.terms, true, () => "values[lane]")}values[lane] = result;`) : ""}
  let results = values;`;
  const operands = {
    code: FLOAT_SUMS,
    reads: { z: residual && inFours(residual, isInFours) },
    reals: boundsOf(node),
  };
  return {
    parts: join(operands, bias && byChannel("bias", bias), finishing(y, isInFours, statements)),
    last: [],
  };
}

/** The order of operations is that of `QuantizedProduct::spell` in the core. */
function quantizedLayer({ inputs, outputs: [y], scratch }: Call, node: Node, isInFours: boolean): Layer {
  const [, , xZero, wZero, xScale, wScale, bias, yScale, yZero] = inputs;
  const inSteps = yScale ? " / y_scale(0)" : "";
  const scaled = `var values = vec4f(sums${bias?.dtype === "int32" ? " + bias_of(channel)" : ""}) * (x_scale(0) * w_scale_of(channel)${inSteps});
  ${bias?.dtype === "float32" ? `values += bias_of(channel)${inSteps};` : ""}
  ${clamped(node, inSteps)}
  let results = ${yScale ? `vec4(${four((lane) => quantized(y.dtype, `values[${lane}]`, yZero && "y_zero(0)"))})` : "values"};`;
  // Threads must not share a word, so bytes that do not come in whole ones are packed afterwards.
  const wide =
    yScale && !isInFours ? scratch(0, y.dtype === "int8" ? "int32" : "uint32", y.shape) : undefined;
  const parts = join(
    {
      code: `alias Sum = i32;
fn x_offset() -> Sum { return ${xZero ? "i32(x_zero(0))" : 0}; }
fn w_offsets(channel: u32) -> vec4<Sum> { return vec4i(${wZero ? "w_zero_of(channel)" : ""}); }`,
      reads: { x_zero: xZero, x_scale: xScale, y_scale: yScale, y_zero: yZero },
      reals: boundsOf(node),
    },
    wZero && byChannel("w_zero", wZero),
    wScale && byChannel("w_scale", wScale),
    bias && byChannel("bias", bias),
    finishing(wide ?? y, isInFours, xScale ? scaled : "let results = sums;"),
  );
  return { parts, last: wide ? [map(y, "return x(i);", { reads: { x: wide } })] : [] };
}

/** For an operator whose inputs are those of a convolution or of Linear, or of their quantised forms. */
export function layerOf(call: Call, node: Node, isInFours: boolean): Layer {
  if (isQuantized(node)) return quantizedLayer(call, node, isInFours);
  return floatLayer(node, call.outputs[0], call.inputs[2], call.inputs[3], isInFours);
}
