import { throwIfAborted } from "../abort.js";
import type { Engine, EngineFacts, RunRequest, RunResult } from "../engine/engine.js";
import { copyValue } from "../feeds.js";
import type { Stats } from "../public_types.js";
import { startTimeout } from "../timeout.js";
import type { ModelWorker } from "./model_worker.js";

/** An aborted run hears of it only between two steps, and a stranger's model may have a step that takes hours. */
const STOPPING_MILLISECONDS = 1000;

/** Passes a model's calls on to the worker that holds it. */
export class WorkerEngine implements Engine {
  readonly isInWorker = true;
  readonly device = undefined;
  #running: Promise<RunResult> | undefined;

  constructor(
    private readonly worker: ModelWorker,
    readonly facts: EngineFacts,
  ) {}

  async run({ inputs, outputs, profile, signal }: RunRequest): Promise<RunResult> {
    throwIfAborted(signal);
    // Cloning would take all of the buffer behind a view, share a shared one, and miss a class's getters.
    const copies = this.facts.inputs.map((input, index) => copyValue(inputs[index] ?? null, input));
    const abort = () => this.worker.channel.notify("abort");
    signal?.addEventListener("abort", abort);
    try {
      this.#running = this.worker.call("run", { inputs: copies, outputs, profile });
      return await this.#running;
    } catch (error) {
      // The signal's reason has not crossed.
      if (Object(error).code === "ABORTED") throwIfAborted(signal);
      throw error;
    } finally {
      this.#running = undefined;
      signal?.removeEventListener("abort", abort);
    }
  }

  reset(): Promise<void> {
    return this.worker.call("reset");
  }

  stats(): Promise<Stats> {
    return this.worker.call("stats");
  }

  abandon(): Promise<void> {
    return this.dispose();
  }

  async dispose(): Promise<void> {
    if (this.#running) {
      const cancelTimeout = startTimeout(() => this.worker.terminate(), STOPPING_MILLISECONDS);
      await this.#running.then(cancelTimeout, cancelTimeout);
    }
    await this.worker.call("dispose").catch(() => {});
    await (this.facts.threads > 1 ? this.worker.retire() : this.worker.terminate());
  }
}
