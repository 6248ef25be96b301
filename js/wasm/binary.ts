// Chooses, fetches and compiles the WebAssembly binary, once for all models.
import { untilAborted } from "../abort.js";
import { describeCause } from "../describe.js";
import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import type { InstructionSet, LoadOptions } from "../public_types.js";
import { MISSING_FILE_ADVICE, runtimeFileUrl } from "../runtime.js";
import { requireOk } from "../sources/http.js";

/** The lean binary has the operators of common vision, text and speech models. */
export type Edition = "lean" | "full";

/** (module (func (param v128) (result v128) (f32x4.relaxed_madd (local.get 0) (local.get 0) (local.get 0)))) */
const RELAXED_SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0,
  253, 133, 2, 11,
];

/** Browsers have no class of error for it. */
const FORBIDDEN_BY_POLICY = /Content Security|CSP|unsafe-eval/i;

interface Compilation {
  module: Promise<WebAssembly.Module>;
  download: AbortController;
  /** The loads that have wanted it and have not been aborted while they waited. */
  users: number;
}

const compilations = new Map<string, Compilation>();

export async function compiledModule(
  edition: Edition,
  { simd, runtimeFolder, signal }: LoadOptions,
): Promise<WebAssembly.Module> {
  const instructions = chooseInstructionSet(simd);
  const url = runtimeFileUrl(edition === "lean" ? instructions : `full-${instructions}`, runtimeFolder);
  const compilation = compilations.get(url) ?? startCompiling(url);
  compilations.set(url, compilation);
  compilation.users++;
  try {
    return await untilAborted(compilation.module, signal);
  } catch (error) {
    // The next load tries again, also after a download that has stalled.
    if (--compilation.users === 0) {
      compilations.delete(url);
      compilation.download.abort();
    }
    throw error;
  }
}

function startCompiling(url: string): Compilation {
  const download = new AbortController();
  const module = compile(new URL(url), download.signal).catch((cause) => {
    const advice = FORBIDDEN_BY_POLICY.test(String(cause))
      ? "Add 'wasm-unsafe-eval' to the script-src of the Content-Security-Policy."
      : MISSING_FILE_ADVICE;
    const fault = `The runtime ${url} could not be loaded: ${describeCause(cause).replace(/\.?\s*$/, ".")}`;
    throw new FirecrestError("UNAVAILABLE", `${fault} ${advice}`, { cause });
  });
  return { module, download, users: 0 };
}

export function chooseInstructionSet(simd: "auto" | InstructionSet = "auto"): InstructionSet {
  if (typeof WebAssembly === "undefined") {
    throw new FirecrestError("UNAVAILABLE", "WebAssembly is missing or turned off here.");
  }
  if (simd === "baseline") return simd;
  if (WebAssembly.validate(Uint8Array.from(RELAXED_SIMD_PROBE))) return "relaxed";
  if (simd === "auto") return "baseline";
  throw new FirecrestError("UNAVAILABLE", 'This JavaScript engine has no relaxed SIMD; use simd: "auto".');
}

async function compile(url: URL, signal: AbortSignal): Promise<WebAssembly.Module> {
  const fs = url.protocol === "file:" && nodeModules()?.("node:fs");
  if (fs) return WebAssembly.compile(fs.readFileSync(url));
  const { body } = requireOk(await fetch(url, { signal }));
  // Streaming compilation insists on a content type that many servers do not send.
  return WebAssembly.compileStreaming(
    new Response(body, { headers: { "Content-Type": "application/wasm" } }),
  );
}
