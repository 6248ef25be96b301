import type { Backend, Signature, Stats, StepProfile, Value } from "../public_types.js";
import type { GpuDestination } from "./accelerator.js";

export interface RunRequest {
  /** Well-formed values, in the order of the model's inputs. State that is not fed is null. */
  inputs: Value[];
  /** Positions among the model's outputs. */
  outputs: number[];
  /** By such a position. Empty unless the engine has a device. */
  gpuOutputs: ReadonlyMap<number, GpuDestination>;
  profile: boolean;
  signal: AbortSignal | undefined;
}

export interface RunResult {
  outputs: [name: string, value: Value][];
  /** Empty unless a profile was asked for. */
  steps: StepProfile[];
}

/** The positions of an output, and of the input as which the next run takes it. */
export interface StateLink {
  output: number;
  input: number;
}

/** What a model needs of the place where it runs. A call is made only once the one before has settled. */
export interface Engine {
  readonly inputs: readonly Signature[];
  readonly outputs: readonly Signature[];
  readonly state: readonly StateLink[];
  readonly backend: Backend;
  readonly device: GPUDevice | undefined;
  readonly threads: number;

  /** Has finished reading the inputs when it returns its promise. */
  run(request: RunRequest): Promise<RunResult>;
  reset(): Promise<void>;
  stats(): Promise<Stats>;
  /** Ends only what would never be collected. The caller may still be using its device. Never rejects. */
  abandon(): Promise<void>;
  /** Never rejects. */
  dispose(): Promise<void>;
}
