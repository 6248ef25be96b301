import type { Backend, Signature, Stats, StepProfile, Value } from "../public_types.js";

export interface RunRequest {
  /** Well-formed values, in the order of the model's inputs. */
  inputs: Value[];
  /** Positions among the model's outputs. */
  outputs: number[];
  profile: boolean;
  signal: AbortSignal | undefined;
}

export interface RunResult {
  outputs: [name: string, value: Value][];
  /** Empty unless a profile was asked for. */
  steps: StepProfile[];
}

/** What a model needs of the place where it runs. A call is made only once the one before has settled. */
export interface Engine {
  readonly inputs: readonly Signature[];
  readonly outputs: readonly Signature[];
  readonly backend: Backend;
  readonly threads: number;

  /** Has finished reading the inputs when it returns its promise. */
  run(request: RunRequest): Promise<RunResult>;
  stats(): Promise<Stats>;
  /** Never rejects. */
  dispose(): Promise<void>;
}
