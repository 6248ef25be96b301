import type { Extension } from "../extension.js";
import type { CustomOperator } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import type { Instance } from "../wasm/instance.js";
import { checkSynchronous } from "./arguments.js";
import { Builder } from "./builder.js";
import type { Ids, PackedAttribute, PackedTensor } from "./core_calls.js";
import { inferShapes, type ShapeCall } from "./custom_shapes.js";
import {
  type AttributeDefinition,
  type CheckedDefinition,
  checkDefinition,
  type OperatorDefinition,
} from "./definition.js";
import { Link } from "./link.js";
import { packTensor, unpackAttributes, unpackTensor } from "./packing.js";
import type { Replacement } from "./types.js";
import { addByType, Workbench } from "./workbench.js";

/**
 * Defines an operator, for the option `operators` of `load`, `Graph.open` and `eager`.
 *
 * @example
 * const cube = defineOperator({
 *   domain: "com.example",
 *   name: "Cube",
 *   inputs: { x: "float32" },
 *   outputs: { y: "float32" },
 *   shape: ([x]) => [x.shape],
 *   decompose: (op, builder) => builder.add("Pow", [op.input("x"), 3]),
 * });
 */
export function defineOperator<
  const Attributes extends Record<string, AttributeDefinition> = Record<never, never>,
>(definition: OperatorDefinition<Attributes>): CustomOperator {
  return new DefinedOperator(checkDefinition(definition));
}

interface KernelCall {
  inputs: (PackedTensor | null)[];
  outputs: (PackedTensor | null)[];
  attributes: PackedAttribute[];
}

interface BuildCall {
  graph: number;
  op: number;
  gradients?: Ids;
}

/** @internal */
export class DefinedOperator implements Extension {
  readonly [Symbol.toStringTag] = "CustomOperator";
  readonly type: string;
  readonly wgsl: string | undefined;
  readonly inputCount: number;
  readonly numericAttributes: Extension["numericAttributes"];
  readonly #definition: CheckedDefinition;

  constructor(definition: CheckedDefinition) {
    this.#definition = definition;
    this.type = definition.type;
    this.wgsl = definition.wgsl;
    this.inputCount = definition.inputs.length;
    this.numericAttributes = definition.attributes.filter(({ kind }) => kind === "int" || kind === "float");
  }

  install(instance: Instance): DefinedOperator[] {
    const workbench = Workbench.of(instance);
    addByType(new Map(), [...workbench.customOperators, this]);
    workbench.numberOf(this);
    return workbench.customOperators;
  }

  /** The fields of the call `define`. */
  describeFor(workbench: Workbench): object {
    const { kernel, decompose, gradient } = this.#definition;
    const build = (subject: string, run: (link: Link, call: BuildCall) => unknown) =>
      workbench.guard(subject, (call: BuildCall) => {
        const link = new Link(workbench, call.graph, [this]);
        return link.idsOf(checkSynchronous(run(link, call)) as never);
      });
    const callbacks = {
      shape: workbench.guard("Its shape function", (call: ShapeCall) => inferShapes(this.#definition, call)),
      kernel: kernel && workbench.guard("Its kernel", (call: KernelCall) => this.#runKernel(call)),
      decompose:
        decompose &&
        build("Its decomposition", (link, { op }) => decompose(link.operator(op), new Builder(link))),
      gradient:
        gradient &&
        build("Its gradient", (link, { op, gradients = [] }) => {
          const node = link.operator(op);
          return fitToInputs(
            gradient(node, link.variables(gradients), new Builder(link)),
            node.inputs.length,
          );
        }),
    };
    return { ...this.#definition, callbacks };
  }

  /** Gives the outputs that are strings. */
  #runKernel(call: KernelCall): (PackedTensor | null)[] {
    const inputs = call.inputs.map((input) => input && unpackTensor(input));
    const outputs = call.outputs.map((output) => output && blankOutput(output, call.inputs));
    const arrays = outputs.map((output) => output?.data);
    const given = (tensors: (Tensor | null)[]) => tensors.map((tensor) => tensor ?? undefined) as Tensor[];
    const attributes = unpackAttributes(call.attributes) as never;
    const result: unknown = checkSynchronous(
      this.#definition.kernel?.(given(inputs), given(outputs), attributes),
    );
    // The outputs would silently stay zeros.
    const returned = [result].flat().map((item) => Object(item).data ?? item);
    if (returned.some((data) => ArrayBuffer.isView(data) && !arrays.includes(data as never)))
      throw new Error("It returned a result, but it must write into the data of its outputs.");
    if (outputs.some((output, index) => output?.data !== arrays[index]))
      throw new Error("It replaced the data of an output, but it must write into it.");
    return outputs.map((output) => (output?.dtype === "string" ? packTensor(output, "Its output") : null));
  }
}

/** Null alone is for all inputs, and one for an input that the node leaves out is dropped. */
function fitToInputs(gradients: Replacement | null, count: number): Replacement {
  if (gradients === null) return Array(count).fill(null);
  if (!Array.isArray(gradients)) return gradients;
  return gradients.slice(count).every((gradient) => gradient == null) ? gradients.slice(0, count) : gradients;
}

/** Its memory still holds earlier values, which are cleared unless they are an input's. */
function blankOutput(output: PackedTensor, inputs: (PackedTensor | null)[]): Tensor {
  const { dtype, shape, bytes } = output;
  if (dtype === "string") return { dtype, shape, data: Array(bytes.length / 4).fill("") };
  const isInPlace = inputs.some(
    (input) => input && !input.texts && input.bytes.length > 0 && input.bytes.byteOffset === bytes.byteOffset,
  );
  if (!isInPlace) bytes.fill(0);
  return unpackTensor(output);
}
