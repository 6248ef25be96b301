import type { CustomShader } from "../../js/engine/accelerator.js";
import type { CoreNode } from "../../js/engine/core_gpu.js";
import type { Gpu } from "../gpu.js";
import { byteSize } from "../shapes.js";
import { ATTENTION_KERNELS } from "./attention.js";
import { BLOCK_QUANTIZED_KERNELS } from "./block_quantized.js";
import { CONVOLUTION_KERNELS } from "./convolution.js";
import { customKernel } from "./custom.js";
import { ELEMENTWISE_KERNELS, formulaKernel } from "./elementwise.js";
import { GENERATOR_KERNELS } from "./generators.js";
import { INDEXING_KERNELS } from "./indexing.js";
import { isSingleConstant, type Kernel, type KernelMaker, type Node } from "./kernel.js";
import { MATMUL_KERNELS } from "./matmul.js";
import { MOVEMENT_KERNELS } from "./movement.js";
import { NORMALIZATION_KERNELS } from "./normalization.js";
import { POOLING_KERNELS } from "./pooling.js";
import { QUANTIZATION_KERNELS } from "./quantization.js";
import { REDUCTION_KERNELS } from "./reduction.js";
import { RESIZE_KERNELS } from "./resize.js";
import { ROTARY_KERNELS } from "./rotary.js";

/** By the operator's type. Those with a formula need no entry. */
const MAKERS: Record<string, KernelMaker | undefined> = {
  ...ATTENTION_KERNELS,
  ...BLOCK_QUANTIZED_KERNELS,
  ...CONVOLUTION_KERNELS,
  ...ELEMENTWISE_KERNELS,
  ...GENERATOR_KERNELS,
  ...INDEXING_KERNELS,
  ...MATMUL_KERNELS,
  ...MOVEMENT_KERNELS,
  ...NORMALIZATION_KERNELS,
  ...POOLING_KERNELS,
  ...QUANTIZATION_KERNELS,
  ...REDUCTION_KERNELS,
  ...RESIZE_KERNELS,
  ...ROTARY_KERNELS,
};

export function findKernel(
  node: CoreNode,
  { maxBindings, partBytes }: Gpu,
  custom?: CustomShader,
): Kernel | undefined {
  const operands = [...node.inputs, ...node.outputs].filter((operand) => operand !== null);
  // Handles of strings mean nothing outside the core, and last for only one run.
  if (operands.some(({ dtype }) => dtype === "string")) return undefined;
  const kernel = custom
    ? customKernel(node, custom)
    : (MAKERS[node.type] ?? (node.terms.length > 0 ? formulaKernel : undefined))?.(node as Node);
  const bound = operands.filter((operand) => !operand.decidesShape && !isSingleConstant(operand));
  const bindings = bound.reduce((sum, { dtype, shape }) => {
    const smallest = shape.map((size) => (typeof size === "number" ? size : 1));
    return sum + Math.max(1, Math.ceil(byteSize(dtype, smallest) / partBytes));
  }, 0);
  // One is kept for the record of faults, or for scratch.
  return kernel?.splitsOperands || bindings < maxBindings ? kernel : undefined;
}
