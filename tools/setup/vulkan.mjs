// A software Vulkan driver, on which Node's WebGPU runs where there is no GPU.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createCondaPrefix } from "./conda.mjs";
import { installOnce } from "./install.mjs";

const MESA_VERSION = "26.2.3";

/** Variables that trade the speed of shaders for that of compiling them, which is all of a small model's time. */
export const QUICK_SHADER_COMPILING = {
  GALLIVM_PERF: "nopt",
  LP_NATIVE_VECTOR_WIDTH: "128",
  LP_NUM_THREADS: "0",
};

/** Returns the variables that make a new process use it. */
export async function ensureSoftwareVulkan() {
  const prefix = await installOnce(`lavapipe-${MESA_VERSION}`, (folder) =>
    createCondaPrefix(folder, [`mesa-lavapipe=${MESA_VERSION}`, "libvulkan-loader=1"]),
  );
  const drivers = join(prefix, "share/vulkan/icd.d");
  return { VK_ICD_FILENAMES: join(drivers, readdirSync(drivers)[0]), LD_LIBRARY_PATH: join(prefix, "lib") };
}
