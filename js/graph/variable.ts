import { describeType } from "../describe.js";
import type { DType } from "../dtypes.js";
import type { Tensor } from "../tensor.js";
import { checkFunction, checkName, checkReplacing } from "./arguments.js";
import type { VariableFacts } from "./core_calls.js";
import type { Link } from "./link.js";
import type { Operator } from "./operator.js";
import { unpackTensor } from "./packing.js";
import { inEdit } from "./transaction.js";
import type { ReplaceOptions, Size } from "./types.js";

/**
 * A value in a graph: an input, a constant or an operator's output. It shows the graph as it is now. Once its
 * producer has been removed by a rule or by pruning, all but `isRemoved` throws `INVALID_EDIT`.
 */
export class Variable {
  /** @internal */
  declare readonly link: Link;
  /** @internal */
  readonly id: number;
  #alias: string | undefined;

  /** @internal */
  constructor(link: Link, id: number, alias?: string) {
    Object.defineProperty(this, "link", { value: link });
    this.id = id;
    this.#alias = alias;
  }

  /** No other value of the graph has it. */
  get name(): string {
    const name = this.link.call("name", { variable: this.id });
    return this.#alias ?? name;
  }

  get dtype(): DType {
    return this.#facts.dtype;
  }

  /** Null where even the rank is unknown. For a sequence, that of its items. */
  get shape(): readonly Size[] | null {
    return this.#facts.shape;
  }

  get sequence(): boolean {
    return this.#facts.sequence ?? false;
  }

  get optional(): boolean {
    return this.#facts.optional ?? false;
  }

  /** The dtype of its keys, if it is a map or a sequence of maps. */
  get keys(): "string" | "int64" | null {
    return this.#facts.keys ?? null;
  }

  /** Null for an input, a constant and a loose value. */
  get producer(): Operator | null {
    const { producer } = this.#facts;
    return producer === null ? null : this.link.operator(producer);
  }

  /** The operators that read it, each once. */
  get users(): Operator[] {
    return [...new Set(this.link.call("users", { variable: this.id }))].map((id) => this.link.operator(id));
  }

  get isInput(): boolean {
    return this.#facts.isInput;
  }

  get isOutput(): boolean {
    return this.#facts.isOutput;
  }

  get isConstant(): boolean {
    return this.#facts.isConstant;
  }

  get isRemoved(): boolean {
    return this.link.call("isRemoved", { variable: this.id });
  }

  /** A copy of a constant's elements, or null for any other value. */
  read(): Tensor | null {
    const packed = this.link.call("value", { variable: this.id });
    return packed && unpackTensor(packed);
  }

  /** For an input or an output, this changes the graph's signature. It cannot be part of an `edit`. */
  rename(name: string): void {
    this.link.call("rename", { variable: this.id, from: this.name, name: checkName(name) });
    if (this.#alias) this.#alias = name;
  }

  /** Makes all that reads this value, the graph's outputs too, read the other. Outputs keep their names. */
  replaceAllUses(replacement: Variable, options: ReplaceOptions = {}): void {
    this.link.call("replaceAllUses", {
      variable: this.id,
      replacement: this.link.idOf(replacement, "The replacement"),
      ...checkReplacing("replaceAllUses", options),
    });
  }

  /**
   * Puts operators between this value and all that reads it.
   *
   * @returns What `build` has returned.
   * @example logits.insertAfter((value) => graph.add("Softmax", [value]))
   */
  insertAfter(build: (value: Variable) => Variable, options: ReplaceOptions = {}): Variable {
    checkFunction(build, "The argument of insertAfter");
    const { link } = this;
    return inEdit(link, () => {
      // The readers wait on this, so that those which `build` adds are not moved with them.
      const standIn = link.variable(link.call("addVariable", { name: "", type: this.id }));
      this.replaceAllUses(standIn);
      const result = build(this);
      standIn.replaceAllUses(result, options);
      return result;
    });
  }

  /** Such as `image: float32 [batch, 3]`. */
  toString(): string {
    return this.isRemoved ? "removed value" : `${this.name}: ${describeType(this.#facts)}`;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<${this}>`;
  }

  get #facts(): VariableFacts {
    return this.link.call("variable", { variable: this.id });
  }
}
