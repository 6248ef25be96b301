// Operators called straight on tensors.
import { describeShape } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { check, isListOf, oneOf, refuse } from "../option_rules.js";
import type { Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import { tensorFault } from "../tensor_checks.js";
import { fromCoreContainer } from "../wasm/core_tensor.js";
import { Builder, OUTPUTS_RULE } from "./builder.js";
import type { Evaluated } from "./core_calls.js";
import { linkMaker } from "./creation.js";
import type { Link } from "./link.js";
import type { Operators } from "./operator_table.js";
import { unpackTensor } from "./packing.js";
import type { Attributes, CreateOptions, Descriptor, Literal } from "./types.js";

/** The options of an eager call. */
export interface EagerOptions {
  /** The tensor that takes the result, or one for each result. It may be among the inputs. */
  into?: Tensor | readonly Tensor[] | undefined;
  /** `"add"` adds the result to what `into` holds. The default is `"write"`. */
  mode?: "write" | "add" | undefined;
}

/** With these options the result is always an array. */
export interface EagerOptionsWithOutputs extends EagerOptions {
  /** The ports to compute, or how many. */
  outputs: number | readonly string[];
}

/** An operator as a function. */
export interface EagerCall<Inputs, Given, Result> {
  (
    inputs: Inputs,
    attributes: Given | undefined,
    options: EagerOptionsWithOutputs,
  ): (Result extends unknown[] ? Result[number] : Result)[];
  (inputs: Inputs, attributes?: Given, options?: EagerOptions): Result;
}

type Table = Operators<Literal>;

/** A function for each operator, by its type. */
export type Eager = {
  readonly [Type in keyof Table]: EagerCall<
    Readonly<Table[Type]["inputs"]>,
    Table[Type]["attributes"],
    Table[Type]["result"]
  >;
};

/** The functions of custom operators. */
export type CustomEager = Readonly<
  Record<string, EagerCall<readonly (Literal | null | undefined)[], Attributes, Tensor | Tensor[]>>
>;

/**
 * Gives every operator as a synchronous function on tensors. They run on the reference kernels.
 *
 * @example
 * const ops = await eager();
 * const probabilities = ops.Softmax([logits], { axis: -1 });
 * ops.Mul([gradient, -0.1], {}, { into: weights, mode: "add" });
 */
export async function eager(options?: CreateOptions & { operators?: undefined }): Promise<Eager>;
export async function eager(options: CreateOptions): Promise<Eager & CustomEager>;
export async function eager(options: CreateOptions = {}): Promise<Eager> {
  const makeLink = await linkMaker("eager", options);
  const types = inScratch(makeLink, (link) => [
    ...link.workbench.call("types", {}),
    ...link.customOperators.keys(),
  ]);
  const functions = types.map((type) => [
    type,
    (inputs: unknown, attributes: unknown, given: unknown = {}) =>
      call(makeLink, type, inputs, attributes, given),
  ]);
  return Object.freeze(Object.fromEntries(functions));
}

/** The ports and attributes of every built-in operator. */
export async function describeOperators(
  options: Omit<CreateOptions, "operators"> = {},
): Promise<Descriptor[]> {
  return inScratch(await linkMaker("describeOperators", options), ({ workbench }) =>
    workbench.call("types", {}).map((type) => structuredClone(workbench.descriptor(type))),
  );
}

function inScratch<Result>(makeLink: () => Link, use: (link: Link) => Result): Result {
  const link = makeLink();
  try {
    return use(link);
  } catch (error) {
    // There is no graph that the caller has edited, and no model.
    const failure = error as FirecrestError;
    if (failure.code !== "INVALID_EDIT" && failure.code !== "INVALID_INPUT") throw error;
    const message = failure.message.replace("The inputs do not fit the model at ", "");
    throw new FirecrestError("INVALID_ARGUMENT", message, "cause" in failure ? failure : undefined);
  } finally {
    link.call("drop", {});
  }
}

function call(
  makeLink: () => Link,
  type: string,
  inputs: unknown,
  attributes: unknown,
  options: unknown,
): unknown {
  const { into, mode, outputs } = check<Partial<EagerOptionsWithOutputs>>(type, options, {
    into: [
      "a tensor, or an array of tensors",
      (value) => isListOf([value].flat(), (item) => !tensorFault(item)),
    ],
    mode: oneOf("write", "add"),
    outputs: OUTPUTS_RULE,
  });
  if (mode === "add" && !into) refuse('The mode "add" needs the option into.');
  const { results, isList } = inScratch(makeLink, (link) => {
    const op = new Builder(link).addOperator(type, inputs as never, attributes as never, { outputs });
    const values = op.outputs.filter((value) => value !== null);
    for (const [index, { id }] of values.entries())
      link.call("addGraphOutput", { variable: id, name: `${index}` });
    return {
      results: link.call("evaluate", {}).map((result, index) => unpackValue(result, values[index]?.sequence)),
      isList: outputs !== undefined || link.workbench.descriptor(link.keyOf(type)).givesList,
    };
  });
  if (!into) return isList ? results : results[0];

  const targets = [into].flat();
  checkTargets(type, targets, results);
  const add = (target: Tensor, result: Value) => call(makeLink, "Add", [target, result], {}, {}) as Tensor;
  // All are computed before any is written, so that a failure leaves the targets as they were.
  const contents = targets.map((target, index) =>
    mode === "add" ? add(target, results[index] ?? null) : results[index],
  );
  for (const [index, target] of targets.entries()) copyInto(target, contents[index] as Tensor);
  return isList ? targets : targets[0];
}

function unpackValue(value: Evaluated, isSequence?: boolean): Value {
  return (
    value && ("items" in value ? fromCoreContainer(value, isSequence, unpackTensor) : unpackTensor(value))
  );
}

function checkTargets(type: string, targets: Tensor[], results: Value[]): void {
  if (targets.length !== results.length)
    refuse(`The option into has ${targets.length} tensors, but ${type} gives ${results.length}.`);
  const describe = (value: unknown) =>
    tensorFault(value) ? "no tensor" : `${(value as Tensor).dtype} ${describeShape((value as Tensor).shape)}`;
  for (const [index, target] of targets.entries()) {
    if (describe(target) !== describe(results[index]))
      refuse(`The option into is ${describe(target)}, but ${type} gives ${describe(results[index])}.`);
  }
}

function copyInto({ data: into }: Tensor, { data }: Tensor): void {
  if (Array.isArray(into)) Object.assign(into, data);
  // Byte by byte, since a Float16Array would convert the bit patterns.
  else new Uint8Array(into.buffer, into.byteOffset).set(new Uint8Array((data as Uint8Array).buffer));
}
