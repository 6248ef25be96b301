// The device that sessions share. In this API a tensor on the GPU passes from one session to another and outlives
// both, so no model can own the device.
import { describeValue } from "../describe.js";
import { hostGpu } from "../host_gpu.js";
import { hasMethod } from "../tensor_checks.js";
import type { Env } from "./env.js";

/** The limits that firecrest does better with, past the least that WebGPU promises. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
] as const;

let shared: GPUDevice | Promise<GPUDevice> | undefined;

export function hasSharedDevice(): boolean {
  return shared !== undefined;
}

export function useDevice(device: GPUDevice): void {
  if (!hasMethod(device, "createBuffer"))
    throw new TypeError(`env.webgpu.device must be a GPUDevice, not ${describeValue(device)}.`);
  shared = device;
}

/** The device itself once there is one: ONNX Runtime's types give a promise, but many apps do not await it. */
export function sharedDevice(flags: Env.WebGpuFlags): GPUDevice | Promise<GPUDevice> {
  if (shared) return shared;
  const request = requestDevice(flags);
  const replace = (old: typeof shared, next: typeof shared) => {
    if (shared === old) shared = next;
  };
  request.then(
    (device) => {
      replace(request, device);
      device.lost.then(() => replace(device, undefined));
    },
    () => replace(request, undefined),
  );
  shared = request;
  return request;
}

/** An adapter gives only one device, so those that have are not asked again. */
const spentAdapters = new WeakSet<GPUAdapter>();

export async function findAdapter(flags: Env.WebGpuFlags): Promise<GPUAdapter> {
  if (flags.adapter && !spentAdapters.has(flags.adapter)) return flags.adapter;
  const { powerPreference = "high-performance", forceFallbackAdapter = false } = flags;
  const adapter = await hostGpu(import.meta.url).requestAdapter({ powerPreference, forceFallbackAdapter });
  if (!adapter) throw new Error("WebGPU has no adapter.");
  return adapter;
}

async function requestDevice(flags: Env.WebGpuFlags): Promise<GPUDevice> {
  const adapter = await findAdapter(flags);
  spentAdapters.add(adapter);
  flags.adapter = adapter;
  // An app's own shaders on this device may use what ONNX Runtime's device has.
  const features: GPUFeatureName[] = ["timestamp-query", "shader-f16", "subgroups"];
  return adapter.requestDevice({
    requiredFeatures: features.filter((name) => adapter.features.has(name)),
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
  });
}
