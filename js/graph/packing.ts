// Tensors and attributes as they cross to the core and back.
import { describeList, describeValue } from "../describe.js";
import { isDType, STORAGE } from "../dtypes.js";
import { FirecrestError } from "../errors.js";
import { isListOf, refuse } from "../option_rules.js";
import type { Tensor } from "../tensor.js";
import { tensorFault } from "../tensor_checks.js";
import { toCoreTensor } from "../wasm/core_tensor.js";
import { decodeText } from "../wasm/text.js";
import type { PackedAttribute, PackedTensor } from "./core_calls.js";
import type { AttributeKind, AttributeValue, Descriptor, Size } from "./types.js";

/** `role` begins the message for what is no tensor. */
export function packTensor(value: unknown, role: string): PackedTensor {
  const fault = tensorFault(value);
  if (fault) refuse(`${role} ${fault}.`);
  const { data } = value as Tensor;
  return { ...toCoreTensor(value as Tensor, () => 0), texts: Array.isArray(data) ? data : [] };
}

/** The tensor shares the bytes. */
export function unpackTensor({ dtype, shape, bytes, texts = [] }: PackedTensor): Tensor {
  if (dtype === "string") return { dtype, shape, data: (texts as Uint8Array[]).map(decodeText) };
  const array = STORAGE[dtype].array as typeof Uint8Array;
  const length = bytes.length / array.BYTES_PER_ELEMENT;
  return {
    dtype,
    shape,
    data: new array(bytes.buffer as ArrayBuffer, length ? bytes.byteOffset : 0, length),
  };
}

const isInteger = (value: unknown) =>
  typeof value === "bigint"
    ? BigInt.asIntN(64, value) === value
    : typeof value === "boolean" || Number.isSafeInteger(value);
const isNumber = (value: unknown) => typeof value === "number";
const isString = (value: unknown) => typeof value === "string";

const packIntegers = (value: unknown) =>
  new Uint8Array(BigInt64Array.from([value].flat() as number[], BigInt).buffer);
const packFloats = (value: unknown) => new Uint8Array(Float32Array.from([value].flat() as number[]).buffer);
const unpackIntegers = ({ buffer }: Uint8Array) =>
  Array.from(new BigInt64Array(buffer), (item) => (Number.isSafeInteger(Number(item)) ? Number(item) : item));
const unpackFloats = ({ buffer }: Uint8Array) => Array.from(new Float32Array(buffer));

interface Codec {
  expected: string;
  accepts(value: unknown): boolean;
  pack?(value: unknown): unknown;
  unpack(packed: never): AttributeValue | undefined;
}

const CODECS: Record<Exclude<AttributeKind, "graph">, Codec> = {
  int: {
    expected: "an integer",
    accepts: isInteger,
    pack: packIntegers,
    unpack: (bytes) => unpackIntegers(bytes)[0],
  },
  float: {
    expected: "a number",
    accepts: isNumber,
    pack: packFloats,
    unpack: (bytes) => unpackFloats(bytes)[0],
  },
  string: { expected: "a string", accepts: isString, unpack: decodeText },
  ints: {
    expected: "an array of integers",
    accepts: (value) => isListOf(value, isInteger),
    pack: packIntegers,
    unpack: unpackIntegers,
  },
  floats: {
    expected: "an array of numbers",
    accepts: (value) => isListOf(value, isNumber),
    pack: packFloats,
    unpack: unpackFloats,
  },
  strings: {
    expected: "an array of strings",
    accepts: (value) => isListOf(value, isString),
    unpack: (texts: Uint8Array[]) => texts.map(decodeText),
  },
  tensor: {
    expected: "a tensor",
    accepts: (value) => !tensorFault(value),
    pack: (value) => packTensor(value, "The attribute"),
    unpack: unpackTensor,
  },
  sizes: { expected: "made by the optimiser", accepts: () => false, unpack: (sizes: Size[]) => sizes },
};

/** `owner` is the operator's type. */
export function packAttribute(
  owner: string,
  name: string,
  kind: keyof typeof CODECS,
  value: unknown,
): PackedAttribute {
  const { expected, accepts, pack } = CODECS[kind];
  if (!accepts(value)) {
    const message = `The attribute "${name}" of ${owner} is ${describeList(value)}; it must be ${expected}.`;
    throw new FirecrestError("INVALID_EDIT", message);
  }
  return { name, kind, value: pack ? pack(value) : value };
}

export function packAttributes(
  { type, attributes: known }: Descriptor,
  attributes: unknown,
  numberOfBody: (body: unknown, role: string) => number,
): PackedAttribute[] {
  if (typeof attributes !== "object" || attributes === null || Array.isArray(attributes))
    refuse(`The attributes of ${type} are ${describeValue(attributes)}, not an object.`);
  return Object.entries(attributes).flatMap(([name, value]) => {
    const { kind, takesDType } = known.find((attribute) => attribute.name === name) ?? {};
    if (!kind) {
      const names = known.map((attribute) => attribute.name).join(", ") || "none";
      throw new FirecrestError("INVALID_EDIT", `${type} has no attribute "${name}"; it has ${names}.`);
    }
    if (value === undefined) return [];
    if (takesDType && isDType(value)) return { name, kind, value };
    if (kind !== "graph") return packAttribute(type, name, kind, value);
    return { name, kind, value: numberOfBody(value, `The attribute "${name}" of ${type}`) };
  });
}

/** A body is copied only when it is asked for. */
export function unpackAttributes(
  packed: PackedAttribute[],
  copyBody?: (name: string) => AttributeValue,
): Record<string, AttributeValue> {
  const attributes = {};
  for (const { name, kind, value } of packed) {
    const property =
      kind === "graph" ? { get: () => copyBody?.(name) } : { value: CODECS[kind].unpack(value as never) };
    Object.defineProperty(attributes, name, { ...property, enumerable: true });
  }
  return Object.freeze(attributes);
}
