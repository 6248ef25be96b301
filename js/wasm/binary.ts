// Chooses, fetches and compiles the WebAssembly binary, once for all models.
import { describeCause } from "../describe.js";
import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import { MISSING_FILE_ADVICE, runtimeFileUrl } from "../runtime.js";
import { requireOk } from "../sources/http.js";

type InstructionSet = "baseline" | "relaxed";
/** The lean binary has the operators of common vision, text and speech models. */
export type Edition = "lean" | "full";

/** (module (func (param v128) (result v128) (f32x4.relaxed_madd (local.get 0) (local.get 0) (local.get 0)))) */
const RELAXED_SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0,
  253, 133, 2, 11,
];

/** Browsers have no class of error for it. */
const FORBIDDEN_BY_POLICY = /Content Security|CSP|unsafe-eval/i;

const modules = new Map<string, Promise<WebAssembly.Module>>();

export async function compiledModule(
  edition: Edition,
  simd: "auto" | InstructionSet = "auto",
  folder?: string | URL,
): Promise<WebAssembly.Module> {
  const instructions = chooseInstructionSet(simd);
  const url = runtimeFileUrl(edition === "lean" ? instructions : `full-${instructions}`, folder);
  let module = modules.get(url);
  if (!module) {
    module = compile(new URL(url)).catch((cause) => {
      // The next load tries again.
      modules.delete(url);
      const advice = FORBIDDEN_BY_POLICY.test(String(cause))
        ? "Add 'wasm-unsafe-eval' to the script-src of the Content-Security-Policy."
        : MISSING_FILE_ADVICE;
      const message = `The runtime ${url} could not be loaded: ${describeCause(cause).replace(/\.?\s*$/, ".")} ${advice}`;
      throw new FirecrestError("UNAVAILABLE", message, { cause });
    });
    modules.set(url, module);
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
  const { body } = requireOk(await fetch(url));
  // Streaming compilation insists on a content type that many servers do not send.
  return WebAssembly.compileStreaming(
    new Response(body, { headers: { "Content-Type": "application/wasm" } }),
  );
}
