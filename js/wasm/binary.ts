// Chooses, fetches and compiles the WebAssembly binary, once for all models.
import { describeCause } from "../describe.js";
import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import { fetchOk } from "../sources/http.js";

type InstructionSet = "baseline" | "relaxed";
/** The lean binary has the operators of common vision, text and speech models. */
export type Edition = "lean" | "full";

/** (module (func (param v128) (result v128) (f32x4.relaxed_madd (local.get 0) (local.get 0) (local.get 0)))) */
const RELAXED_SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0,
  253, 133, 2, 11,
];

/** Bundlers find an asset only by a literal `new URL`. Paths are relative to dist/. */
const BINARY_URLS: Record<Edition, Record<InstructionSet, () => URL>> = {
  lean: {
    baseline: () => new URL("./firecrest-baseline.wasm", import.meta.url),
    relaxed: () => new URL("./firecrest-relaxed.wasm", import.meta.url),
  },
  full: {
    baseline: () => new URL("./firecrest-full-baseline.wasm", import.meta.url),
    relaxed: () => new URL("./firecrest-full-relaxed.wasm", import.meta.url),
  },
};

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function compiledModule(simd: "auto" | InstructionSet, edition: Edition): Promise<WebAssembly.Module> {
  const url = BINARY_URLS[edition][chooseInstructionSet(simd)]();
  let module = modules.get(url.href);
  if (!module) {
    module = compile(url).catch((cause) => {
      // The next load tries again.
      modules.delete(url.href);
      const message = `The runtime ${url} could not be loaded: ${describeCause(cause)}`;
      throw new FirecrestError("UNAVAILABLE", message, { cause });
    });
    modules.set(url.href, module);
  }
  return module;
}

function chooseInstructionSet(simd: "auto" | InstructionSet): InstructionSet {
  if (typeof WebAssembly === "undefined") {
    throw new FirecrestError("UNAVAILABLE", "WebAssembly is missing or turned off here.");
  }
  if (simd === "baseline") return simd;
  if (WebAssembly.validate(Uint8Array.from(RELAXED_SIMD_PROBE))) return "relaxed";
  if (simd === "auto") return "baseline";
  throw new FirecrestError("UNAVAILABLE", 'This JavaScript engine has no relaxed SIMD; use simd: "auto".');
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  const fs = url.protocol === "file:" && nodeModules()?.("node:fs");
  if (fs) return WebAssembly.compile(fs.readFileSync(url));
  const { body } = await fetchOk(url);
  // Streaming compilation insists on a content type that many servers do not send.
  return WebAssembly.compileStreaming(
    new Response(body, { headers: { "Content-Type": "application/wasm" } }),
  );
}
