// The files that prove that earlier versions of the .crest format stay readable.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tensor } from "firecrest";

export const GOLDEN_FOLDER = join(import.meta.dirname, "../golden");
/** For each fused operator NAME.crest, and in NAME.json its inputs and expected outputs. */
export const FUSED_FOLDER = join(GOLDEN_FOLDER, "fused");

export function writeValues(name, values) {
  const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);
  writeFileSync(join(FUSED_FOLDER, `${name}.json`), JSON.stringify(values, plain));
}

export function readValues(name) {
  const typed = (_, value) => (value.dtype ? tensor(value.data, value.shape, value.dtype) : value);
  return JSON.parse(readFileSync(join(FUSED_FOLDER, `${name}.json`), "utf8"), typed);
}
