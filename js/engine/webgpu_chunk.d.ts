/** webgpu/index.ts, which the build makes a file of its own. */
declare module "firecrest:webgpu" {
  export function openAccelerator(
    source: GPUDevice | GPUAdapter,
  ): Promise<import("./accelerator.js").Accelerator>;
}
