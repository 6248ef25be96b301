// The interface between a session and what computes it.
import { addBackend } from "./backend_choice.js";
import type { InferenceSession } from "./inference_session.js";
import type { OnnxValue } from "./tensor.js";

/** The values that a handler takes and gives, by name. */
export declare namespace SessionHandler {
  type FeedsType = { [name: string]: OnnxValue };
  /** Each output to compute, with the tensor to fill or `null`. */
  type FetchesType = { [name: string]: OnnxValue | null };
  type ReturnType = { [name: string]: OnnxValue };
}

/** One loaded model of a backend. */
export interface InferenceSessionHandler
  extends Pick<
    InferenceSession,
    "inputNames" | "outputNames" | "inputMetadata" | "outputMetadata" | "startProfiling" | "endProfiling"
  > {
  run(
    feeds: SessionHandler.FeedsType,
    fetches: SessionHandler.FetchesType,
    options: InferenceSession.RunOptions,
    activeLoraAdapters?: readonly LoraAdapterHandler[],
  ): Promise<SessionHandler.ReturnType>;
  dispose(): Promise<void>;
}

/** One loaded adapter of a backend. */
export interface LoraAdapterHandler {
  dispose(): Promise<void>;
}

/** An engine of the caller's own. */
export interface Backend {
  /** Called once for each of its names, before the first session under that name. */
  init(backendName: string): Promise<void>;
  createInferenceSessionHandler(
    uriOrBuffer: string | Uint8Array,
    options?: InferenceSession.SessionOptions,
  ): Promise<InferenceSessionHandler>;
  /** Never called. */
  createLoraAdapterHandler?(uriOrBuffer: string | Uint8Array): Promise<LoraAdapterHandler>;
}

/**
 * Makes a backend available as the execution provider of this name.
 *
 * @param priority The highest wins a name. firecrest's own providers have 10, and a backend with more is also
 *   the default.
 */
export function registerBackend(name: string, backend: Backend, priority: number): void {
  addBackend(name, backend, priority);
}

/** As in `onnxruntime-node`: the execution providers, and whether each comes with this package. */
export function listSupportedBackends(): { name: string; bundled: boolean }[] {
  return [
    { name: "cpu", bundled: true },
    // In Node it needs the package "webgpu".
    { name: "webgpu", bundled: false },
  ];
}
