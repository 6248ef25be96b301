// The entry point of dist/firecrest-webgpu.js, which is fetched only for a model that runs on the GPU.
import type { OpenAccelerator } from "../js/engine/accelerator.js";
import { WebGpuAccelerator } from "./accelerator.js";
import { useErrorClass } from "./errors.js";
import { Gpu } from "./gpu.js";

export const openAccelerator: OpenAccelerator = async (source, errorClass) => {
  useErrorClass(errorClass);
  return new WebGpuAccelerator("requestDevice" in source ? await Gpu.request(source) : new Gpu(source));
};
