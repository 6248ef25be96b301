// Maps as callers see them, and as the core does: a tensor of keys and one of values.
import { classOf, describeValue } from "./describe.js";
import type { MapEntry, ModelMap, Signature } from "./public_types.js";
import { type Tensor, tensor } from "./tensor.js";

type Entries = [key: unknown, value: unknown][];

function entriesOf(map: unknown): Entries {
  return classOf(map) === "Map" ? [...(map as Map<unknown, unknown>)] : Object.entries(map as object);
}

function isInt64(value: unknown): boolean {
  return typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}

/** The keys of an object are strings, even where they were written as integers. */
function asKey(key: unknown, { keys }: Signature): unknown {
  return keys === "int64" && typeof key === "string" && /^-?\d+$/.test(key) ? BigInt(key) : key;
}

function suits(value: unknown, dtype: string | undefined): boolean {
  return dtype === "int64" ? isInt64(value) : typeof value === (dtype === "string" ? "string" : "number");
}

/** What keeps a value from being this input's map, as the rest of a sentence about it; nothing if it is one. */
export function mapFault(map: unknown, signature: Signature): string | undefined {
  if (!["Map", "Object"].includes(classOf(map))) return `is ${describeValue(map)}, not a Map or an object`;
  for (const [key, value] of entriesOf(map)) {
    if (!suits(asKey(key, signature), signature.keys)) return `has the key ${describeValue(key)}`;
    if (!suits(value, signature.dtype)) return `has ${describeValue(value)} at ${describeValue(key)}`;
  }
  return undefined;
}

export function copyMap(map: unknown): ModelMap {
  return new Map(entriesOf(map) as [MapEntry, MapEntry][]);
}

export function splitMap(map: unknown, signature: Signature): { keys: Tensor; values: Tensor } {
  const entries = entriesOf(map);
  const keys = entries.map(([key]) => asKey(key, signature) as MapEntry);
  const values = entries.map(([, value]) => value as MapEntry);
  return {
    keys: tensor(keys, undefined, signature.keys),
    values: tensor(values, undefined, signature.dtype),
  };
}

export function joinMap(keys: Tensor, values: Tensor): ModelMap {
  const at = ({ data }: Tensor, index: number) => {
    const element = data[index] as MapEntry;
    return typeof element === "bigint" && Number.isSafeInteger(Number(element)) ? Number(element) : element;
  };
  return new Map(
    Array.from({ length: keys.data.length }, (_, index) => [at(keys, index), at(values, index)]),
  );
}
