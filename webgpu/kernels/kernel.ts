// What a kernel is given, and what it gives back.
import type { DType } from "../../js/dtypes.js";
import type { CoreAttributes, CoreNode, CoreOperand } from "../../js/engine/core_gpu.js";
import type { Dispatch, Tensor } from "../dispatch.js";
import type { Shape } from "../shapes.js";

/** An operator's operands at one set of shapes. One that is left out is undefined. */
export interface Call {
  inputs: Tensor[];
  outputs: Tensor[];
  /** The bytes of the inputs that decide shapes, by position. */
  deciders: Uint8Array[];
  geometry: CoreAttributes;
  maxBindings: number;
  /** Memory that lasts for this step. Those with the same index are the same. */
  scratch(index: number, dtype: DType, shape: Shape): Tensor;
  /** A tensor of these words. A step has only one. */
  table(words: Uint32Array): Tensor;
}

/** How a constant is laid out on the GPU. Its tensor keeps the model's shape. */
export interface Arrangement {
  /** Equal for arrangements that give the same bytes. */
  key: string;
  arrange(bytes: Uint8Array): { dtype: DType; data: ArrayBufferView };
}

export interface Kernel {
  /** Called again whenever a shape has changed. */
  dispatches(call: Call): Dispatch[];
  /** By input. Other constants go to the GPU as they are. */
  arrangements?: Record<number, Arrangement | undefined>;
  /** Whether it is worth an upload of its operands. */
  isHeavy?: boolean;
  /** Whether it keeps within the device's bindings however many operands there are. */
  splitsOperands?: boolean;
}

/** Gives nothing for dtypes, attributes or operands that it has no shader for. */
export type KernelMaker = (node: Node) => Kernel | undefined;

/** A `CoreNode`, for kernels that know which operands and attributes their operator has. */
export interface Node extends Omit<CoreNode, "inputs" | "outputs"> {
  inputs: CoreOperand[];
  outputs: CoreOperand[];
}

export const numberOf = (values: CoreAttributes, name: string) => values[name] as number;
export const listOf = (values: CoreAttributes, name: string) => values[name] as number[];

export const inputNamed = ({ inputs }: Call, node: Node, name: string): Tensor | undefined =>
  inputs[node.inputs.findIndex((input) => input?.name === name)];

export const hasFixedShape = ({ shape }: CoreOperand) => shape.every((size) => typeof size === "number");

export const isConstant = (operand: CoreOperand | undefined) => operand?.constantKey !== undefined;

export const isSingleConstant = ({ bytes, shape }: CoreOperand) =>
  bytes !== undefined && shape.every((size) => size === 1);

export const isAllFloat32 = ({ inputs, outputs }: Node) =>
  [...inputs, ...outputs].every((operand) => !operand || operand.dtype === "float32");
