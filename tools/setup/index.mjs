// What the other tools use of set-up. Each `ensure` function fetches its thing on first use only.

export {
  ensureChromium,
  ensureFirefox,
  ensureWebKit,
  launchChromium,
  SOFTWARE_WEBGPU_FLAGS,
} from "./browsers.mjs";
export { ensureCMake } from "./build_tools.mjs";
export { cacheFolder, repositoryRoot } from "./folders.mjs";
export { installOnce, sha256, withLock } from "./install.mjs";
export { ensureModernNode } from "./node.mjs";
export { ensureNpmProject } from "./npm_project.mjs";
export { ensurePackages } from "./packages.mjs";
export { outputOf, run, runTool, runToStderr } from "./programs.mjs";
export { ensurePython } from "./python.mjs";
export { ensureSoftwareVulkan, QUICK_SHADER_COMPILING } from "./vulkan.mjs";
