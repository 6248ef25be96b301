// Decides whether a model gets the GPU, and only then fetches the code for it.
import { describeCause } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { hostGpu } from "../host_gpu.js";
import type { Accelerator, OpenAccelerator } from "./accelerator.js";

/** Below this, the CPU is expected to finish before compiling shaders and waiting for the GPU have paid off. */
const WORTHWHILE_MODEL_BYTES = 32 << 20;

/** Not every implementation admits that it is a fallback. */
const SOFTWARE_ADAPTERS = /swiftshader|llvmpipe|lavapipe|software|basic render/i;

/** For a caller who has asked for WebGPU. */
export async function demandGpu(chunkUrl: string, device: GPUDevice | undefined): Promise<Accelerator> {
  try {
    return await open(chunkUrl, device ?? (await findAdapter(chunkUrl)));
  } catch (cause) {
    throw new FirecrestError("UNAVAILABLE", `WebGPU is not available: ${describeCause(cause)}`, { cause });
  }
}

/** For `backend: "auto"`. Nothing means the CPU. */
export async function considerGpu(chunkUrl: string, modelBytes: number): Promise<Accelerator | undefined> {
  if (modelBytes < WORTHWHILE_MODEL_BYTES) return undefined;
  try {
    const adapter = await findAdapter(chunkUrl);
    const { isFallbackAdapter, vendor, architecture, device, description } = adapter.info;
    const isSoftware =
      isFallbackAdapter || SOFTWARE_ADAPTERS.test(vendor + architecture + device + description);
    return isSoftware ? undefined : await open(chunkUrl, adapter);
  } catch {
    return undefined;
  }
}

/** Throws unless nearly all of a model's steps are on the GPU. Otherwise threads would serve it better. */
export function checkWorthGpu(steps: { gpuSteps: number; tunedSteps: number; referenceSteps: number }): void {
  if (steps.gpuSteps < 10 * (steps.tunedSteps + steps.referenceSteps))
    throw new FirecrestError("UNAVAILABLE", "Too many of the model's steps have no shader.");
}

async function open(chunkUrl: string, source: GPUDevice | GPUAdapter): Promise<Accelerator> {
  const chunk: { openAccelerator: OpenAccelerator } = await import(chunkUrl);
  return chunk.openAccelerator(source, FirecrestError);
}

async function findAdapter(chunkUrl: string): Promise<GPUAdapter> {
  const adapter = await hostGpu(chunkUrl).requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("there is no adapter.");
  return adapter;
}
