import { untilAborted } from "../abort.js";
import type { Engine, LoadRequest } from "../engine/engine.js";
import { loadInline } from "../engine/inline_loader.js";
import { yieldToEventLoop } from "../environment.js";
import { BYTES_PER_TASK } from "../sources/http.js";
import type { Contents } from "../sources/reader.js";
import { startTimeout } from "../timeout.js";
import { ModelWorker } from "./model_worker.js";
import { WorkerEngine } from "./worker_engine.js";

/** Counted from when the binary has come, which is many times larger than the worker's script. */
const START_TIMEOUT_MILLISECONDS = 5000;

/** Loads a model in a worker of its own, or on this thread if none starts. */
export async function loadInWorker(request: LoadRequest): Promise<Engine> {
  const { settings, signal } = request;
  const started = await startWorker(request);
  // Threads have the same script, and would only wait for it again.
  if (!started) return loadInline({ ...request, settings: { ...settings, workerUrl: undefined } });

  const { worker, hasWebGpu } = started;
  if (settings.backend === "webgpu" && !hasWebGpu) {
    worker.terminate();
    return loadInline(request);
  }
  try {
    return new WorkerEngine(worker, await untilAborted(serveLoad(worker, request), signal));
  } catch (error) {
    worker.channel.notify("abort");
    await worker.retire();
    throw error;
  } finally {
    // They hold the sources.
    worker.channel.methods = {};
  }
}

async function startWorker({ settings, binary, signal }: LoadRequest) {
  let worker: ModelWorker;
  try {
    worker = new ModelWorker(settings.workerUrl as string);
  } catch {
    return undefined;
  }
  let answer: { hasWebGpu: boolean } | undefined;
  const timeout = binary("lean")
    .catch(() => {})
    .then(() => startTimeout(() => worker.terminate(), START_TIMEOUT_MILLISECONDS));
  try {
    const greeting = worker.call("greet").catch(() => undefined);
    answer = await untilAborted(greeting, signal);
    return answer && { worker, ...answer };
  } finally {
    timeout.then((cancel) => cancel());
    if (!answer) worker.terminate();
  }
}

function serveLoad(worker: ModelWorker, { settings, files, binary, onPhase }: LoadRequest) {
  return new Promise<Engine["facts"]>((resolve, reject) => {
    /** A failure on this side ends the load at once, and so keeps its cause. */
    const orFail = async <T>(work: () => T | Promise<T>): Promise<T> => {
      try {
        return await work();
      } catch (error) {
        reject(error);
        throw error;
      }
    };
    let externalData: Contents[] = [];
    worker.channel.methods = {
      binary: (edition) => orFail(() => binary(edition)),
      onPhase: (phase) => orFail(() => onPhase(phase)),
      openExternalData: (locations) =>
        orFail(() => {
          externalData = files.openExternalData(locations);
        }),
      send: (file) =>
        orFail(() =>
          copyPieces(file === "model" ? files.openModel() : (externalData[file] as Contents), (bytes) =>
            worker.channel.notify("take", file, bytes),
          ),
        ),
    };
    worker.call("load", settings).then(resolve, reject);
  });
}

/** Each piece has a buffer of its own. The caller's bytes, or those of a stream of theirs, must stay theirs. */
async function copyPieces(contents: Contents, take: (bytes: Uint8Array) => void): Promise<void> {
  if (typeof contents === "function") return contents((bytes) => take(new Uint8Array(bytes)));
  for (let offset = 0; offset < contents.size; offset += BYTES_PER_TASK) {
    const piece = new Uint8Array(Math.min(BYTES_PER_TASK, contents.size - offset));
    contents.read(offset, piece);
    take(piece);
    await yieldToEventLoop();
  }
}
