// Reading and copying the buffers of tensors on the GPU.

/** Node has no `GPUBufferUsage`. */
export const USAGE = { mapRead: 1, copySource: 4, copyDestination: 8, storage: 128 };
const MAP_MODE_READ = 1;

const GROUP_SIZE = 64;
const MOST_GROUPS = 1024;

const COPY_SHADER = `
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> destination: array<u32>;
@compute @workgroup_size(${GROUP_SIZE})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var i = id.x; i < arrayLength(&source); i += groups.x * ${GROUP_SIZE}) { destination[i] = source[i]; }
}`;

const copyPipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

export const inWholeWords = (bytes: number) => 4 * Math.ceil(bytes / 4);

export async function readBuffer(device: GPUDevice, buffer: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
  const size = inWholeWords(bytes);
  const staging = device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyDestination });
  try {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_MODE_READ);
    return staging.getMappedRange().slice(0, bytes);
  } finally {
    staging.destroy();
  }
}

/** ONNX Runtime binds a caller's buffers to its shaders, so they may have no usage but `STORAGE`. */
export function copyByShader(device: GPUDevice, from: GPUBuffer, to: GPUBuffer, bytes: number): void {
  const size = inWholeWords(bytes);
  if (size === 0) return;
  let pipeline = copyPipelines.get(device);
  if (!pipeline) {
    const module = device.createShaderModule({ code: COPY_SHADER });
    pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
    copyPipelines.set(device, pipeline);
  }
  const entries = [from, to].map((buffer, binding) => ({ binding, resource: { buffer, size } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.min(Math.ceil(size / 4 / GROUP_SIZE), MOST_GROUPS));
  pass.end();
  device.queue.submit([encoder.finish()]);
}
