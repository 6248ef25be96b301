// Between float32 and integers of up to 16 bits, and the elementwise operators on bytes.
import type { DType } from "../../js/dtypes.js";
import type { Dispatch, Fragment, Tensor } from "../dispatch.js";
import { countOf, splitAt } from "../shapes.js";
import { bitsOf, valueType } from "../wgsl/accessors.js";
import { type Kernel, type KernelMaker, type Node, numberOf } from "./kernel.js";
import { map } from "./map.js";
import { eachMember, fold, overSets } from "./sets.js";

const isNarrowInteger = (dtype: DType) => /^u?int/.test(dtype) && bitsOf(dtype) <= 16;

/** Rounds `steps`, adds the zero point and saturates. NaN becomes the lowest value. */
export function quantized(dtype: DType, steps: string, zeroPoint: string | undefined): string {
  const values = 2 ** bitsOf(dtype);
  const low = dtype.startsWith("u") ? 0 : -values / 2;
  return `${valueType(dtype)}(float_saturate(round(${steps}) + f32(${zeroPoint ?? 0}), ${low}, ${low + values - 1}))`;
}

const dequantized = (value: string, scale: string, zeroPoint: string | undefined) =>
  `f32(i32(${value}) - i32(${zeroPoint ?? 0})) * ${scale}`;

/** `fn scale_at(i)`: which scale and zero point element i has. */
function granularity(x: Tensor, scale: Tensor, { attributes }: Node): Fragment {
  const isSingle = countOf(scale.shape) === 1;
  const { length, inner } = isSingle
    ? { length: 1, inner: 1 }
    : splitAt(x.shape, numberOf(attributes, "axis"));
  const block = numberOf(attributes, "block_size");
  const along = "i / u.inner % u.length";
  const index =
    block > 0
      ? `((i / u.inner / u.length * u.blocks + ${along} / u.block) * u.inner + i % u.inner) % u.scales`
      : along;
  return {
    code: `fn scale_at(i: u32) -> u32 { return ${scale.single ? 0 : index}; }`,
    numbers: {
      length,
      inner,
      block,
      blocks: Math.ceil(length / Math.max(block, 1)),
      scales: countOf(scale.shape),
    },
  };
}

function linearly(node: Node, element: (zeroPoint: string | undefined) => string): Kernel {
  return {
    dispatches({ inputs: [x, scale, zero], outputs: [y] }) {
      const body = `let at = scale_at(i);\nreturn ${element(zero && "zero(at)")};`;
      return [map(y, body, { reads: { x, scale, zero } }, granularity(x, scale, node))];
    },
  };
}

const quantize: KernelMaker = (node) => {
  const [x, scale] = node.inputs;
  const { dtype } = node.outputs[0];
  const dividesInFloat32 =
    x.dtype === "float32" && scale.dtype === "float32" && numberOf(node.attributes, "precision") <= 1;
  if (!dividesInFloat32 || !isNarrowInteger(dtype)) return undefined;
  return linearly(node, (zeroPoint) => quantized(dtype, "float_divide(x(i), scale(at))", zeroPoint));
};

const dequantize: KernelMaker = (node) => {
  const [x, scale] = node.inputs;
  if (!(isNarrowInteger(x.dtype) || x.dtype === "int32") || scale.dtype === "float8e8m0") return undefined;
  return linearly(node, (zeroPoint) => dequantized("x(i)", "scale(at)", zeroPoint));
};

function findScale(x: Tensor, scale: Tensor, zero: Tensor): Dispatch {
  const body = `var own = vec2f();
  ${eachMember("if (!float_has_nan(x(i))) { own = max(own, vec2f(-x(i), x(i))); }")}
  let extent = extent_of(own);
  let width = extent.x + extent.y;
  let step = select(float_divide(width, 255), 1, width == 0);
  if (speaks) {
    scale_set(0, step);
    zero_set_word(0, ${quantized("uint8", "float_divide(extent.x, step)", undefined)});
  }`;
  return overSets([countOf(x.shape)], [true], body, fold("extent_of", "vec2f", "max(a, b)"), {
    reads: { x },
    writes: { scale, zero },
  });
}

const quantizeDynamically: KernelMaker = () => ({
  dispatches: ({ inputs: [x], outputs: [y, scale, zero] }) => [
    findScale(x, scale, zero),
    map(y, `return ${quantized("uint8", "float_divide(x(i), scale(0))", "zero(0)")};`, {
      reads: { x, scale, zero },
    }),
  ],
});

const add: KernelMaker = ({ attributes }) => ({
  dispatches({ inputs: [a, b, a_scale, a_zero, b_scale, b_zero, y_scale, y_zero], outputs: [y] }) {
    const [low, high] = ["min", "max"].map((name) =>
      Math.max(-3e38, Math.min(numberOf(attributes, name), 3e38)),
    );
    const body = `let sum = ${dequantized("a(i)", "a_scale(0)", a_zero && "a_zero(0)")} + ${dequantized("b(i)", "b_scale(0)", b_zero && "b_zero(0)")};
  return ${quantized(y.dtype, "float_divide(min(max(sum, u.low), u.high), y_scale(0))", "y_zero(0)")};`;
    return [
      map(y, body, {
        reads: { a, b, a_scale, a_zero, b_scale, b_zero, y_scale, y_zero },
        reals: { low, high },
      }),
    ];
  },
});

const lookUp: KernelMaker = () => ({
  dispatches: ({ inputs: [x, table], outputs: [y] }) => [
    map(y, "return table(u32(x(i)) & 255);", { reads: { x, table } }),
  ],
});

export const QUANTIZATION_KERNELS = {
  QuantizeLinear: quantize,
  DequantizeLinear: dequantize,
  DynamicQuantizeLinear: quantizeDynamically,
  QuantizedAdd: add,
  Lookup: lookUp,
};
