// The workers behind one instance's thread pool.
import type { GlueThreads, GlueWorker } from "firecrest:glue";
import { nodeModules } from "../environment.js";

/** A worker can fail to start without any event, as under some content policies. */
const START_TIMEOUT_MILLISECONDS = 10_000;

interface PoolWorker extends GlueWorker {
  terminate(): unknown;
  /** Lets Node exit while the worker lives. */
  unref?(): void;
}

export class Threads {
  readonly #glue: GlueThreads;
  /** Each worker, and how to stop waiting for its start. */
  readonly #workers = new Map<PoolWorker, () => void>();

  constructor(glue: GlueThreads) {
    this.#glue = glue;
  }

  get isEmpty(): boolean {
    return this.#workers.size === 0;
  }

  /** Returns how many of the workers started. */
  async start(count: number): Promise<number> {
    const canShareMemory =
      typeof SharedArrayBuffer !== "undefined" && globalThis.crossOriginIsolated !== false;
    if (canShareMemory) await Promise.allSettled(Array.from({ length: count }, () => this.#startWorker()));
    return this.#workers.size;
  }

  async terminate(): Promise<void> {
    await Promise.all(Array.from(this.#workers.keys(), (worker) => this.#terminateWorker(worker)));
  }

  async #startWorker(): Promise<void> {
    const worker = createWorker();
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      await new Promise((resolve, reject) => {
        this.#workers.set(worker, reject);
        timer = setTimeout(reject, START_TIMEOUT_MILLISECONDS);
        this.#glue.loadWasmModuleToWorker(worker).then(resolve, reject);
        // The glue's handler throws where nobody can catch it. A trap in a thread fails the run anyway.
        worker.onerror = (event) => {
          event.preventDefault();
          reject(event);
        };
      });
      worker.unref?.();
      this.#glue.unusedWorkers.push(worker);
    } catch {
      this.#terminateWorker(worker);
    } finally {
      clearTimeout(timer);
    }
  }

  #terminateWorker(worker: PoolWorker): unknown {
    this.#workers.get(worker)?.();
    this.#workers.delete(worker);
    worker.onmessage = null;
    return worker.terminate();
  }
}

function createWorker(): PoolWorker {
  const node = nodeModules()?.("node:worker_threads");
  // Bundlers recognise a worker only in exactly this form. The path is relative to dist/.
  if (!node) return new Worker(new URL("./thread.js", import.meta.url), { type: "module" });

  // A worker would inherit flags such as --input-type, and crash on them.
  const thread = new node.Worker(new URL("./thread.js", import.meta.url), { execArgv: [] });
  const worker: PoolWorker = {
    onmessage: null,
    onerror: null,
    postMessage: (message, transfer) => thread.postMessage(message, transfer),
    terminate: () => thread.terminate(),
    unref: () => thread.unref(),
  };
  thread.on("message", (data) => worker.onmessage?.({ data } as MessageEvent));
  thread.on("error", () => worker.onerror?.(new Event("error") as ErrorEvent));
  return worker;
}
