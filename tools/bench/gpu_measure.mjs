// Measures one engine's WebGPU backend on one model. Runs in a fresh page.
import { readTensors } from "../models/tensors.mjs";
import { GPU_ENGINES } from "./engines.mjs";
import { measureWarm } from "./measure.mjs";
import { pack } from "./packing.mjs";

/**
 * @typedef {object} GpuJob
 * @property {keyof typeof GPU_ENGINES} engine
 * @property {import("./engines.mjs").Source} source
 * @property {string} inputFolder
 * @property {import("../models/tensors.mjs").StoredTensors} inputs
 * @property {number} seconds
 * @property {boolean} countsOnly Runs no shader, and so gives no outputs.
 */

/**
 * @typedef {object} GpuScore Of a warm run.
 * @property {string} adapter
 * @property {number} dispatches
 * @property {number} transferredBytes To the GPU and back, with uniforms.
 * @property {number | undefined} runMs None on a software adapter, whose times say nothing about a GPU.
 * @property {import("./packing.mjs").Packed | undefined} outputs
 */

/**
 * @param {GpuJob} job
 * @returns {Promise<GpuScore>}
 */
export default async function measureOnGpu({ engine, source, inputFolder, inputs, seconds, countsOnly }) {
  const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) throw new Error("Chromium has no WebGPU adapter.");
  if (countsOnly) disableShaders();
  const feeds = await readTensors(inputFolder, inputs);
  const model = await GPU_ENGINES[engine].load(source, 1);
  await model.run(feeds);
  const timing =
    info.isFallbackAdapter || countsOnly
      ? undefined
      : await measureWarm(model, feeds, { seconds, checksNextToken: false });
  // Only now, since counting takes time.
  const counts = countWork();
  const results = await model.run(feeds);
  const outputs = countsOnly ? undefined : pack(results);
  return { adapter: `${info.vendor} ${info.architecture}`, ...counts, runMs: timing?.runMs, outputs };
}

function disableShaders() {
  GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};
  GPUComputePassEncoder.prototype.dispatchWorkgroupsIndirect = () => {};
}

/** Its result goes on counting what any code in this page asks of WebGPU. */
function countWork() {
  const counts = { dispatches: 0, transferredBytes: 0 };
  /** @type {(type: { prototype: any }, method: string, figure: keyof typeof counts, amount: (self: any, ...parameters: any[]) => number) => void} */
  const watch = ({ prototype }, method, figure, amount) => {
    const original = prototype[method];
    prototype[method] = function (/** @type {unknown[]} */ ...parameters) {
      counts[figure] += amount(this, ...parameters);
      return original.apply(this, parameters);
    };
  };
  watch(GPUComputePassEncoder, "dispatchWorkgroups", "dispatches", () => 1);
  watch(GPUComputePassEncoder, "dispatchWorkgroupsIndirect", "dispatches", () => 1);
  watch(
    GPUQueue,
    "writeBuffer",
    "transferredBytes",
    (_queue, _buffer, _at, data, offset = 0, size = undefined) => {
      const unit = data.BYTES_PER_ELEMENT ?? 1;
      return size === undefined ? data.byteLength - offset * unit : size * unit;
    },
  );
  watch(
    GPUBuffer,
    "getMappedRange",
    "transferredBytes",
    (buffer, offset = 0, size = buffer.size - offset) => size,
  );
  return counts;
}
