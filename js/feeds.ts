// Matches the names and values that a caller gives with a model's signature. The core compares dtypes and
// shapes.
import { classOf, describeSignatures, describeType, describeValue } from "./describe.js";
import type { GpuDestination } from "./engine/accelerator.js";
import { FirecrestError } from "./errors.js";
import { copyMap, mapFault } from "./maps.js";
import type { Signature, Value } from "./public_types.js";
import type { Tensor } from "./tensor.js";
import { isOnGpu, tensorFault, typeFault } from "./tensor_checks.js";

function refuse(message: string): never {
  throw new FirecrestError("INVALID_INPUT", message);
}

/** The feeds in the order of the inputs. Those at the positions in `kept` may be left out. */
export function orderFeeds(feeds: unknown, inputs: readonly Signature[], kept: ReadonlySet<number>): Value[] {
  const refuseNames = (fault: string) => refuse(`${fault}; its inputs are ${describeSignatures(inputs)}.`);
  if (classOf(feeds) !== "Object") {
    refuseNames(`The model takes an object of tensors by name, not ${describeValue(feeds)}`);
  }
  const given = new Map<string, unknown>(Object.entries(feeds as object));
  const values = inputs.map(({ name }) => given.get(name));
  for (const { name } of inputs) given.delete(name);
  for (const name of given.keys()) refuseNames(`The model has no input "${name}"`);

  return inputs.map((input, index) => {
    const value = values[index];
    if (value === undefined || value === null) {
      return input.optional || kept.has(index)
        ? null
        : refuseNames(`The model's input "${input.name}" is missing`);
    }
    const fault = valueFault(value, input);
    if (fault) refuse(`Input "${input.name}" ${fault}; the model expects ${describeType(input)}.`);
    return value as Value;
  });
}

function valueFault(value: unknown, input: Signature): string | undefined {
  if (isOnGpu(value))
    return isContainer(input) ? "is on the GPU, where only a plain tensor can be" : typeFault(value);
  return input.sequence ? sequenceFault(value, input) : itemFault(value, input);
}

export function isContainer({ keys, sequence, optional }: Signature): boolean {
  return Boolean(keys ?? sequence ?? optional);
}

function itemFault(value: unknown, input: Signature): string | undefined {
  return input.keys ? mapFault(value, input) : tensorFault(value);
}

function sequenceFault(value: unknown, input: Signature): string | undefined {
  if (!Array.isArray(value))
    return `is ${describeValue(value)}, not an array of ${input.keys ? "maps" : "tensors"}`;
  for (const [index, item] of value.entries()) {
    const fault = itemFault(item, input);
    if (fault) return `at index ${index} ${fault}`;
  }
  return undefined;
}

/** The positions of the named outputs, each once. */
export function findOutputs(names: readonly string[], outputs: readonly Signature[]): number[] {
  return Array.from(new Set(names), (name) => {
    const index = outputs.findIndex((output) => output.name === name);
    if (index < 0)
      refuse(`The model has no output "${name}"; its outputs are ${describeSignatures(outputs)}.`);
    return index;
  });
}

/** By position. Each must be among the outputs that are `computed`. */
export function findGpuOutputs(
  destinations: Readonly<Record<string, GpuDestination>>,
  outputs: readonly Signature[],
  computed: readonly number[],
): Map<number, GpuDestination> {
  return new Map(
    Object.entries(destinations).map(([name, destination]) => {
      const [index] = findOutputs([name], outputs) as [number];
      const output = outputs[index] as Signature;
      if (!computed.includes(index)) refuse(`gpuOutputs names "${name}", which this run does not compute.`);
      if (isContainer(output) || output.dtype === "string")
        refuse(`Output "${name}" (${describeType(output)}) cannot stay on the GPU.`);
      return [index, destination];
    }),
  );
}

/** A value that shares no memory with the original, but for a GPU buffer. */
export function copyValue(value: Value, { keys }: Signature): Value {
  if (isOnGpu(value)) return { dtype: value.dtype, shape: [...value.shape], buffer: value.buffer };
  const copy = (item: unknown) => (keys ? copyMap(item) : copyTensor(item as Tensor));
  return (Array.isArray(value) ? value.map(copy) : value && copy(value)) as Value;
}

function copyTensor({ dtype, shape, data }: Tensor): Tensor {
  // A Buffer's own `slice` shares its memory.
  const copy = Array.isArray(data) ? [...data] : Uint8Array.prototype.slice.call(data);
  return { dtype, shape: [...shape], data: copy };
}
