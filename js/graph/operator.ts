import { describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { checkName, checkReplacing, isCount } from "./arguments.js";
import type { OperatorFacts, PackedAttribute, TypeKey } from "./core_calls.js";
import type { Link } from "./link.js";
import { packAttributes, unpackAttributes } from "./packing.js";
import type { AttributesOf, AttributeValue, Descriptor, OperatorType, ReplaceOptions } from "./types.js";
import type { Variable } from "./variable.js";

type Side = "input" | "output";

/** @internal */
export function packAttributesFor(link: Link, type: TypeKey, attributes: unknown): PackedAttribute[] {
  return packAttributes(
    link.workbench.descriptor(type),
    attributes,
    (body, role) => link.admit(body, role).graph,
  );
}

/**
 * A node of a graph. It shows the graph as it is now. Once it has been removed, all but `isRemoved` throws
 * `INVALID_EDIT`. Where a method takes a `port`, that is the port's name or the value's position.
 */
export class Operator {
  readonly #link: Link;
  /** @internal */
  readonly id: number;

  /** @internal */
  constructor(link: Link, id: number) {
    this.#link = link;
    this.id = id;
  }

  /** Such as `"Conv"`, or `"com.microsoft.Attention"` where a domain has to tell it from others. */
  get type(): string {
    return this.#facts.type;
  }

  /** It may be empty, and need not be unique. */
  get name(): string {
    return this.#facts.name;
  }

  /** The names of its ports, and the attributes that it can have. */
  get descriptor(): Descriptor {
    return structuredClone(this.#descriptor);
  }

  /** In the order of its ports. One that is left out is null, or lies past the end. */
  get inputs(): (Variable | null)[] {
    return this.#link.variables(this.#facts.inputs);
  }

  get outputs(): (Variable | null)[] {
    return this.#link.variables(this.#facts.outputs);
  }

  /** With defaults filled in. The body of an If or a Loop is a copy: to change it, `replace` the operator. */
  get attributes(): Readonly<Record<string, AttributeValue>> {
    const link = this.#link;
    const copyBody = (name: string) => link.derive(link.call("body", { op: this.id, name }));
    return unpackAttributes(link.call("attributes", { op: this.id }), copyBody);
  }

  get isRemoved(): boolean {
    return this.#link.call("isRemoved", { op: this.id });
  }

  /** Throws for one that is left out. */
  input(port: string | number = 0): Variable {
    return this.inputs[this.#position("input", port)] as Variable;
  }

  output(port: string | number = 0): Variable {
    return this.outputs[this.#position("output", port)] as Variable;
  }

  /**
   * A new operator takes over this one's name, its inputs and its very outputs.
   *
   * @returns The new operator.
   * @example op.replace("LeakyRelu", { alpha: 0.1 })
   */
  replace<Type extends OperatorType>(
    type: Type,
    attributes?: AttributesOf<Type>,
    options: ReplaceOptions = {},
  ): Operator {
    const link = this.#link;
    const key = link.keyOf(type);
    const fields = { op: this.id, type: key, attributes: packAttributesFor(link, key, attributes ?? {}) };
    return link.operator(link.call("replace", { ...fields, ...checkReplacing("replace", options) }));
  }

  /** Another operator on the same inputs, with outputs of its own. */
  copy(): Operator {
    return this.#link.operator(this.#link.call("copy", { op: this.id }));
  }

  /** Removes it. Its outputs become loose, so by the end of the edit nothing may read them. */
  detach(): void {
    this.#link.call("detach", { op: this.id });
  }

  /** Connects a port that is free, or lengthens a variadic one. */
  appendInput(port: string, value: Variable): void {
    this.#link.call("appendInput", { ...this.#with(value), port: checkName(port) });
  }

  /** Later inputs of a variadic port move up. */
  removeInput(port: string | number): void {
    this.#link.call("removeInput", { op: this.id, position: this.#position("input", port) });
  }

  replaceInput(port: string | number, value: Variable, options: ReplaceOptions = {}): void {
    const position = this.#position("input", port);
    this.#link.call("replaceInput", {
      ...this.#with(value),
      position,
      ...checkReplacing("replaceInput", options),
    });
  }

  /** `value` must be loose: one from `Graph.addVariable`, or an output that has been taken off its operator. */
  appendOutput(port: string, value: Variable): void {
    this.#link.call("appendOutput", { ...this.#with(value), port: checkName(port) });
  }

  /** The value becomes loose. */
  removeOutput(port: string | number): void {
    this.#link.call("removeOutput", { op: this.id, position: this.#position("output", port) });
  }

  /** `value` must be loose, and the old output becomes so. Each keeps its readers. */
  replaceOutput(port: string | number, value: Variable, options: ReplaceOptions = {}): void {
    const position = this.#position("output", port);
    this.#link.call("replaceOutput", {
      ...this.#with(value),
      position,
      ...checkReplacing("replaceOutput", options),
    });
  }

  /** Such as `Conv node "stem"`. */
  toString(): string {
    return this.isRemoved ? "removed node" : `${this.type} node${this.name && ` "${this.name}"`}`;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<${this}>`;
  }

  get #facts(): OperatorFacts {
    return this.#link.call("operator", { op: this.id });
  }

  get #descriptor(): Descriptor {
    const { custom, type } = this.#facts;
    return this.#link.workbench.descriptor(custom ?? type);
  }

  #with(value: Variable): { op: number; variable: number } {
    return { op: this.id, variable: this.#link.idOf(value, "The value") };
  }

  /** Of one that is connected. */
  #position(side: Side, port: string | number): number {
    const names = this.#descriptor[`${side}s`].map(({ name }) => name);
    const position = typeof port === "string" ? names.indexOf(port) : port;
    const connected = this.#facts[`${side}s`];
    if (isCount(position) && typeof connected[position] === "number") return position;
    const present = names.filter((_, index) => typeof connected[index] === "number").join(", ") || "none";
    throw new FirecrestError(
      "INVALID_EDIT",
      `The ${this} has no ${side} ${describeValue(port)}; it has ${present}.`,
    );
  }
}
