import { describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { check, isListOf, refuse } from "../option_rules.js";
import type { Float16Tensor, Tensor } from "../tensor.js";
import { checkName, isCount, isName, STRING } from "./arguments.js";
import type { Link } from "./link.js";
import { packOperands } from "./operands.js";
import { type Operator, packAttributesFor } from "./operator.js";
import { packTensor } from "./packing.js";
import type {
  Attributes,
  AttributesOf,
  Descriptor,
  Inputs,
  InputsOf,
  OperatorOptions,
  OperatorType,
} from "./types.js";
import type { Variable } from "./variable.js";

/** Far more than any model has, and few enough to be made at once. */
const MAX_OUTPUTS = 1 << 16;

/** @internal */
export const OUTPUTS_RULE = [
  `an array of names, or a number from 1 to ${MAX_OUTPUTS}`,
  (value: unknown) => isListOf(value, isName) || (isCount(value) && value >= 1 && value <= MAX_OUTPUTS),
] as const;

/** Adds operators and constants to a graph. Rules, decompositions and gradients write their results with it. */
export class Builder {
  /** @internal */
  declare readonly link: Link;

  /** @internal */
  constructor(link: Link) {
    Object.defineProperty(this, "link", { value: link });
  }

  /**
   * Adds an operator, and gives its first output.
   *
   * @example const y = graph.add("Conv", [x, weights], { strides: [2, 2] })
   */
  add<Type extends OperatorType, const Given extends Inputs>(
    type: Type,
    inputs: InputsOf<Type, Given>,
    attributes?: AttributesOf<Type>,
  ): Variable {
    return this.addOperator<Type, Given>(type, inputs, attributes).output();
  }

  /** Like `add`, for an operator with a name or with several outputs. */
  addOperator<Type extends OperatorType, const Given extends Inputs>(
    type: Type,
    inputs: InputsOf<Type, Given>,
    attributes?: AttributesOf<Type>,
    options: OperatorOptions = {},
  ): Operator {
    const { link } = this;
    const { name, outputs } = check<OperatorOptions>("addOperator", options, {
      name: STRING,
      outputs: OUTPUTS_RULE,
    });
    const key = link.keyOf(type);
    const descriptor = link.workbench.descriptor(key);
    if (!Array.isArray(inputs))
      refuse(`The inputs of ${descriptor.type} are ${describeValue(inputs)}, not an array.`);
    const packed = packAttributesFor(link, key, attributes ?? {});
    const operands = packOperands(link, Array.from(inputs), descriptor);
    const count = outputs ?? defaultOutputCount(descriptor, inputs, (attributes ?? {}) as Attributes);
    const wanted = wantedOutputs(descriptor, count);
    return link.operator(link.call("add", { type: key, inputs: operands, attributes: packed, wanted, name }));
  }

  /** The elements are copied. */
  constant(value: Tensor | Float16Tensor, name?: string): Variable {
    const fields = {
      tensor: packTensor(value, "The constant"),
      name: name === undefined ? "" : checkName(name),
    };
    return this.link.variable(this.link.call("constant", fields));
  }
}

function defaultOutputCount(descriptor: Descriptor, inputs: Inputs, attributes: Attributes): number {
  const sizes = Object(inputs[1]);
  const parts =
    descriptor.type === "Split" && Number(attributes.num_outputs ?? sizes.length ?? sizes.shape?.[0]);
  if (isCount(parts) && parts <= MAX_OUTPUTS) return parts;
  return Math.max(1, descriptor.outputs.findLastIndex(({ arity }) => arity !== "optional") + 1);
}

function wantedOutputs({ type, outputs }: Descriptor, wanted: number | readonly string[]): boolean[] {
  if (typeof wanted === "number") return Array(wanted).fill(true);
  const names = outputs.map(({ name }) => name);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined || wanted.length === 0) {
    const fault = unknown === undefined ? "needs an output" : `has no output "${unknown}"`;
    throw new FirecrestError("INVALID_EDIT", `${type} ${fault}; it has ${names.join(", ")}.`);
  }
  return names.map((name) => wanted.includes(name));
}
