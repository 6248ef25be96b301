// WebGPU's entry point: the browser's own, or that of the npm package in Node.
import { nodeModules } from "./environment.js";

/** Its devices stop working once it has been collected. */
let nodeGpu: GPU | undefined;

/** @param ownFile The URL or path of a file of this package, from which Node looks for the other. */
export function hostGpu(ownFile: string): GPU {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  const load = nodeModules()?.("node:module").createRequire(ownFile);
  if (!load) throw new Error("This browser lacks WebGPU, or the page is not in a secure context.");
  try {
    nodeGpu ??= load("webgpu").create([]) as GPU;
    return nodeGpu;
  } catch (cause) {
    throw new Error('Node needs the npm package "webgpu", and version 20.19, 22.12 or later.', { cause });
  }
}
