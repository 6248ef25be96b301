import { FirecrestError } from "../errors.js";

const PAGES_PER_MEBIBYTE = 16;
/** As linked in wasm/CMakeLists.txt. */
const INITIAL_MEBIBYTES = 16;
const LARGEST_MAXIMUM_MEBIBYTES = 4096;
const SMALLEST_MAXIMUM_MEBIBYTES = 64;

/** A shared memory reserves its maximum at once, which iOS refuses, as does any browser with many of them. */
export function createMemory(): WebAssembly.Memory {
  let cause: unknown;
  for (let maximum = LARGEST_MAXIMUM_MEBIBYTES; maximum >= SMALLEST_MAXIMUM_MEBIBYTES; maximum /= 2) {
    try {
      return new WebAssembly.Memory({
        initial: INITIAL_MEBIBYTES * PAGES_PER_MEBIBYTE,
        maximum: maximum * PAGES_PER_MEBIBYTE,
        shared: true,
      });
    } catch (error) {
      cause = error;
    }
  }
  const message = "There is no memory for another model. Dispose of those that are no longer in use.";
  throw new FirecrestError("OUT_OF_MEMORY", message, { cause });
}
