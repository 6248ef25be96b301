/// <reference lib="esnext.disposable" preserve="true" />
import { FirecrestError } from "../errors.js";
import { _shared } from "../main.js";
import { BOOLEAN, check, isListOf, isRecordOf, type Rule as OptionRule, refuse } from "../option_rules.js";
import type { CustomOperator, LoadableGraph, Source } from "../public_types.js";
import { checkFunction, checkName, checkType, isCount, isName } from "./arguments.js";
import { Builder } from "./builder.js";
import { linkMaker } from "./creation.js";
import { openLink, saveLink } from "./files.js";
import { include, join } from "./joining.js";
import type { Link } from "./link.js";
import type { Operator } from "./operator.js";
import { optimize, rewrite } from "./rewriting.js";
import { inEdit } from "./transaction.js";
import type {
  CreateOptions,
  Format,
  MemoryPlan,
  OpenOptions,
  Pass,
  Rule,
  SaveFilesOptions,
  SaveOptions,
  ValueType,
} from "./types.js";
import { Variable } from "./variable.js";

/** A value, or its name. */
export type ValueOrName = Variable | string;

/** Where `Graph.cut` cuts. */
export interface Cut {
  /** These become inputs: inner values, or constants. */
  inputs?: ValueOrName | readonly ValueOrName[] | undefined;
  /** By default, the graph's own. */
  outputs?: ValueOrName | readonly ValueOrName[] | undefined;
}

/** What `Graph.gradient` differentiates. */
export interface GradientOptions {
  of: ValueOrName | readonly ValueOrName[];
  /** Inputs, constants or inner values. */
  wrt: ValueOrName | readonly ValueOrName[];
}

/** The sizes for `Graph.fixSizes`. */
export interface FixedSizes {
  /** By the name of a size, for every axis that has this name. */
  dimensions?: Readonly<Record<string, number>> | undefined;
  /** By the name of an input. These win over `dimensions`. */
  shapes?: Readonly<Record<string, readonly number[]>> | undefined;
}

const VALUES: OptionRule = [
  "a Variable, a name, or an array of them",
  (value) => isListOf([value].flat(), (item) => isName(item) || item instanceof Variable),
];

/**
 * A model's operators and the values between them. Every change is checked at once, and one that fails
 * throws `INVALID_EDIT` and changes nothing. It needs no disposal. `load` runs it.
 */
export class Graph extends Builder implements LoadableGraph, Disposable {
  readonly [Symbol.toStringTag] = "Graph";

  /** @internal */
  constructor(link: Link) {
    super(link);
    if (!link) refuse("A Graph is made by Graph.open or Graph.create.");
    link.workbench.adopt(link, link.graph);
  }

  /** Reads an ONNX or .crest file. Its operators are brought to the newest opset, and otherwise left alone. */
  static async open(source: Source, options: OpenOptions = {}): Promise<Graph> {
    const { operators, runtimeFolder, signal, allowNewerOpset, cache, externalData, fetch, onProgress } =
      _shared.LOAD_RULES;
    const rules = {
      operators,
      runtimeFolder,
      signal,
      allowNewerOpset,
      cache,
      externalData,
      fetch,
      onProgress,
    };
    const checked = check<OpenOptions>("Graph.open", options, rules);
    _shared.checkLoadOptions(checked);
    return new Graph(await openLink(source, checked));
  }

  /** An empty graph. */
  static async create(options: CreateOptions = {}): Promise<Graph> {
    return new Graph((await linkMaker("Graph.create", options))());
  }

  get inputs(): Variable[] {
    return this.link.call("ends", {}).inputs.map((id) => this.link.variable(id));
  }

  get outputs(): Variable[] {
    return this.link.call("ends", {}).outputs.map(({ name, variable }) => this.link.output(variable, name));
  }

  /** Producers before their users. The array is a snapshot, so the graph may be edited while it is walked. */
  get operators(): Operator[] {
    return this.link.call("operators", {}).map((id) => this.link.operator(id));
  }

  /** The inputs, the operators' outputs, and the constants that are read. */
  get variables(): Variable[] {
    return this.link.call("variables", {}).map((id) => this.link.variable(id));
  }

  /** What `optimize` can run. */
  get passes(): Pass[] {
    return this.link.workbench.call("passes", {});
  }

  /** Throws where no value has this name. */
  variable(name: string): Variable {
    const value = this.link.variable(this.link.call("find", { name: checkName(name) }));
    return (value.isOutput && this.outputs.find((output) => output.name === name)) || value;
  }

  /** @example graph.addInput("image", { dtype: "float32", shape: ["batch", 3, 224, 224] }) */
  addInput(name: string, type: ValueType): Variable {
    return this.link.variable(this.link.call("addInput", { name: checkName(name), type: checkType(type) }));
  }

  /** The value becomes loose, so by the end of the edit nothing may read it. */
  removeInput(input: ValueOrName): void {
    this.link.call("removeGraphInput", { variable: this.#find(input).id });
  }

  /** Makes any value an output, by default under its own name. */
  addOutput(value: ValueOrName, name?: string): void {
    const found = this.#find(value);
    this.link.call("addGraphOutput", { variable: found.id, name: checkName(name ?? found.name) });
  }

  /** The operators that only it needed stay until `prune`, but are neither saved nor run. */
  removeOutput(output: ValueOrName): void {
    this.link.call("removeGraphOutput", { name: this.#find(output).name });
  }

  /** A loose value, to become an operator's output. That decides its type in the end. */
  addVariable(name: string, type: ValueType): Variable {
    return this.link.variable(
      this.link.call("addVariable", { name: checkName(name), type: checkType(type) }),
    );
  }

  /**
   * Makes several changes together or not at all. Between them the graph may be incomplete: it is checked
   * when `change` returns, and restored if that fails or `change` throws.
   */
  edit<Result>(change: () => Result): Result {
    checkFunction(change, "The argument of edit");
    return inEdit(this.link, change);
  }

  /**
   * Copies another graph's operators into this one.
   *
   * @param inputs A value of this graph for each of its inputs.
   * @returns The values for its outputs.
   */
  include(other: Graph, inputs: Readonly<Record<string, Variable>>): Record<string, Variable> {
    return include(this, other, inputs);
  }

  /** Removes the operators on which no output depends, and tells how many. */
  prune(): number {
    return this.link.call("prune", {});
  }

  /** Applies the first rule that matches at each operator, until none does. Tells how often one did. */
  rewrite(...rules: (Rule | readonly Rule[])[]): number {
    return rewrite(this.link, rules.flat());
  }

  /** Folds, simplifies and fuses as `load` would. `only` and `skip` name passes or rules. Tells the rewrites. */
  optimize(
    options: { only?: readonly string[] | undefined; skip?: readonly string[] | undefined } = {},
  ): number {
    return optimize(this.link, options);
  }

  /** A copy of all that the outputs depend on. */
  clone(): Graph {
    return this.link.derive(this.link.call("clone", {}));
  }

  /** A new graph of what `outputs` depend on. Its inputs are the given ones, then the old ones that it needs. */
  cut(cut: Cut): Graph {
    const { inputs, outputs } = check<Cut>("cut", cut, { inputs: VALUES, outputs: VALUES });
    return this.link.derive(
      this.link.call("cut", { inputs: this.#names(inputs), outputs: this.#names(outputs) }),
    );
  }

  /**
   * A new graph that runs this one and then `next`. Other inputs and outputs stay, and inputs of one name
   * become one.
   *
   * @param links From outputs of this graph to inputs of `next`. By default those of the same name are linked,
   * or else the only output to the only input.
   */
  join(next: Graph, links?: Readonly<Record<string, string | readonly string[]>>): Graph {
    return join(this, next, links);
  }

  /** A new graph whose inputs have these sizes. */
  fixSizes(sizes: FixedSizes): Graph {
    const { dimensions = {}, shapes = {} } = check<FixedSizes>("fixSizes", sizes, {
      dimensions: ["an object of whole numbers", (value) => isRecordOf(value, isCount)],
      shapes: ["an object of shapes", (value) => isRecordOf(value, (shape) => isListOf(shape, isCount))],
    });
    const graph = this.link.call("fixSizes", {
      dimensions: Object.entries(dimensions).map(([name, size]) => ({ name, size })),
      shapes: Object.entries(shapes).map(([name, shape]) => ({ name, shape: [...shape] })),
    });
    return this.link.derive(graph);
  }

  /**
   * A new graph that also runs backwards. It has a further input `<name>_grad` for each of `of`, which takes the
   * gradient of a loss by that value, and a further output `<name>_grad` for each of `wrt`.
   */
  gradient(options: GradientOptions): Graph {
    const checked = check<GradientOptions>("gradient", options, { of: VALUES, wrt: VALUES });
    const [of, wrt] = [this.#names(checked.of), this.#names(checked.wrt)];
    if (of.length === 0 || wrt.length === 0)
      refuse("gradient needs at least one value in of, and one in wrt.");
    return this.link.derive(this.link.call("gradient", { of, wrt }));
  }

  /** The plan that `load` would make for the CPU. A size that varies counts as 1: `fixSizes` gives it another. */
  memoryPlan(): MemoryPlan {
    return this.link.call("plan", {});
  }

  /** In ONNX, fused operators are spelled out, as are custom ones that have a decomposition. */
  async save(format: Format, options: SaveOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.#saveAsOneFile(format, check<SaveOptions>("save", options, { float16: BOOLEAN })).bytes;
  }

  /** For a model that needs several files: each by its name, the main one first. The extension is the format. */
  async saveFiles(
    fileName: string,
    options: SaveFilesOptions = {},
  ): Promise<Map<string, Uint8Array<ArrayBuffer>>> {
    const format = /^[^/\\]+\.(onnx|crest)$/i.exec(checkName(fileName))?.[1]?.toLowerCase();
    if (!format) refuse(`The file name "${fileName}" must end in .onnx or .crest, and have no folder.`);
    const checked = check<SaveFilesOptions>("saveFiles", options, {
      float16: BOOLEAN,
      maxFileBytes: ["a whole number above 0", (value) => isCount(value) && value > 0],
    });
    return saveLink(this.link, format as Format, fileName, checked).files;
  }

  /** Frees its memory now, and not when it is collected. Graphs and models that were made from it live on. */
  dispose(): void {
    if (this.link.isDisposed) return;
    this.link.call("drop", {});
    this.link.isDisposed = true;
    this.link.workbench.disown(this.link);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  saveForLoad(): { bytes: Uint8Array; operators: CustomOperator[] } {
    return this.#saveAsOneFile("crest", {});
  }

  #saveAsOneFile(format: Format, options: SaveOptions) {
    const { files, operators } = saveLink(this.link, format, "model", options);
    const [bytes, ...further] = files.values();
    if (bytes && further.length === 0) return { bytes, operators };
    throw new FirecrestError("INVALID_ARGUMENT", "The graph is too large for one ONNX file. Use saveFiles.");
  }

  #find(value: ValueOrName): Variable {
    if (typeof value === "string") return this.variable(value);
    this.link.idOf(value, "The value");
    return value;
  }

  #names(values: Cut["inputs"]): string[] {
    return [values ?? []].flat().map((value) => this.#find(value).name);
  }
}
