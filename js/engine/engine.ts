import type { Extension } from "../extension.js";
import type {
  Backend,
  LoadOptions,
  LoadPhase,
  Signature,
  Stats,
  StepProfile,
  Value,
} from "../public_types.js";
import type { FileSet } from "../sources/reader.js";
import type { Edition } from "../wasm/binary.js";
import type { GpuDestination } from "./accelerator.js";

/** The part of a load that can cross to a worker. */
export interface LoadSettings
  extends Pick<LoadOptions, "backend" | "threads" | "optimize" | "allowNewerOpset" | "state"> {
  /** Undefined where workers are known not to start. */
  workerUrl: string | undefined;
  webGpuUrl: string;
}

export interface LoadRequest {
  settings: LoadSettings;
  files: FileSet;
  device?: GPUDevice;
  extensions?: Extension[];
  signal?: AbortSignal;
  binary(edition: Edition): Promise<WebAssembly.Module>;
  onPhase(phase: LoadPhase): void;
}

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
interface StateLink {
  output: number;
  input: number;
}

/** What a loaded model has turned out to be. */
export interface EngineFacts {
  readonly inputs: readonly Signature[];
  readonly outputs: readonly Signature[];
  readonly state: readonly StateLink[];
  readonly backend: Backend;
  readonly threads: number;
}

/** What a model needs of the place where it runs. A call is made only once the one before has settled. */
export interface Engine {
  readonly facts: EngineFacts;
  readonly isInWorker: boolean;
  readonly device: GPUDevice | undefined;

  /** Has finished reading the inputs when it returns its promise. */
  run(request: RunRequest): Promise<RunResult>;
  reset(): Promise<void>;
  stats(): Promise<Stats>;
  /** Ends only what would never be collected. The caller may still be using its device. Never rejects. */
  abandon(): Promise<void>;
  /** Never rejects. In a worker, it may also be called while a run that has been aborted is still at work. */
  dispose(): Promise<void>;
}
