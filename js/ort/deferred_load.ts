// Stands in for "../index.js" in dist/ort.cjs, which cannot `require` an ES module on Node 20.
import type { LoadOptions, Model, Source } from "../index.js";

export async function load(source: Source, options: LoadOptions): Promise<Model> {
  return (await import("../index.js")).load(source, options);
}
