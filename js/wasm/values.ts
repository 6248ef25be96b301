// Copies inputs into an instance and outputs out of it.
import type { CoreTensor } from "firecrest:glue";
import { STORAGE } from "../dtypes.js";
import { FirecrestError } from "../errors.js";
import type { Signature, Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import type { Instance } from "./instance.js";
import { decodeText, encodeText } from "./text.js";

export function writeInput(instance: Instance, index: number, signature: Signature, value: Value): void {
  if (signature.sequence || signature.optional) {
    const items = value && [value].flat().map((item) => toCore(instance, item));
    instance.call("feedContainer", index, items);
  } else {
    instance.call("feed", index, toCore(instance, value as Tensor));
  }
}

export function readOutput(instance: Instance, index: number, signature: Signature): Value {
  if (!signature.sequence && !signature.optional) return fromCore(instance, instance.call("output", index));
  const items = instance.call("outputContainer", index)?.map((item) => fromCore(instance, item));
  return (signature.sequence ? items : items?.[0]) ?? null;
}

function toCore(instance: Instance, { dtype, shape, data }: Tensor): CoreTensor {
  let array: ArrayBufferView;
  if (Array.isArray(data)) {
    array = Uint32Array.from(data, (text) => instance.call("intern", encodeText(text)));
  } else {
    // Kernels rely on true being exactly 1.
    array = dtype === "bool" ? (data as Uint8Array).map(Math.sign) : data;
  }
  // A detached buffer reads as empty, but allows no new view.
  const bytes = array.byteLength ? new Uint8Array(array.buffer, array.byteOffset, array.byteLength) : EMPTY;
  return { dtype, shape, bytes };
}

const EMPTY = new Uint8Array();

function fromCore(instance: Instance, { dtype, shape, bytes }: CoreTensor): Tensor {
  const buffer = copyOf(bytes);
  const data =
    dtype === "string"
      ? Array.from(new Uint32Array(buffer), (handle) => decodeText(instance.call("text", handle)))
      : new STORAGE[dtype].array(buffer);
  return { dtype, shape, data };
}

function copyOf(bytes: Uint8Array): ArrayBuffer {
  try {
    return bytes.slice().buffer;
  } catch (cause) {
    const message = `There is no memory for an output of ${bytes.length} bytes.`;
    throw new FirecrestError("OUT_OF_MEMORY", message, { cause });
  }
}
