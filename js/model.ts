import { throwIfAborted, untilAborted } from "./abort.js";
import type { Engine, RunResult } from "./engine/engine.js";
import { FirecrestError } from "./errors.js";
import { copyValue, findGpuOutputs, findOutputs, orderFeeds } from "./feeds.js";
import { checkRunOptions } from "./options.js";
import type {
  Backend,
  Feeds,
  InstructionSet,
  Model,
  RunOptions,
  Signature,
  Stats,
  StepProfile,
} from "./public_types.js";
import { isOnGpu } from "./tensor_checks.js";

/** Threads are never collected while they run, and they hold the model's memory. */
const forgottenModels = new FinalizationRegistry<Engine>((engine) => void engine.abandon());

/** Checks each call, and passes the calls to the engine one at a time. */
export class QueuedModel implements Model {
  readonly inputs: readonly Signature[];
  readonly outputs: readonly Signature[];
  readonly state: Readonly<Record<string, string>>;
  readonly backend: Backend;
  readonly device: GPUDevice | undefined;
  readonly threads: number;
  readonly worker: boolean;

  readonly #engine: Engine;
  readonly #keptInputs: ReadonlySet<number>;
  readonly #usualOutputs: number[];
  #unfinishedCalls = 0;
  #lastCall: Promise<unknown> = Promise.resolve();
  /** Resolves once every caller so far has an answer. A run that was aborted may still be at work then. */
  #answers: Promise<unknown> = Promise.resolve();
  #disposal: Promise<void> | undefined;

  constructor(
    engine: Engine,
    readonly simd: InstructionSet,
  ) {
    this.#engine = engine;
    const { inputs, outputs, state, backend, threads } = engine.facts;
    this.inputs = freeze(inputs);
    this.outputs = freeze(outputs);
    this.state = Object.freeze(
      Object.fromEntries(state.map(({ output, input }) => [outputs[output]?.name, inputs[input]?.name])),
    );
    this.#keptInputs = new Set(state.map(({ input }) => input));
    this.#usualOutputs = outputs.flatMap(({ name }, index) => (Object.hasOwn(this.state, name) ? [] : index));
    this.backend = backend;
    this.device = engine.device;
    this.threads = threads;
    this.worker = engine.isInWorker;
    forgottenModels.register(this, engine, this);
  }

  async run<Outputs>(feeds: Feeds, options: RunOptions = {}): Promise<Outputs> {
    const { outputs } = await this.#run(feeds, checkRunOptions(options), false);
    return Object.fromEntries(outputs) as Outputs;
  }

  async profile(feeds: Feeds): Promise<StepProfile[]> {
    return (await this.#run(feeds, {}, true)).steps;
  }

  async reset(): Promise<void> {
    this.#throwIfDisposed();
    return this.#enqueue(() => this.#engine.reset());
  }

  async stats(): Promise<Stats> {
    this.#throwIfDisposed();
    return this.#enqueue(() => this.#engine.stats());
  }

  dispose(): Promise<void> {
    forgottenModels.unregister(this);
    const dispose = () => this.#engine.dispose();
    this.#disposal ??= this.worker ? this.#answers.then(dispose) : this.#enqueue(dispose);
    return this.#disposal;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #run(
    feeds: Feeds,
    { outputs: names, gpuOutputs: kept = {}, signal }: RunOptions,
    profile: boolean,
  ): Promise<RunResult> {
    this.#throwIfDisposed();
    throwIfAborted(signal);
    const given = orderFeeds(feeds, this.inputs, this.#keptInputs);
    const outputs = names ? findOutputs(names, this.outputs) : this.#usualOutputs;
    const gpuOutputs = findGpuOutputs(kept, this.outputs, outputs);
    if (!this.device && (gpuOutputs.size > 0 || given.some(isOnGpu))) {
      const message =
        this.backend === "webgpu"
          ? "Tensors on the GPU cannot cross to the model's worker. Load it with worker: false, or with a device."
          : `Tensors can be on the GPU only with backend: "webgpu", and this model runs on "${this.backend}".`;
      throw new FirecrestError("INVALID_ARGUMENT", message);
    }
    // An idle engine takes the feeds at once. Otherwise the caller could change them while they wait.
    const inputs =
      this.#unfinishedCalls === 0
        ? given
        : this.inputs.map((input, index) => copyValue(given[index] ?? null, input));
    let hasBegun = false;
    const begin = () => {
      hasBegun = true;
      return this.#engine.run({ inputs, outputs, gpuOutputs, profile, signal });
    };
    // The engine may finish before it hears of the signal, and a run that rejects must not have moved the state.
    return this.#enqueue(begin, signal, () => !hasBegun || this.#keptInputs.size === 0);
  }

  #enqueue<T>(call: () => Promise<T>, signal?: AbortSignal, mayLeave?: () => boolean): Promise<T> {
    const result = this.#unfinishedCalls++ === 0 ? call() : this.#lastCall.then(call);
    const finish = () => void this.#unfinishedCalls--;
    this.#lastCall = result.then(finish, finish);
    const answer = untilAborted(result, signal, mayLeave);
    // Without its value, so that the last outputs can be collected.
    this.#answers = Promise.allSettled([this.#answers, answer]).then(() => {});
    return answer;
  }

  #throwIfDisposed(): void {
    if (this.#disposal) throw new FirecrestError("DISPOSED", "The model has been disposed.");
  }
}

/** Every run is checked against the signatures, so a caller must not be able to change them. */
function freeze(signatures: readonly Signature[]): readonly Signature[] {
  for (const signature of signatures) Object.freeze(Object.freeze(signature).shape);
  return Object.freeze(signatures);
}
