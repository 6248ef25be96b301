// The workers behind one instance's thread pool.
import type { GlueThreads } from "firecrest:glue";
import { startTimeout } from "../timeout.js";
import { type SpawnedWorker, spawnWorker } from "../worker/spawn.js";

/** A worker can fail to start without any event, as under some content policies. */
const START_TIMEOUT_MILLISECONDS = 10_000;

export class Threads {
  readonly #glue: GlueThreads;
  /** The pool would wait for a dead thread for ever. */
  readonly #onDeath: (cause: string) => void;
  /** Each worker, and how to stop waiting for its start. */
  readonly #workers = new Map<SpawnedWorker, () => void>();

  constructor(glue: GlueThreads, onDeath: (cause: string) => void) {
    this.#glue = glue;
    this.#onDeath = onDeath;
  }

  get isEmpty(): boolean {
    return this.#workers.size === 0;
  }

  /** Returns how many of the workers started. */
  async start(count: number, url: string): Promise<number> {
    const canShareMemory =
      typeof SharedArrayBuffer !== "undefined" && globalThis.crossOriginIsolated !== false;
    if (canShareMemory) await Promise.allSettled(Array.from({ length: count }, () => this.#startWorker(url)));
    return this.#workers.size;
  }

  async terminate(): Promise<void> {
    await Promise.all(Array.from(this.#workers.keys(), (worker) => this.#terminateWorker(worker)));
  }

  async #startWorker(url: string): Promise<void> {
    const worker = spawnWorker(url, "em-pthread");
    let cancelTimeout = () => {};
    let hasStarted = false;
    try {
      await new Promise((resolve, reject) => {
        this.#workers.set(worker, reject);
        cancelTimeout = startTimeout(reject, START_TIMEOUT_MILLISECONDS);
        this.#glue.loadWasmModuleToWorker(worker).then(resolve, reject);
        // The glue's handler throws where nobody can catch it.
        worker.onerror = (event) => {
          event.preventDefault();
          reject(event);
          if (hasStarted) this.#onDeath(`a thread died: ${event.message}`);
        };
      });
      hasStarted = true;
      worker.keepAlive?.(false);
      this.#glue.unusedWorkers.push(worker);
    } catch {
      this.#terminateWorker(worker);
    } finally {
      cancelTimeout();
    }
  }

  #terminateWorker(worker: SpawnedWorker): unknown {
    this.#workers.get(worker)?.();
    this.#workers.delete(worker);
    worker.onmessage = null;
    return worker.terminate();
  }
}
