// Devices of Node's WebGPU, in a wrapper that watches them and can make them smaller or fail.
import { leastDevice } from "../../../tools/conformance/device.mjs";

export const USAGE = { mapRead: 1, copySource: 4, copyDestination: 8 };

/**
 * `limits` take the place of the device's own, and are enforced. While `state.isFull` holds, each allocation of
 * storage is reported to have failed. `take()` gives what has been counted since it was last called.
 */
export async function watchedDevice(t, { limits = {}, requiredFeatures = [] } = {}) {
  const real = await leastDevice(requiredFeatures);
  t.after(() => real.destroy());
  const ownLimits = new Proxy(limits, { get: (given, name) => given[name] ?? real.limits[name] });
  const state = { isFull: false, sources: [], liveBuffers: new Set() };
  const scopes = [];
  let counts = {};
  const count = (name, amount = 1) => Object.assign(counts, { [name]: (counts[name] ?? 0) + amount });
  const demand = (holds, what) => {
    if (!holds) throw new Error(`${what} is past the device's limit.`);
  };
  /** Calls `before` with the arguments of each call of a method, and `after` with its result. */
  const watch = (object, name, before, after = () => {}) => {
    const method = object[name].bind(object);
    object[name] = (...parameters) => {
      before(...parameters);
      const result = method(...parameters);
      after(result);
      return result;
    };
  };

  const { queue } = real;
  watch(queue, "submit", () => count("submits"));
  watch(queue, "writeBuffer", (_buffer, _at, _data, _offset, size) => count("bytesWritten", size));
  watch(real, "createComputePipelineAsync", () => count("pipelines"));
  watch(real, "createShaderModule", ({ code }) => state.sources.push(code));
  watch(real, "createBindGroup", ({ entries }) => {
    count("bindGroups");
    demand(entries.length - 1 <= ownLimits.maxStorageBuffersPerShaderStage, "A number of bindings");
    demand(entries.length <= ownLimits.maxBindingsPerBindGroup, "A bind group");
    for (const { resource } of entries)
      demand(resource.buffer.size <= ownLimits.maxStorageBufferBindingSize, "A binding");
  });
  watch(
    real,
    "createBuffer",
    () => {
      count("buffers");
      const scope = scopes.findLast(({ filter }) => filter === "out-of-memory");
      if (state.isFull && scope) scope.error = { message: "No room." };
    },
    (buffer) => {
      state.liveBuffers.add(buffer);
      watch(buffer, "destroy", () => state.liveBuffers.delete(buffer));
      watch(buffer, "mapAsync", (_mode, _offset, size) => count("readbacks") && count("bytesRead", size));
    },
  );
  const watchPass = (pass) =>
    watch(pass, "dispatchWorkgroups", (...sizes) => {
      count("dispatches");
      demand(Math.max(...sizes) <= ownLimits.maxComputeWorkgroupsPerDimension, "A number of workgroups");
    });
  watch(
    real,
    "createCommandEncoder",
    () => {},
    (encoder) => watch(encoder, "beginComputePass", () => {}, watchPass),
  );
  watch(real, "pushErrorScope", (filter) => scopes.push({ filter }));

  const replaced = {
    queue,
    limits: ownLimits,
    async popErrorScope() {
      const { error } = scopes.pop();
      return (await real.popErrorScope()) ?? error ?? null;
    },
  };
  const device = new Proxy(replaced, {
    get: (own, name) => own[name] ?? (typeof real[name] === "function" ? real[name].bind(real) : real[name]),
  });
  const take = () => {
    const taken = counts;
    counts = {};
    return taken;
  };
  return { device, state, take };
}

export function bufferWith(device, data) {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: USAGE.copySource | USAGE.copyDestination,
  });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** A float32 tensor on the GPU, read back. */
export async function readBack(device, { dtype, shape, buffer }) {
  const size = 4 * shape.reduce((count, each) => count * each, 1);
  const staging = device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyDestination });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(1);
  return { dtype, shape, data: new Float32Array(staging.getMappedRange().slice(0)) };
}
