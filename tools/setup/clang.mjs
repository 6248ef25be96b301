// The native compiler for fuzzing, since libFuzzer comes only with Clang.
import { createCondaPrefix } from "./conda.mjs";
import { installOnce } from "./install.mjs";

const LLVM_VERSION = "21.1.8";

/** Returns its prefix. */
export function ensureClang() {
  // llvm-tools has the symbolizer, without which a report shows only addresses.
  const packages = ["clangxx", "compiler-rt", "llvm-tools"].map((name) => `${name}=${LLVM_VERSION}`);
  return installOnce(`clang-${LLVM_VERSION}`, (folder) => createCondaPrefix(folder, packages));
}
