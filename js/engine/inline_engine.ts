import { throwIfAborted } from "../abort.js";
import { yieldToEventLoop } from "../environment.js";
import type { Backend, Signature, Stats } from "../public_types.js";
import type { Instance } from "../wasm/instance.js";
import { readOutput, writeInput } from "../wasm/values.js";
import type { Engine, RunRequest, RunResult, StateLink } from "./engine.js";

/** Browsers call a task long from 50 ms, and a slice overruns by its last step. */
const SLICE_MILLISECONDS = 30;

/** Runs a model on the calling thread. */
export class InlineEngine implements Engine {
  constructor(
    private readonly instance: Instance,
    readonly inputs: readonly Signature[],
    readonly outputs: readonly Signature[],
    readonly state: readonly StateLink[],
    readonly backend: Backend,
    readonly threads: number,
    private readonly importedOperators: number,
  ) {}

  async run({ inputs, outputs, profile, signal }: RunRequest): Promise<RunResult> {
    const { instance } = this;
    throwIfAborted(signal);
    instance.call("begin", outputs, profile);
    for (const [index, signature] of this.inputs.entries()) {
      const value = inputs[index] ?? null;
      if (value || signature.optional) writeInput(instance, index, signature, value);
    }
    while (!instance.call("advance", SLICE_MILLISECONDS)) {
      await yieldToEventLoop();
      throwIfAborted(signal);
    }
    return {
      outputs: outputs.map((index) => {
        const signature = this.outputs[index] as Signature;
        return [signature.name, readOutput(instance, index, signature)];
      }),
      steps: profile ? instance.call("timings") : [],
    };
  }

  async reset(): Promise<void> {
    this.instance.call("reset");
  }

  async stats(): Promise<Stats> {
    const { optimizedOperators, tunedSteps, referenceSteps, ...memory } = this.instance.call("stats");
    return {
      operators: { imported: this.importedOperators, optimized: optimizedOperators },
      steps: { cpu: tunedSteps, webgpu: 0, reference: referenceSteps },
      ...memory,
    };
  }

  dispose(): Promise<void> {
    return this.instance.dispose();
  }
}
