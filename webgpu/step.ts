import type { DType } from "../js/dtypes.js";
import type { CoreAttributes, CoreNode, CoreOperand, CoreStep } from "../js/engine/core_gpu.js";
import type { Tensor } from "./dispatch.js";
import type { Gpu } from "./gpu.js";
import { type Call, isSingleConstant, type Kernel } from "./kernels/kernel.js";
import { Launch } from "./launch.js";
import type { Pipelines } from "./pipelines.js";
import { byteSize } from "./shapes.js";
import { Store } from "./store.js";
import type { Weight, Weights } from "./weights.js";
import type { WorkQueue } from "./work_queue.js";

/** What the steps of a model share. */
export interface Workshop {
  gpu: Gpu;
  pipelines: Pipelines;
  queue: WorkQueue;
  weights: Weights;
  steps: Set<Step>;
  /** The core's stores have positive numbers, and scratch has the others. */
  store(id: number): Store;
}

/** One operator on the GPU, as the core sees it. */
export class Step implements CoreStep {
  readonly missingWeights: number[] = [];

  /** By input. */
  readonly #weights = new Map<number, Weight>();
  #arriving: { bytes: Uint8Array; filled: number } | undefined;
  #stores: Store[] = [];
  #launches: Launch[] = [];
  #launchCount = 0;
  #table: Store | undefined;
  #reshaping: Parameters<CoreStep["reshape"]> | undefined;
  /** The queue's, when the launches were last made. */
  #generation = 0;
  #isReshaped = false;

  constructor(
    private readonly node: CoreNode,
    private readonly kernel: Kernel,
    private readonly shop: Workshop,
  ) {
    shop.steps.add(this);
    for (const [index, input] of node.inputs.entries()) {
      if (input?.constantKey === undefined || input.decidesShape) continue;
      if (isSingleConstant(input) && !kernel.arrangements?.[index]) continue;
      if (shop.weights.has(this.#keyOf(index))) this.#acquire(index);
      else if (input.bytes) this.#upload(index, input.bytes);
      else this.missingWeights.push(index);
    }
  }

  takeWeight(input: number, piece: Uint8Array): void {
    this.shop.gpu.deferringErrors(() => {
      const { dtype, shape } = this.node.inputs[input] as CoreOperand;
      this.#arriving ??= { bytes: new Uint8Array(byteSize(dtype, shape as number[])), filled: 0 };
      const { bytes, filled } = this.#arriving;
      bytes.set(piece, filled);
      this.#arriving.filled += piece.length;
      if (this.#arriving.filled < bytes.length) return;
      this.#arriving = undefined;
      this.#upload(input, bytes);
    });
  }

  locate(inputStores: number[], outputStores: number[]): void {
    this.#stores = [...inputStores, ...outputStores].map(this.shop.store);
  }

  reshape(shapes: number[][], deciders: Uint8Array[], geometry: CoreAttributes): void {
    this.#reshaping = [shapes, deciders.map((bytes) => bytes.slice()), geometry];
    this.#isReshaped = true;
  }

  run(): void {
    this.shop.gpu.deferringErrors(() => {
      const { queue } = this.shop;
      if (this.#isReshaped || this.#generation !== queue.generation) this.#prepare();
      for (let index = 0; index < this.#launchCount; index++) {
        if (this.#launches[index].groups > 0) queue.add(this.#launches[index]);
      }
    });
  }

  release(): void {
    if (!this.shop.steps.delete(this)) return;
    for (const input of this.#weights.keys()) this.shop.weights.release(this.#keyOf(input));
    this.#destroyLaunches();
  }

  #destroyLaunches(): void {
    for (const launch of this.#launches.splice(0)) launch.destroy();
    this.#table?.destroy();
  }

  #prepare(): void {
    const { gpu, pipelines, queue } = this.shop;
    // A failure in between may have left any of its buffers invalid.
    if (this.#generation !== queue.generation) this.#destroyLaunches();
    const dispatches = this.kernel.dispatches(this.#call());
    for (const [index, dispatch] of dispatches.entries()) {
      this.#launches[index] ??= new Launch(gpu, this.node.label);
      this.#launches[index].update(dispatch, pipelines);
    }
    this.#launchCount = dispatches.length;
    this.#generation = queue.generation;
    this.#isReshaped = false;
  }

  #call(): Call {
    const [shapes, deciders, geometry] = this.#reshaping as Parameters<CoreStep["reshape"]>;
    const { gpu, store } = this.shop;
    const tensorIn = (place: Store, dtype: DType, shape: readonly number[]): Tensor => ({
      store: place,
      dtype,
      shape,
      bytes: byteSize(dtype, shape),
    });
    const { inputs, outputs } = this.node;
    const tensors = [...inputs, ...outputs].map((operand, index) => {
      if (!operand) return undefined;
      const tensor = tensorIn(this.#stores[index], operand.dtype, shapes[index]);
      const weight = this.#weights.get(index);
      if (weight) return { ...tensor, store: weight.store, dtype: weight.dtype, bytes: weight.bytes };
      return isSingleConstant(operand) ? { ...tensor, single: operand.bytes } : tensor;
    }) as Tensor[];
    return {
      inputs: tensors.slice(0, inputs.length),
      outputs: tensors.slice(inputs.length),
      deciders,
      geometry,
      maxBindings: gpu.maxBindings,
      scratch: (index, dtype, shape) => tensorIn(store(-index - 1), dtype, shape),
      table: (words) => {
        const table = this.#table ?? new Store(gpu);
        this.#table = table;
        gpu.checked(() => table.fill(words));
        return tensorIn(table, "uint32", [words.length]);
      },
    };
  }

  #keyOf(input: number): string {
    return `${this.node.inputs[input]?.constantKey} ${this.kernel.arrangements?.[input]?.key ?? ""}`;
  }

  #acquire(input: number): void {
    this.#weights.set(input, this.shop.weights.acquire(this.#keyOf(input)));
  }

  #upload(input: number, bytes: Uint8Array): void {
    // Two inputs of one operator may be the same constant.
    if (!this.shop.weights.has(this.#keyOf(input))) {
      const { dtype } = this.node.inputs[input] as CoreOperand;
      const arranged = this.kernel.arrangements?.[input]?.arrange(bytes) ?? { dtype, data: bytes };
      this.shop.weights.add(this.#keyOf(input), arranged.dtype, arranged.data);
    }
    this.#acquire(input);
  }
}
