// What a model's worker and its owner call in each other.
import type { EngineFacts, LoadSettings, RunRequest, RunResult } from "../engine/engine.js";
import type { LoadPhase, Stats } from "../public_types.js";
import type { Edition } from "../wasm/binary.js";

/** The model's own file, or external data by its position among the locations. */
export type FileKey = "model" | number;

export interface WorkerMethods {
  /** Fails if the worker may not run WebAssembly. */
  greet(): { hasWebGpu: boolean };
  load(settings: LoadSettings): Promise<EngineFacts>;
  /** The next piece of a file that the owner is sending. */
  take(file: FileKey, bytes: Uint8Array): void;
  run(request: Pick<RunRequest, "inputs" | "outputs" | "profile">): Promise<RunResult>;
  /** Of the load or the run in progress. */
  abort(): void;
  reset(): Promise<void>;
  stats(): Promise<Stats>;
  dispose(): Promise<void>;
}

/** The owner does all fetching: it has the caller's sources, credentials and compiled binaries. */
export interface OwnerMethods {
  binary(edition: Edition): Promise<WebAssembly.Module>;
  openExternalData(locations: string[]): void;
  /** Resolves after the last piece. */
  send(file: FileKey): Promise<void>;
  onPhase(phase: LoadPhase): void;
}
