// The public types of firecrest/graph that are not classes.
import type { DType } from "../dtypes.js";
import type { CustomOperator, LoadOptions } from "../public_types.js";
import type { Float16Tensor, Tensor } from "../tensor.js";
import type { Builder } from "./builder.js";
import type { Graph } from "./graph.js";
import type { Operator } from "./operator.js";
import type { Operators } from "./operator_table.js";
import type { Variable } from "./variable.js";

/** The size of an axis. One that varies between runs is a text: its name, an expression, or `"?"`. */
export type Size = number | string;

/** What is known about a value before it is computed. */
export interface ValueType {
  readonly dtype: DType;
  /** Null where even the rank is unknown. For a sequence, that of its items. */
  readonly shape: readonly Size[] | null;
  readonly sequence?: boolean | undefined;
  readonly optional?: boolean | undefined;
}

/**
 * A value given in place. A number is a scalar and an array of numbers a list, each of the dtype that its port
 * calls for. An array of tensors is a sequence.
 */
export type Literal =
  | Tensor
  | Float16Tensor
  | number
  | bigint
  | readonly (number | bigint)[]
  | readonly (Tensor | Float16Tensor)[];

/** An input of a new operator. A literal becomes a constant. */
export type Operand = Variable | Literal;

/** The kinds of attribute, by their names in ONNX. `"sizes"` is only in optimised graphs. */
export type AttributeKind =
  "int" | "float" | "string" | "ints" | "floats" | "strings" | "tensor" | "sizes" | "graph";

/** An integer is read as a number where that is exact, and else as a bigint. */
export type AttributeValue =
  number | bigint | boolean | string | readonly (number | bigint | string)[] | Tensor | Graph;

export type Attributes = Readonly<Record<string, AttributeValue | undefined>>;

/** The type of a built-in operator, or a custom operator or its type. */
export type OperatorType = keyof Operators<unknown> | (string & {}) | CustomOperator;

/** The inputs of an operator, in the order of its ports. One that is left out is null. */
export type Inputs = readonly (Operand | null | undefined)[];

/** Inputs that are written out must suit a built-in operator. Any other array is checked when it is used. */
export type InputsOf<Type, Given extends Inputs> = Given &
  (number extends Given["length"]
    ? unknown
    : Type extends keyof Operators<Operand>
      ? Readonly<Operators<Operand>[Type]["inputs"]>
      : unknown);

export type AttributesOf<Type> = Type extends keyof Operators<unknown>
  ? Operators<unknown>[Type]["attributes"]
  : Attributes;

/** The options of `addOperator`. */
export interface OperatorOptions {
  /** The node's name, which messages and profiles show. */
  name?: string | undefined;
  /** The ports that get an output, or how many do. By default, those that are required. */
  outputs?: number | readonly string[] | undefined;
}

/** The options of the edits that put one value in place of another. */
export interface ReplaceOptions {
  /** Allows another dtype or shape, provided that everything downstream accepts it. */
  anyType?: boolean | undefined;
}

/** What stands for an operator's outputs, in order. Null is for an output that it does not have. */
export type Replacement = Variable | readonly (Variable | null | undefined)[];

/** Looks at one operator, and returns what replaces its outputs, or nothing. It may add through `builder`. */
export type RuleFunction = (op: Operator, builder: Builder) => Replacement | null | undefined;

/**
 * With `fuses`, the rule is not applied where an operator that it looks through is read elsewhere too, since
 * the work would then be done twice.
 */
export type Rule = RuleFunction | { apply: RuleFunction; fuses?: boolean | undefined };

/** The options of `Graph.create` and `eager`. */
export type CreateOptions = Pick<LoadOptions, "operators" | "runtimeFolder" | "signal">;

/** The options of `Graph.open`, which mean what they do for `load`. */
export type OpenOptions = CreateOptions &
  Pick<LoadOptions, "allowNewerOpset" | "cache" | "externalData" | "fetch" | "onProgress">;

export type Format = "onnx" | "crest";

/** The options of `Graph.save`. */
export interface SaveOptions {
  /** Stores large float32 weights as float16. They load as float32. */
  float16?: boolean | undefined;
}

/** The options of `Graph.saveFiles`. */
export interface SaveFilesOptions extends SaveOptions {
  /** No file will be larger. */
  maxFileBytes?: number | undefined;
}

/** Rules with one purpose, which `Graph.optimize` runs. */
export interface Pass {
  name: string;
  description: string;
  rules: string[];
}

/** The order of a graph's steps on the CPU, and which of its values share memory. */
export interface MemoryPlan {
  steps: { operator: string; name: string }[];
  /** Each holds its slot from the step at position `first` to that at `last`. Weights are not among them. */
  values: { name: string; slot: number; bytes: number; first: number; last: number }[];
  /** All slots, each as large as its largest value. The kernels' scratch memory comes on top. */
  workingBytes: number;
  /** What the values would need if no two shared memory. */
  unplannedBytes: number;
}

/** An input or output of an operator. `"mixed"` is any number of values, each of its own dtype. */
export interface Port {
  name: string;
  arity: "required" | "optional" | "variadic" | "mixed";
  dtypes: DType[];
  /** The position of the input whose dtype it has, if any. */
  like: number | null;
}

/** What an operator takes and gives. */
export interface Descriptor {
  type: string;
  domain: string;
  description: string;
  inputs: Port[];
  outputs: Port[];
  /** `choices` is empty where any string will do. One that `takesDType` may be given as a dtype's name. */
  attributes: {
    name: string;
    kind: AttributeKind;
    required: boolean;
    choices: string[];
    takesDType: boolean;
  }[];
  /** Whether an eager call gives an array, unless it names its outputs. */
  givesList: boolean;
  /** Whether sequences, optionals or maps may be among its inputs or outputs. */
  takesContainers: boolean;
}
