// Where the files are that the package fetches for itself.
import { describeCause } from "./describe.js";
import { FirecrestError } from "./errors.js";
import { resolveUrl } from "./sources/origin.js";

/**
 * Bundlers find a file only by a literal `new URL`, relative to dist/. In this form they copy a script as it is,
 * where with `new Worker` or `import` around it they would bundle it, and might mix the application in.
 */
const PACKAGED = {
  baseline: () => new URL("./firecrest-baseline.wasm", import.meta.url),
  relaxed: () => new URL("./firecrest-relaxed.wasm", import.meta.url),
  "full-baseline": () => new URL("./firecrest-full-baseline.wasm", import.meta.url),
  "full-relaxed": () => new URL("./firecrest-full-relaxed.wasm", import.meta.url),
  worker: () => new URL("./firecrest-worker.js", import.meta.url),
  webgpu: () => new URL("./firecrest-webgpu.js", import.meta.url),
};

export const MISSING_FILE_ADVICE =
  "Serve node_modules/firecrest/dist/firecrest-* from a folder, and give its URL as the option runtimeFolder.";

export function runtimeFileUrl(file: keyof typeof PACKAGED, folder: string | URL | undefined): string {
  if (folder !== undefined) {
    const url = resolveUrl(folder);
    const extension = file === "worker" || file === "webgpu" ? "js" : "wasm";
    url.pathname = url.pathname.replace(/\/?$/, `/firecrest-${file}.${extension}`);
    return url.href;
  }
  try {
    // Up to version 7, Vite's development server moves a package's script away from its other files.
    return PACKAGED[file]().href.replace("/node_modules/.vite/deps/", "/node_modules/firecrest/dist/");
  } catch (cause) {
    const fault = `The runtime's files cannot be found, as the bundle has no import.meta.url (${describeCause(cause)}).`;
    throw new FirecrestError("UNAVAILABLE", `${fault} ${MISSING_FILE_ADVICE}`, { cause });
  }
}
