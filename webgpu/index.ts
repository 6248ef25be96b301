// The entry point of dist/webgpu.js, which is fetched only for a model that runs on the GPU.
import type { Accelerator } from "../js/engine/accelerator.js";
import { WebGpuAccelerator } from "./accelerator.js";
import { Gpu } from "./gpu.js";

export async function openAccelerator(source: GPUDevice | GPUAdapter): Promise<Accelerator> {
  return new WebGpuAccelerator("requestDevice" in source ? await Gpu.request(source) : new Gpu(source));
}
