import type { CoreTensor } from "firecrest:glue";
import { joinMap } from "../maps.js";
import type { Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";

const EMPTY = new Uint8Array();

/** Shares the tensor's bytes where it can. `handleOf` gives what a string is stored as. */
export function toCoreTensor({ dtype, shape, data }: Tensor, handleOf: (text: string) => number): CoreTensor {
  let array: ArrayBufferView;
  if (Array.isArray(data)) {
    array = Uint32Array.from(data, handleOf);
  } else {
    // Kernels rely on true being exactly 1.
    array = dtype === "bool" ? (data as Uint8Array).map(Math.sign) : data;
  }
  // A detached buffer reads as empty, but allows no new view.
  const bytes = array.byteLength ? new Uint8Array(array.buffer, array.byteOffset, array.byteLength) : EMPTY;
  return { dtype, shape, bytes };
}

/** A sequence, a map, or what an optional holds. */
export function fromCoreContainer<Item>(
  { items, keys }: { items: Item[]; keys: Item[] },
  isSequence: boolean | undefined,
  tensorOf: (item: Item) => Tensor,
): Value {
  const values = items.map((item, index) => {
    const itemKeys = keys[index];
    return itemKeys ? joinMap(tensorOf(itemKeys), tensorOf(item)) : tensorOf(item);
  });
  return (isSequence ? values : values[0]) as Value;
}
