// The entry point of dist/webgpu.js, which is fetched only for a model that runs on the GPU.
import type { Accelerator, FoundAdapter } from "../js/engine/accelerator.js";
import { WebGpuAccelerator } from "./accelerator.js";
import { Gpu } from "./gpu.js";

export async function openAccelerator(source: GPUDevice | FoundAdapter): Promise<Accelerator> {
  return new WebGpuAccelerator("adapter" in source ? await Gpu.request(source.adapter) : new Gpu(source));
}
