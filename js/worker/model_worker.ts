import { FirecrestError } from "../errors.js";
import { Channel } from "./channel.js";
import type { OwnerMethods, WorkerMethods } from "./protocol.js";
import { type SpawnedWorker, spawnWorker } from "./spawn.js";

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

  async terminate(reason = new FirecrestError("DISPOSED", "The model has been disposed.")): Promise<void> {
    this.channel.close(reason);
    await this.#worker.terminate();
  }
}
