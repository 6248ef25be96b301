import { type NumericDType, STORAGE } from "../js/dtypes.js";
import type { Accelerator, CustomShader, GpuDestination } from "../js/engine/accelerator.js";
import type { CoreGpu, CoreNode, CoreStep } from "../js/engine/core_gpu.js";
import type { GpuTensor, Signature, StepProfile } from "../js/public_types.js";
import type { Tensor } from "../js/tensor.js";
import { FirecrestError } from "./errors.js";
import { asFirecrestError, type Gpu } from "./gpu.js";
import { findKernel } from "./kernels/index.js";
import { Pipelines } from "./pipelines.js";
import { byteSize } from "./shapes.js";
import { Step, type Workshop } from "./step.js";
import { roundUp, STORAGE_USAGE, Store, spanOf, USAGE } from "./store.js";
import { Weights } from "./weights.js";
import { WorkQueue } from "./work_queue.js";

/** Serves the core on one side and the engine on the other. */
export class WebGpuAccelerator implements Accelerator, CoreGpu {
  readonly core: CoreGpu = this;
  readonly device: GPUDevice;

  readonly #shop: Workshop;
  readonly #stores = new Map<number, Store>();
  #shaders: readonly CustomShader[] = [];
  #outputs: readonly Signature[] = [];
  #destinations: ReadonlyMap<number, GpuDestination> = new Map();
  /** By output. */
  readonly #results = new Map<number, Tensor | GpuTensor>();
  /** Those that this run has made for outputs. */
  #newBuffers: GPUBuffer[] = [];
  #usesBuffersOfCaller = false;
  /** Why an output cannot be delivered. It drops no work, and so costs no state. */
  #refusal: unknown;

  constructor(gpu: Gpu) {
    this.device = gpu.device;
    const pipelines = new Pipelines(gpu);
    const store = (id: number) => {
      if (!this.#stores.has(id)) this.#stores.set(id, new Store(gpu));
      return this.#stores.get(id) as Store;
    };
    const queue = new WorkQueue(gpu, pipelines);
    this.#shop = { gpu, pipelines, queue, weights: new Weights(gpu), steps: new Set(), store };
  }

  get generation(): number {
    return this.#shop.queue.generation;
  }

  get workingBytes(): number {
    return [...this.#stores.values()].reduce((sum, { size }) => sum + size, 0);
  }

  addShaders(operators: readonly CustomShader[]): void {
    this.#shaders = operators;
  }

  makeStep(node: CoreNode, onlyIfHeavy: boolean): CoreStep | null {
    let step: Step | null = null;
    this.#shop.gpu.deferringErrors(() => {
      const kernel = findKernel(
        node,
        this.#shop.gpu,
        this.#shaders.find(({ type }) => type === node.type),
      );
      if (kernel && (kernel.isHeavy || !onlyIfHeavy)) step = new Step(node, kernel, this.#shop);
    });
    return step;
  }

  upload(store: number, bytes: Uint8Array): void {
    this.#shop.gpu.deferringErrors(() =>
      this.#shop.queue.add({ data: bytes.slice(), into: this.#shop.store(store) }),
    );
  }

  download(store: number, into: Uint8Array): void {
    this.#shop.queue.download(store, { from: this.#shop.store(store), into });
  }

  keepsOutput(output: number): boolean {
    return this.#destinations.has(output);
  }

  deliver(output: number, store: number, shape: number[]): void {
    const { dtype } = this.#outputs[output];
    const from = this.#shop.store(store);
    const bytes = byteSize(dtype, shape);
    try {
      const buffer = this.#bufferFor(output, bytes);
      if (buffer) {
        this.#shop.queue.add({ from, into: spanOf(buffer), bytes });
        this.#results.set(output, { dtype, shape, buffer });
      } else {
        const into = new Uint8Array(bytes);
        this.#shop.queue.download(into, { from, into });
        this.#results.set(output, {
          dtype,
          shape,
          data: new STORAGE[dtype as NumericDType].array(into.buffer),
        });
      }
    } catch (error) {
      this.#refusal ??= error;
    }
  }

  startTiming(): void {
    this.#shop.queue.startTiming();
  }

  beginRun(outputs: readonly Signature[], destinations: ReadonlyMap<number, GpuDestination>): void {
    this.#outputs = outputs;
    this.#destinations = destinations;
    this.#newBuffers = [];
    this.#usesBuffersOfCaller = [...destinations.values()].some((destination) => destination !== true);
    this.#shop.queue.forgetTimes();
  }

  feed(name: string, { dtype, shape, buffer }: GpuTensor, store: number): void {
    const bytes = byteSize(dtype, shape);
    const fault =
      dtype === "string" ? "cannot hold strings" : bufferFault(buffer, bytes, USAGE.copySource, "COPY_SRC");
    if (fault) throw new FirecrestError("INVALID_INPUT", `The buffer of input "${name}" ${fault}.`);
    this.#usesBuffersOfCaller = true;
    this.#shop.queue.add({ from: spanOf(buffer), into: this.#shop.store(store), bytes });
  }

  async flush(): Promise<void> {
    const refusal = this.#refusal;
    this.#refusal = undefined;
    await this.#shop.queue.flush().catch((cause: FirecrestError) => {
      if (cause.code !== "INTERNAL" || !this.#usesBuffersOfCaller) throw cause;
      const message = `A buffer of this run may be destroyed, or of another device. ${cause.message}`;
      throw new FirecrestError("INVALID_ARGUMENT", message, { cause });
    });
    if (refusal) throw asFirecrestError(refusal);
  }

  takeOutput(index: number): Tensor | GpuTensor | undefined {
    const result = this.#results.get(index);
    this.#results.delete(index);
    return result;
  }

  addTimes(steps: StepProfile[]): void {
    for (const [index, step] of steps.entries()) {
      // All that the core has timed of a GPU's step is queueing it.
      step.milliseconds = (step.backend === "webgpu" ? 0 : step.milliseconds) + this.#shop.queue.times[index];
    }
  }

  async abandonRun(): Promise<unknown> {
    // The core takes uploads and appended state to have happened.
    const failure = await this.flush().catch((error) => error);
    this.#results.clear();
    for (const buffer of this.#newBuffers) buffer.destroy();
    return failure;
  }

  dispose(): void {
    for (const step of this.#shop.steps) step.release();
    for (const store of this.#stores.values()) store.destroy();
    this.#shop.queue.destroy();
    this.#shop.gpu.release();
  }

  /** Nothing for an output that is to be read back. */
  #bufferFor(output: number, bytes: number): GPUBuffer | undefined {
    const destination = this.#destinations.get(output);
    const { name } = this.#outputs[output];
    if (destination !== true) {
      const fault = destination && bufferFault(destination, bytes, USAGE.copyDestination, "COPY_DST");
      if (fault) throw new FirecrestError("INVALID_ARGUMENT", `The buffer for output "${name}" ${fault}.`);
      return destination;
    }
    const { maxBufferSize } = this.device.limits;
    if (bytes > maxBufferSize) {
      const message = `Output "${name}" has ${bytes} bytes, and a buffer of this device at most ${maxBufferSize}.`;
      throw new FirecrestError("OUT_OF_MEMORY", message);
    }
    const buffer = this.#shop.gpu.checked(() =>
      this.device.createBuffer({ size: roundUp(bytes, 4), usage: STORAGE_USAGE }),
    );
    this.#newBuffers.push(buffer);
    return buffer;
  }
}

/** What keeps a caller's buffer from serving, as the rest of a sentence about it. */
function bufferFault(buffer: GPUBuffer, bytes: number, usage: number, usageName: string): string | undefined {
  if (buffer.size < roundUp(bytes, 4)) return `has ${buffer.size} bytes, and needs ${roundUp(bytes, 4)}`;
  if (buffer.mapState !== "unmapped") return "is mapped";
  return buffer.usage & usage ? undefined : `lacks the usage ${usageName}`;
}
