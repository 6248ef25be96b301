import createModule, { type Core, type CoreError, type CoreMethods, type GlueThreads } from "firecrest:glue";
import { describeCause } from "../describe.js";
import { type ErrorCode, FirecrestError } from "../errors.js";
import { createMemory } from "./memory.js";
import { decodeText } from "./text.js";
import { Threads } from "./threads.js";

/** One model's WebAssembly instance, with its memory and threads. */
export class Instance {
  /** Once the instance has ended, nothing here refers to its memory, and every call throws the reason. */
  #state: { core: Core; threads: Threads } | FirecrestError;

  private constructor(core: Core, pool: GlueThreads) {
    this.#state = { core, threads: new Threads(pool, (cause) => this.#crash(cause)) };
  }

  static async create(module: WebAssembly.Module): Promise<Instance> {
    const wasmMemory = createMemory();
    const glue = await new Promise<Awaited<ReturnType<typeof createModule>>>((resolve, reject) => {
      createModule({
        wasmMemory,
        instantiateWasm(imports, receive) {
          WebAssembly.instantiate(module, imports)
            .then((instance) => receive(instance, module))
            .catch(reject);
        },
      }).then(resolve, reject);
    }).catch((cause) => {
      throw new FirecrestError("UNAVAILABLE", `The runtime could not start: ${describeCause(cause)}`, {
        cause,
      });
    });
    return new Instance(new glue.Core(), glue.PThread);
  }

  /** Calls into the core, and throws what fails there as a FirecrestError. */
  call<Name extends keyof CoreMethods>(
    name: Name,
    ...parameters: Parameters<CoreMethods[Name]>
  ): ReturnType<CoreMethods[Name]> {
    const { core } = this.#liveState();
    let result: ReturnType<CoreMethods[Name]> | CoreError;
    try {
      result = Reflect.apply(core[name], core, parameters);
    } catch (cause) {
      // The core returns its errors, so this is a trap, and the heap can no longer be trusted.
      this.#crash(cause);
      throw this.#state;
    }
    if (result instanceof Error)
      throw new FirecrestError(decodeText(result.code) as ErrorCode, result.message);
    return result;
  }

  /** Returns how many threads there are, the calling one included. */
  async startThreads(wanted: number, workerUrl: string | undefined): Promise<number> {
    return workerUrl ? 1 + (await this.#liveState().threads.start(wanted - 1, workerUrl)) : 1;
  }

  async dispose(): Promise<void> {
    if (this.#state instanceof FirecrestError) return;
    const { core, threads } = this.#state;
    this.#state = new FirecrestError("DISPOSED", "The model has been disposed.");
    try {
      // This ends the pool's threads. Browsers take seconds to terminate a worker that is asleep in one.
      if (!threads.isEmpty) core.delete();
    } catch {
      // A trap here has nothing left to harm.
    }
    await threads.terminate();
  }

  #crash(cause: unknown): void {
    if (this.#state instanceof FirecrestError) return;
    this.#state.threads.terminate();
    const message = `The model's runtime crashed (${describeCause(cause)}). Load the model again to go on.`;
    this.#state = new FirecrestError("CRASHED", message, { cause });
  }

  #liveState(): { core: Core; threads: Threads } {
    if (this.#state instanceof FirecrestError) throw this.#state;
    return this.#state;
  }
}
