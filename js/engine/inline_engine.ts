import { throwIfAborted } from "../abort.js";
import { yieldToEventLoop } from "../environment.js";
import { FirecrestError } from "../errors.js";
import type { Backend, Signature, Stats, Value } from "../public_types.js";
import { isOnGpu } from "../tensor_checks.js";
import type { Instance } from "../wasm/instance.js";
import { readOutput, writeInput } from "../wasm/values.js";
import type { Accelerator } from "./accelerator.js";
import type { Engine, RunRequest, RunResult, StateLink } from "./engine.js";

/** Browsers call a task long from 50 ms, and a slice overruns by its last step. */
const SLICE_MILLISECONDS = 30;

/** Runs a model on the calling thread. */
export class InlineEngine implements Engine {
  /** The loss of the state, where the run that it happened in had been aborted and so could not tell. */
  #untoldFailure: FirecrestError | undefined;

  constructor(
    private readonly instance: Instance,
    readonly inputs: readonly Signature[],
    readonly outputs: readonly Signature[],
    readonly state: readonly StateLink[],
    readonly backend: Backend,
    readonly threads: number,
    private readonly importedOperators: number,
    private readonly gpu: Accelerator | undefined,
  ) {}

  get device(): GPUDevice | undefined {
    return this.gpu?.device;
  }

  async run(request: RunRequest): Promise<RunResult> {
    const { gpu } = this;
    if (!gpu) return this.#run(request);
    const untold = this.#untoldFailure;
    this.#untoldFailure = undefined;
    if (untold) throw untold;
    const { generation } = gpu.core;
    try {
      gpu.beginRun(this.outputs, request.gpuOutputs);
      return await this.#run(request);
    } catch (error) {
      const cause = (await gpu.abandonRun()) ?? error;
      if (gpu.core.generation === generation || this.state.length === 0) throw error;
      await this.reset();
      const { code, message } = cause as FirecrestError;
      const failure = new FirecrestError(code, `${message} The model's state has been reset.`, { cause });
      if (request.signal?.aborted) this.#untoldFailure = failure;
      throw failure;
    }
  }

  async #run({ inputs, outputs, profile, signal }: RunRequest): Promise<RunResult> {
    const { instance, gpu } = this;
    throwIfAborted(signal);
    instance.call("begin", outputs, profile);
    for (const [index, signature] of this.inputs.entries())
      this.#feed(index, signature, inputs[index] ?? null);
    while (!instance.call("advance", SLICE_MILLISECONDS)) {
      await Promise.all([gpu?.flush(), yieldToEventLoop()]);
      throwIfAborted(signal);
    }
    const steps = profile ? instance.call("timings") : [];
    gpu?.addTimes(steps);
    return {
      outputs: outputs.map((index) => {
        const signature = this.outputs[index] as Signature;
        return [signature.name, gpu?.takeOutput(index) ?? readOutput(instance, index, signature)];
      }),
      steps,
    };
  }

  #feed(index: number, signature: Signature, value: Value): void {
    if (isOnGpu(value)) {
      this.gpu?.feed(signature.name, value, this.instance.call("feedOnGpu", index, value));
    } else if (value || signature.optional) {
      writeInput(this.instance, index, signature, value);
    }
  }

  async reset(): Promise<void> {
    this.#untoldFailure = undefined;
    this.instance.call("reset");
  }

  async stats(): Promise<Stats> {
    const { optimizedOperators, tunedSteps, referenceSteps, gpuSteps, ...memory } =
      this.instance.call("stats");
    return {
      operators: { imported: this.importedOperators, optimized: optimizedOperators },
      steps: { cpu: tunedSteps, webgpu: gpuSteps, reference: referenceSteps },
      ...memory,
      workingBytes: memory.workingBytes + (this.gpu?.workingBytes ?? 0),
    };
  }

  abandon(): Promise<void> {
    return this.instance.dispose();
  }

  async dispose(): Promise<void> {
    await this.instance.dispose();
    this.gpu?.dispose();
  }
}
