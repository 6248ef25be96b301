// What `defineOperator` is given, and its checks.
import { describeValue } from "../describe.js";
import { type DType, isDType } from "../dtypes.js";
import { BOOLEAN, check, FUNCTION, isListOf, isRecordOf, oneOf, type Rule, refuse } from "../option_rules.js";
import type { Tensor } from "../tensor.js";
import { isCount, isName, STRING } from "./arguments.js";
import type { Builder } from "./builder.js";
import type { Operator } from "./operator.js";
import { packAttribute } from "./packing.js";
import type { Replacement, Size } from "./types.js";
import type { Variable } from "./variable.js";

/** An output of a custom operator. It has either `dtype` or `like`. */
export interface OutputDefinition {
  dtype?: DType | undefined;
  /** The required input whose dtype it has. */
  like?: string | undefined;
  optional?: boolean | undefined;
}

/** An input of a custom operator. It has either `dtype` or `like`. */
export interface InputDefinition {
  /** The dtype, or those that are allowed. */
  dtype?: DType | readonly DType[] | undefined;
  /** The earlier, required input whose dtype it has. */
  like?: string | undefined;
  optional?: boolean | undefined;
  /** One or more values. Only for the last input. */
  variadic?: boolean | undefined;
  rank?: number | undefined;
  /** The shape function needs its `values`. */
  decidesShape?: boolean | undefined;
  /** The kernel still works if its first output has the memory of this input. */
  inPlace?: boolean | undefined;
}

interface ValueByKind {
  int: number;
  float: number;
  string: string;
  ints: readonly number[];
  floats: readonly number[];
  strings: readonly string[];
  tensor: Tensor;
}

/** An attribute of a custom operator. It is required unless it has a `default` or is `optional`. */
export type AttributeDefinition = {
  [Kind in keyof ValueByKind]: { kind: Kind; default?: ValueByKind[Kind]; optional?: boolean };
}[keyof ValueByKind];

/** The values of a custom operator's attributes. */
export type AttributeValues<Attributes extends Record<string, AttributeDefinition>> = {
  readonly [Name in keyof Attributes]:
    | ValueByKind[Attributes[Name]["kind"]]
    | (Attributes[Name] extends { optional: true } ? undefined : never);
};

/** What a shape function knows of an input. */
export interface ShapeInput {
  readonly dtype: DType;
  /** Before a run these are numbers. At load, a size that varies is a string. */
  readonly shape: readonly Size[];
  /** For an input that `decidesShape`. At load they are missing unless it is a constant. */
  readonly values?: readonly number[];
}

/** A custom operator. It needs a `kernel` or a `decompose`. Its functions must be synchronous and pure. */
export interface OperatorDefinition<
  Attributes extends Record<string, AttributeDefinition> = Record<string, AttributeDefinition>,
> {
  /** As in the model's file. */
  name: string;
  /** By default ONNX's own. */
  domain?: string | undefined;
  /** The version of the domain that a saved file declares. By default 1. */
  version?: number | undefined;
  /** By name, in order. */
  inputs: Readonly<Record<string, DType | readonly DType[] | InputDefinition>>;
  outputs: Readonly<Record<string, DType | OutputDefinition>>;
  attributes?: Attributes | undefined;

  /**
   * Gives a shape for each output, and throws for inputs that do not fit. At load it is also tried with
   * made-up sizes, and a result that those do not bear out counts as unknown. An input that is left out is undefined.
   */
  shape(inputs: ShapeInput[], attributes: AttributeValues<Attributes>): readonly (readonly (Size | null)[])[];

  /**
   * Fills the outputs' `data`, which starts as zeros unless it works in place. The arrays are the runtime's own
   * memory: it must not keep them, or write to the inputs.
   */
  kernel?(inputs: Tensor[], outputs: Tensor[], attributes: AttributeValues<Attributes>): void;

  /** The same operator in others. It serves where there is no kernel or no gradient, and in a saved ONNX file. */
  decompose?(op: Operator, builder: Builder): Replacement;

  /** From the gradients of its outputs, those of its inputs. On either side, null stands for zeros. */
  gradient?(op: Operator, gradients: (Variable | null)[], builder: Builder): Replacement | null;

  /** For WebGPU: the body of a function that returns element `i` of the only output. */
  wgsl?: string | undefined;
}

/** @internal */
export interface CheckedPort extends Omit<InputDefinition, "dtype"> {
  name: string;
  dtypes: DType[];
}

/** @internal */
export interface CheckedDefinition extends Omit<OperatorDefinition, "inputs" | "outputs" | "attributes"> {
  type: string;
  domain: string;
  version: number;
  inputs: CheckedPort[];
  outputs: CheckedPort[];
  attributes: { name: string; kind: string; required: boolean; value?: unknown }[];
}

/** That of the core. */
const MAX_RANK = 16;
const KINDS = ["int", "float", "string", "ints", "floats", "strings", "tensor"];
const IDENTIFIER = /^[A-Za-z]\w*$/;

const NAME: Rule = ["a string that is not empty", isName];
const TABLE: Rule = ["an object", (value) => isRecordOf(value, () => true)];
const OUTPUT_RULES = { dtype: ["a dtype", isDType] as Rule, like: NAME, optional: BOOLEAN };
const INPUT_RULES: Record<keyof InputDefinition, Rule> = {
  ...OUTPUT_RULES,
  dtype: ["a dtype or an array of dtypes", (value) => isListOf([value].flat(), isDType)],
  variadic: BOOLEAN,
  rank: [`a whole number up to ${MAX_RANK}`, (value) => isCount(value) && value <= MAX_RANK],
  decidesShape: BOOLEAN,
  inPlace: BOOLEAN,
};

/** @internal */
export function checkDefinition(given: unknown): CheckedDefinition {
  const definition = check<OperatorDefinition>("defineOperator", given, {
    name: NAME,
    domain: STRING,
    version: ["a whole number from 1", (value) => isCount(value) && value >= 1 && value < 2 ** 31],
    inputs: TABLE,
    outputs: TABLE,
    attributes: TABLE,
    shape: FUNCTION,
    kernel: FUNCTION,
    decompose: FUNCTION,
    gradient: FUNCTION,
    wgsl: STRING,
  });
  const missing = (["name", "inputs", "outputs", "shape"] as const).find((field) => !definition[field]);
  if (missing) refuse(`defineOperator needs ${missing}.`);
  const { name, version = 1 } = definition;
  const domain = definition.domain === "ai.onnx" ? "" : (definition.domain ?? "");
  const type = domain ? `${domain}.${name}` : name;
  if (domain === "ai.firecrest") refuse("The domain ai.firecrest is the optimiser's own.");
  if (!definition.kernel && !definition.decompose) refuse(`${type} needs a kernel or a decompose.`);

  const inputs = checkPorts(type, "input", definition.inputs);
  const outputs = checkPorts(type, "output", definition.outputs, inputs);
  if (outputs.length === 0) refuse(`${type} has no outputs.`);
  const attributes = Object.entries(definition.attributes ?? {}).map((entry) =>
    checkAttribute(type, ...entry),
  );
  const checked = { ...definition, type, domain, version, inputs, outputs, attributes };
  if (checked.wgsl !== undefined) checkSuitsShader(checked);
  return checked;
}

function checkPorts(type: string, side: string, given: object, inputs?: CheckedPort[]): CheckedPort[] {
  const ports: CheckedPort[] = [];
  for (const [name, value] of Object.entries(given)) {
    const subject = `the ${side} "${name}" of ${type}`;
    // An object lists such keys first, whatever their place.
    if (/^\d+$/.test(name)) refuse(`A number cannot be the name of ${subject}.`);
    const fields = typeof value === "string" || Array.isArray(value) ? { dtype: value } : value;
    const rules = (inputs ? OUTPUT_RULES : INPUT_RULES) as typeof INPUT_RULES;
    const { dtype = [], ...port } = check<InputDefinition>(subject, fields, rules);
    const dtypes = [dtype].flat();
    if ((dtypes.length === 0) === (port.like === undefined))
      refuse(`Give either dtype or like for ${subject}.`);
    const model = (inputs ?? ports).find((input) => input.name === port.like);
    if (port.like !== undefined && (!model || model.optional))
      refuse(`${describeValue(port.like)}, which ${subject} is like, is no earlier, required input.`);
    if (ports.at(-1)?.variadic || (port.variadic && port.optional))
      refuse(`A variadic input of ${type} must be the last, and cannot be optional.`);
    if (port.decidesShape && (model?.dtypes ?? dtypes).includes("string"))
      refuse(`Strings cannot decide a shape, as they would in ${subject}.`);
    ports.push({ ...port, name, dtypes: model?.dtypes ?? dtypes });
  }
  return ports;
}

function checkAttribute(type: string, name: string, given: unknown): CheckedDefinition["attributes"][number] {
  const subject = `the attribute "${name}" of ${type}`;
  const rules = { kind: oneOf(...KINDS), default: ["", () => true] as Rule, optional: BOOLEAN };
  const { kind, default: fallback, optional } = check<AttributeDefinition>(subject, given, rules);
  if (!kind) refuse(`Give a kind for ${subject}.`);
  if (fallback === undefined) return { name, kind, required: !optional };
  return { ...packAttribute(type, name, kind, structuredClone(fallback)), required: false };
}

function checkSuitsShader({ type, inputs, outputs, attributes }: CheckedDefinition): void {
  if (outputs.length > 1 || inputs.some(({ variadic }) => variadic))
    refuse(`${type} has wgsl, so it can have only one output, and no variadic input.`);
  const unfit = [...inputs, ...attributes].find(({ name }) => !IDENTIFIER.test(name));
  if (unfit) refuse(`${type} has wgsl, in which ${describeValue(unfit.name)} cannot be a name.`);
}
