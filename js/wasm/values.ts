// Copies inputs into an instance and outputs out of it.
import type { CoreContainer, CoreTensor } from "firecrest:glue";
import { STORAGE } from "../dtypes.js";
import { FirecrestError } from "../errors.js";
import { isContainer } from "../feeds.js";
import { splitMap } from "../maps.js";
import type { Signature, Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import { fromCoreContainer, toCoreTensor } from "./core_tensor.js";
import type { Instance } from "./instance.js";
import { decodeText, encodeText } from "./text.js";

export function writeInput(instance: Instance, index: number, signature: Signature, value: Value): void {
  if (isContainer(signature)) {
    instance.call("feedContainer", index, value && containerToCore(instance, [value].flat(), signature));
  } else {
    instance.call("feed", index, toCore(instance, value as Tensor));
  }
}

export function readOutput(instance: Instance, index: number, signature: Signature): Value {
  if (!isContainer(signature)) return fromCore(instance, instance.call("output", index));
  const container = instance.call("outputContainer", index);
  return container && fromCoreContainer(container, signature.sequence, (item) => fromCore(instance, item));
}

function containerToCore(instance: Instance, items: unknown[], signature: Signature): CoreContainer {
  if (!signature.keys) return { items: items.map((item) => toCore(instance, item as Tensor)), keys: [] };
  const maps = items.map((map) => splitMap(map, signature));
  return {
    items: maps.map(({ values }) => toCore(instance, values)),
    keys: maps.map(({ keys }) => toCore(instance, keys)),
  };
}

function toCore(instance: Instance, tensor: Tensor): CoreTensor {
  return toCoreTensor(tensor, (text) => instance.call("intern", encodeText(text)));
}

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
