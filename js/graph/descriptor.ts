// Adds to what the core says of an operator the conventions that only JavaScript has.
import type { Descriptor } from "./types.js";

export interface CoreDescriptor extends Omit<Descriptor, "attributes" | "givesList"> {
  attributes: Omit<Descriptor["attributes"][number], "takesDType">[];
}

/** ONNX gives a dtype by its number, and tells such an attribute from other integers only by its name. */
const DTYPE_ATTRIBUTE = /^(to|(output_)?d(ata)?type)$/;

export function completeDescriptor(core: CoreDescriptor): Descriptor {
  return {
    ...core,
    attributes: core.attributes.map((attribute) => ({
      ...attribute,
      takesDType: attribute.kind === "int" && DTYPE_ATTRIBUTE.test(attribute.name),
    })),
    givesList: core.outputs.some(
      ({ arity }, index) => arity !== "optional" && (index > 0 || arity !== "required"),
    ),
  };
}
