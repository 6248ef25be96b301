import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import { Channel } from "./channel.js";
import type { OwnerMethods, WorkerMethods } from "./protocol.js";
import { type SpawnedWorker, spawnWorker } from "./spawn.js";

/** Chromium never frees a worker that is terminated while its own workers are ending. */
const THREADS_ENDING_MILLISECONDS = 1000;

const disposed = () => new FirecrestError("DISPOSED", "The model has been disposed.");

/** A model's worker, from outside. Once it has died, every call rejects. */
export class ModelWorker {
  readonly channel: Channel<OwnerMethods, WorkerMethods>;
  readonly #worker: SpawnedWorker;

  constructor(url: string) {
    this.#worker = spawnWorker(url, "firecrest");
    this.channel = new Channel(this.#worker);
    const crash = (event: Event) => {
      event.preventDefault();
      const cause = (event as ErrorEvent).message ?? event.type;
      this.terminate(
        new FirecrestError("CRASHED", `The model's worker died (${cause}). Load the model again to go on.`),
      );
    };
    this.#worker.onerror = crash;
    this.#worker.onmessageerror = crash;
  }

  /** One at a time. Node exits between them. */
  async call<Name extends keyof WorkerMethods>(
    method: Name,
    ...parameters: Parameters<WorkerMethods[Name]>
  ): Promise<Awaited<ReturnType<WorkerMethods[Name]>>> {
    this.#worker.keepAlive?.(true);
    try {
      return await this.channel.call(method, ...parameters);
    } finally {
      this.#worker.keepAlive?.(false);
    }
  }

  /** Terminates a worker that may have had threads. */
  async retire(): Promise<void> {
    if (nodeModules()) return this.terminate();
    this.channel.close(disposed());
    setTimeout(() => this.terminate(), THREADS_ENDING_MILLISECONDS);
  }

  async terminate(reason = disposed()): Promise<void> {
    this.channel.close(reason);
    await this.#worker.terminate();
  }
}
