import type { Gpu } from "./gpu.js";

/** The value of `GPUShaderStage.COMPUTE`. */
const COMPUTE_STAGE = 4;

/** WGSL whose binding 0 is its uniforms. The buffers that it reads come next, and then those that it writes. */
export interface Shader {
  source: string;
  readCount: number;
  writeCount: number;
}

export interface Pipeline {
  layout: GPUBindGroupLayout;
  /** Absent until `compiling` has settled, and for good if that has failed. */
  compiled?: GPUComputePipeline;
  compiling: Promise<unknown>;
}

const pipelinesOfDevices = new WeakMap<GPUDevice, Map<string, Pipeline>>();

/** Compiles each shader in the background, once for all models on a device. */
export class Pipelines {
  readonly #bySource: Map<string, Pipeline>;
  #compiling: Promise<unknown>[] = [];

  constructor(private readonly gpu: Gpu) {
    this.#bySource = pipelinesOfDevices.get(gpu.device) ?? new Map();
    pipelinesOfDevices.set(gpu.device, this.#bySource);
  }

  get(shader: Shader): Pipeline {
    let pipeline = this.#bySource.get(shader.source);
    if (!pipeline) {
      pipeline = this.gpu.checked(() => this.#compile(shader));
      this.#bySource.set(shader.source, pipeline);
      // A failure may pass, as lack of memory does.
      this.#compiling.push(pipeline.compiling.catch(() => this.#bySource.delete(shader.source)));
    }
    return pipeline;
  }

  /** Those that were begun since the last call, whether or not they are about to run. */
  takeCompiling(): Promise<unknown>[] {
    return this.#compiling.splice(0);
  }

  #compile({ source, readCount, writeCount }: Shader): Pipeline {
    const { device } = this.gpu;
    const types = [
      "uniform",
      ...Array(readCount).fill("read-only-storage"),
      ...Array(writeCount).fill("storage"),
    ];
    // An automatic layout would leave out the bindings that a shader happens not to use.
    const layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } })),
    });
    const pipeline: Pipeline = {
      layout,
      compiling: device
        .createComputePipelineAsync({
          layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
          compute: { module: device.createShaderModule({ code: source }), entryPoint: "main" },
        })
        .then((compiled) => Object.assign(pipeline, { compiled })),
    };
    return pipeline;
  }
}
