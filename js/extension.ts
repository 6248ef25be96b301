// What `load` needs of the objects of firecrest/graph, whose code is in a script of its own.
import type { CustomShader } from "./engine/accelerator.js";
import type { CustomOperator } from "./public_types.js";
import type { Instance } from "./wasm/instance.js";

/** A custom operator. */
export interface Extension extends CustomOperator, CustomShader {
  /** Defines it in a model's instance of the full binary. Gives the instance's list of them, which decompositions may lengthen. */
  install(instance: Instance): readonly CustomShader[];
}

export interface SavedGraph {
  /** A .crest file, and the custom operators that it uses. */
  saveForLoad(): { bytes: Uint8Array; operators: CustomOperator[] };
}
