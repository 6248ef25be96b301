import { describeCause } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { _shared } from "../main.js";
import { refuse } from "../option_rules.js";
import type { Instance } from "../wasm/instance.js";
import type { Callback, TypeKey, WorkbenchCalls } from "./core_calls.js";
import type { DefinedOperator } from "./custom_operator.js";
import { completeDescriptor } from "./descriptor.js";
import type { CreateOptions, Descriptor } from "./types.js";

/** Far short of what would overflow the stack, and so end every graph. */
const MAX_DEPTH = 16;

/** Held weakly, so that the instance's memory goes with its last graph. */
const shared = new WeakMap<WebAssembly.Module, Promise<WeakRef<Workbench>>>();
const byInstance = new WeakMap<Instance, Workbench>();

/** A WebAssembly instance that holds graphs. All of the user's graphs share one, so that they can be joined. */
export class Workbench {
  /** By their numbers in the core. */
  readonly customOperators: DefinedOperator[] = [];

  readonly #descriptors = new Map<TypeKey, Descriptor>();
  readonly #forgottenGraphs = new FinalizationRegistry<number>((graph) => {
    if (!this.#hasCrashed) this.send("drop", { graph });
  });
  #hasCrashed = false;
  #depth = 0;
  /** What a callback has thrown, on its way through the core. */
  #thrown: { cause: unknown } | undefined;

  private constructor(private readonly instance: Instance) {}

  static of(instance: Instance): Workbench {
    if (!byInstance.has(instance)) byInstance.set(instance, new Workbench(instance));
    return byInstance.get(instance) as Workbench;
  }

  static async shared({ runtimeFolder, signal }: CreateOptions): Promise<Workbench> {
    const module = await _shared.compiledModule("full", { runtimeFolder, signal });
    for (;;) {
      const known = shared.get(module);
      const workbench = (await known?.catch(() => undefined))?.deref();
      if (workbench && !workbench.#hasCrashed) return workbench;
      // Another call has begun to make one meanwhile.
      if (shared.get(module) !== known) continue;
      const made = _shared.Instance.create(module).then(Workbench.of);
      const weak = made.then((strong) => new WeakRef(strong));
      weak.catch(() => {});
      shared.set(module, weak);
      return made;
    }
  }

  call<Name extends keyof WorkbenchCalls>(
    name: Name,
    fields: WorkbenchCalls[Name][0],
  ): WorkbenchCalls[Name][1] {
    return this.send(name, fields) as WorkbenchCalls[Name][1];
  }

  send(name: string, fields: object): unknown {
    if (this.#depth === MAX_DEPTH)
      refuse(`Callbacks have called back in ${MAX_DEPTH} deep. One may be calling itself.`);
    this.#thrown = undefined;
    this.#depth++;
    try {
      return this.instance.call("graph", name, fields);
    } catch (error) {
      const { code, message } = error as FirecrestError;
      this.#hasCrashed ||= code === "CRASHED";
      throw this.#thrown ? new FirecrestError(code, message, this.#thrown) : error;
    } finally {
      this.#depth--;
      this.#thrown = undefined;
    }
  }

  /** Wraps a function for the core to call. `subject` begins the message of its failure. */
  guard<Argument, Result>(subject: string, run: (argument: Argument) => Result): Callback<Argument, Result> {
    return (argument) => {
      try {
        return { result: run(argument) };
      } catch (cause) {
        this.#thrown = { cause };
        return { failure: `${subject} failed: ${describeThrown(cause)}` };
      }
    };
  }

  /** Frees the graph once `owner` has been collected. */
  adopt(owner: object, graph: number): void {
    this.#forgottenGraphs.register(owner, graph, owner);
  }

  disown(owner: object): void {
    this.#forgottenGraphs.unregister(owner);
  }

  descriptor(type: TypeKey): Descriptor {
    if (!this.#descriptors.has(type))
      this.#descriptors.set(type, completeDescriptor(this.call("descriptor", { type })));
    return this.#descriptors.get(type) as Descriptor;
  }

  /** Defines it on first use. */
  numberOf(operator: DefinedOperator): number {
    if (!this.customOperators.includes(operator))
      this.customOperators[this.call("define", operator.describeFor(this))] = operator;
    return this.customOperators.indexOf(operator);
  }
}

/** Anything can be thrown, also what cannot be made a string. */
function describeThrown(cause: unknown): string {
  try {
    return describeCause(cause);
  } catch {
    return "it threw an object.";
  }
}

/** Refuses two definitions under one type. */
export function addByType(known: Map<string, DefinedOperator>, operators: Iterable<DefinedOperator>): void {
  for (const operator of operators) {
    if ((known.get(operator.type) ?? operator) !== operator)
      refuse(`There are two custom operators of the type ${operator.type}.`);
    known.set(operator.type, operator);
  }
}
