import { throwIfAborted } from "../abort.js";
import { yieldToEventLoop } from "../environment.js";
import { FirecrestError } from "../errors.js";
import type { Signature, Stats, Value } from "../public_types.js";
import { isOnGpu } from "../tensor_checks.js";
import type { Instance } from "../wasm/instance.js";
import { readOutput, writeInput } from "../wasm/values.js";
import type { Accelerator } from "./accelerator.js";
import type { Engine, EngineFacts, RunRequest, RunResult } from "./engine.js";

/** Browsers call a task long from 50 ms, and a slice overruns by its last step. */
const SLICE_MILLISECONDS = 30;

/** Runs a model on the calling thread. */
export class InlineEngine implements Engine {
  readonly isInWorker = false;

  constructor(
    private readonly instance: Instance,
    readonly facts: EngineFacts,
    private readonly importedOperators: number,
    private readonly gpu: Accelerator | undefined,
  ) {}

  get device(): GPUDevice | undefined {
    return this.gpu?.device;
  }

  async run(request: RunRequest): Promise<RunResult> {
    const { gpu } = this;
    if (!gpu) return this.#run(request);
    const { generation } = gpu.core;
    try {
      gpu.beginRun(this.facts.outputs, request.gpuOutputs);
      return await this.#run(request);
    } catch (error) {
      const cause = (await gpu.abandonRun()) ?? error;
      if (gpu.core.generation === generation || this.facts.state.length === 0) throw error;
      await this.reset();
      const { code, message } = cause as FirecrestError;
      throw new FirecrestError(code, `${message} The model's state has been reset.`, { cause });
    }
  }

  async #run({ inputs, outputs, profile, signal }: RunRequest): Promise<RunResult> {
    const { instance, gpu } = this;
    throwIfAborted(signal);
    instance.call("begin", outputs, profile);
    for (const [index, signature] of this.facts.inputs.entries())
      this.#feed(index, signature, inputs[index] ?? null);
    while (!instance.call("advance", SLICE_MILLISECONDS)) {
      await Promise.all([gpu?.flush(), yieldToEventLoop()]);
      throwIfAborted(signal);
    }
    const steps = profile ? instance.call("timings") : [];
    gpu?.addTimes(steps);
    return {
      outputs: outputs.map((index) => {
        const signature = this.facts.outputs[index] as Signature;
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
