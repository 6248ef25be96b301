/** @type {GPU | undefined} Its devices stop working once it has been collected. */
let gpu;

/**
 * A device with only the limits that WebGPU promises. Many models can share it, and requesting one takes longer
 * than a small model's run.
 * @param {GPUFeatureName[]} requiredFeatures
 */
export async function leastDevice(requiredFeatures = []) {
  gpu ??= (await import("webgpu")).create([]);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error("There is no WebGPU adapter. `npm test` sets up a software one.");
  return adapter.requestDevice({ requiredFeatures });
}
