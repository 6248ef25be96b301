import type { FirecrestError } from "../errors.js";
import type { GpuBuffer, GpuTensor, Signature, StepProfile } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import type { CoreGpu } from "./core_gpu.js";

/** Where an output is to stay: in this buffer, or in a new one. */
export type GpuDestination = GpuBuffer | true;

/** Of a custom operator: the body of a function that returns the element `i` of its output. */
export interface CustomShader {
  readonly type: string;
  readonly wgsl: string | undefined;
  /** The shader may read each of so many inputs. */
  readonly inputCount: number;
  readonly numericAttributes: readonly { name: string; kind: string }[];
}

/** What webgpu/index.ts exports. */
export type OpenAccelerator = (
  source: GPUDevice | GPUAdapter,
  errorClass: typeof FirecrestError,
) => Promise<Accelerator>;

/** What an engine needs of the WebGPU chunk. One serves one model. */
export interface Accelerator {
  readonly core: CoreGpu;
  readonly device: GPUDevice;
  /** Those of its buffers that hold intermediate values. */
  readonly workingBytes: number;

  /** Before any step is made. */
  addShaders(operators: readonly CustomShader[]): void;
  /** `destinations` are by position among the outputs. */
  beginRun(outputs: readonly Signature[], destinations: ReadonlyMap<number, GpuDestination>): void;
  feed(name: string, tensor: GpuTensor, store: number): void;
  /** Carries out all that has been asked for, and rejects if any of it has failed. */
  flush(): Promise<void>;
  /** Nothing for an output that the core has. */
  takeOutput(index: number): Tensor | GpuTensor | undefined;
  /** Puts the GPU's times into the core's profile. */
  addTimes(steps: StepProfile[]): void;
  /** Leaves nothing of a failed run behind. Resolves to any failure of the work that was left. */
  abandonRun(): Promise<unknown>;
  dispose(): void;
}
