import { type Dispatch, type Fault, partsOf, type Tensor } from "./dispatch.js";
import { FirecrestError } from "./errors.js";
import type { Gpu } from "./gpu.js";
import type { Pipeline, Pipelines } from "./pipelines.js";
import { Store, USAGE } from "./store.js";
import { assemble } from "./wgsl/assemble.js";

let launchCount = 0;

/** One of a step's dispatches, with the uniforms and the bind group that it keeps from run to run. */
export class Launch {
  readonly id = ++launchCount;
  pipeline!: Pipeline;
  tensors: Tensor[] = [];
  groups = 0;
  fault: Fault | undefined;

  readonly #uniforms: Store;
  #unwrittenUniforms: Uint32Array | undefined;
  #bindGroup: GPUBindGroup | undefined;
  /** What the bind group was made of. */
  #bound: unknown[] = [];

  constructor(
    private readonly gpu: Gpu,
    readonly label: string,
  ) {
    this.#uniforms = new Store(gpu, USAGE.uniform | USAGE.copyDestination);
  }

  update(dispatch: Dispatch, pipelines: Pipelines): void {
    const { shader, tensors, uniforms } = assemble(dispatch, this.id);
    const bindings = shader.readCount + shader.writeCount;
    if (bindings > this.gpu.maxBindings) {
      throw new FirecrestError(
        "OUT_OF_MEMORY",
        `The operands of ${this.label} take ${bindings} buffers of at most ${this.gpu.partBytes} bytes, ` +
          `and the device binds only ${this.gpu.maxBindings} at once.`,
      );
    }
    this.pipeline = pipelines.get(shader);
    this.tensors = tensors;
    this.groups = dispatch.groups;
    this.fault = dispatch.fault;
    this.#unwrittenUniforms = uniforms;
  }

  /** Its pipeline must be compiled, and its stores large enough. */
  encode(pass: GPUComputePassEncoder, faults: Store): void {
    if (this.#unwrittenUniforms) this.#uniforms.fill(this.#unwrittenUniforms);
    this.#unwrittenUniforms = undefined;
    pass.setPipeline(this.pipeline.compiled as GPUComputePipeline);
    pass.setBindGroup(0, this.#currentBindGroup(faults));
    const limit = this.gpu.maxGroupsPerAxis;
    const layers = Math.ceil(this.groups / limit ** 2);
    const rows = Math.ceil(this.groups / layers / limit);
    pass.dispatchWorkgroups(Math.ceil(this.groups / layers / rows), rows, layers);
  }

  #currentBindGroup(faults: Store): GPUBindGroup {
    const buffers = [this.#uniforms.buffers[0]];
    for (const tensor of this.tensors) buffers.push(...tensor.store.buffers.slice(0, partsOf(tensor)));
    if (this.fault) buffers.push(faults.buffers[0]);
    const { layout } = this.pipeline;
    const parts = [layout, ...buffers];
    if (!this.#bindGroup || parts.some((part, index) => part !== this.#bound[index])) {
      const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
      this.#bindGroup = this.gpu.device.createBindGroup({ layout, entries });
      this.#bound = parts;
    }
    return this.#bindGroup;
  }

  destroy(): void {
    this.#uniforms.destroy();
  }
}
