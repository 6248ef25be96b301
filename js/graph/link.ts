import { classOf, describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { refuse } from "../option_rules.js";
import type { GraphCalls, Ids, TypeKey } from "./core_calls.js";
import type { DefinedOperator } from "./custom_operator.js";
import { Graph } from "./graph.js";
import { Operator } from "./operator.js";
import type { OperatorType, Replacement } from "./types.js";
import { Variable } from "./variable.js";
import { addByType, type Workbench } from "./workbench.js";

/** The core reports an operator that does not fit as a fault of the model, which here is one of the edit. */
const FAULTS_OF_MODEL = ["INVALID_MODEL", "UNSUPPORTED_MODEL"];
/** These fail for what the file held, such as a damaged weight. */
const READING_CALLS = ["value", "attributes", "optimize", "plan", "save"];

/** The link to one graph in the core. It makes one handle for each operator and variable, so `===` works. */
export class Link {
  /** Those that can be named by their type. Of two with one type, the later counts. */
  readonly customOperators = new Map<string, DefinedOperator>();
  isDisposed = false;

  readonly #variables = new Map<number, Variable>();
  readonly #aliases = new Map<string, Variable>();
  readonly #operators = new Map<number, Operator>();

  constructor(
    readonly workbench: Workbench,
    readonly graph: number,
    customOperators: Iterable<DefinedOperator>,
  ) {
    addByType(this.customOperators, customOperators);
  }

  call<Name extends keyof GraphCalls>(name: Name, fields: GraphCalls[Name][0]): GraphCalls[Name][1] {
    if (this.isDisposed) throw new FirecrestError("DISPOSED", "The graph has been disposed.");
    try {
      return this.workbench.send(name, { ...fields, graph: this.graph }) as GraphCalls[Name][1];
    } catch (error) {
      const failure = error as FirecrestError;
      if (!FAULTS_OF_MODEL.includes(failure.code) || READING_CALLS.includes(name)) throw error;
      throw new FirecrestError("INVALID_EDIT", failure.message, "cause" in failure ? failure : undefined);
    }
  }

  /** A graph that the core has made of this one. */
  derive(graph: number): Graph {
    return new Graph(new Link(this.workbench, graph, this.customOperators.values()));
  }

  /** Lets this graph take in operators of another. */
  admit(other: unknown, role: string): Link {
    if (!(other instanceof Graph)) refuse(`${role} is ${describeValue(other)}, not a Graph.`);
    const { link } = other;
    if (link.isDisposed) throw new FirecrestError("DISPOSED", `${role} has been disposed.`);
    if (link.workbench !== this.workbench)
      refuse(`${role} was opened with another runtimeFolder, or before the runtime crashed.`);
    for (const [type, operator] of link.customOperators) this.customOperators.set(type, operator);
    return link;
  }

  variable(id: number): Variable {
    if (!this.#variables.has(id)) this.#variables.set(id, new Variable(this, id));
    return this.#variables.get(id) as Variable;
  }

  /** A value can be several outputs, or an input too, and then has a handle for each further name. */
  output(id: number, name: string): Variable {
    const value = this.variable(id);
    if (value.name === name) return value;
    const known = this.#aliases.get(name);
    if (known?.id !== id || known.name !== name) this.#aliases.set(name, new Variable(this, id, name));
    return this.#aliases.get(name) as Variable;
  }

  /** Those that a file of the graph needs. A file could not tell two of one type apart. */
  usedCustomOperators(): DefinedOperator[] {
    const used = new Map<string, DefinedOperator>();
    const { customOperators } = this.workbench;
    addByType(
      used,
      this.call("customOperators", {}).map((number) => customOperators[number] as DefinedOperator),
    );
    return [...used.values()];
  }

  variables(ids: Ids): (Variable | null)[] {
    return ids.map((id) => (id === null ? null : this.variable(id)));
  }

  operator(id: number): Operator {
    if (!this.#operators.has(id)) this.#operators.set(id, new Operator(this, id));
    return this.#operators.get(id) as Operator;
  }

  /** `role` begins the message for what is no variable of this graph. */
  idOf(value: unknown, role: string): number {
    if (!(value instanceof Variable)) refuse(`${role} is ${describeValue(value)}, not a Variable.`);
    if (value.link !== this) throw new FirecrestError("INVALID_EDIT", `${role} is a value of another graph.`);
    return value.id;
  }

  /** Of what a rule, a decomposition or a gradient has returned. */
  idsOf(results: Replacement | null | undefined): Ids {
    return [results ?? []].flat().map((result) => (result == null ? null : this.idOf(result, "Its result")));
  }

  keyOf(type: OperatorType): TypeKey {
    if (typeof type !== "string") {
      if (classOf(type) !== "CustomOperator")
        refuse(`An operator's type is a string or a custom operator, not ${describeValue(type)}.`);
      this.customOperators.set(type.type, type as DefinedOperator);
    }
    const name = typeof type === "string" ? type : type.type;
    const custom = this.customOperators.get(name);
    return custom ? this.workbench.numberOf(custom) : name;
  }
}
