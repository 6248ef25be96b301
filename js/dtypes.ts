interface DataByDType {
  float32: Float32Array;
  float64: Float64Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  bool: Uint8Array;
  string: string[];
  float16: Uint16Array;
  bfloat16: Uint16Array;
  float8e4m3fn: Uint8Array;
  float8e4m3fnuz: Uint8Array;
  float8e5m2: Uint8Array;
  float8e5m2fnuz: Uint8Array;
  float8e8m0: Uint8Array;
  float4e2m1: Uint8Array;
  int4: Uint8Array;
  uint4: Uint8Array;
  int2: Uint8Array;
  uint2: Uint8Array;
}

/** The type of a tensor's elements. */
export type DType = keyof DataByDType;

/**
 * The array that holds elements of a dtype. Floats of under 32 bits are bit patterns, and types of under
 * 8 bits are packed as in ONNX, with the first element in the lowest bits.
 */
export type TensorData<D extends DType = DType> = DataByDType[D];

/** @internal */
export type NumericDType = Exclude<DType, "string">;

/** @internal */
export interface Storage {
  array: { new (contents: number | ArrayBuffer): TensorData<NumericDType>; name: string };
  /** Another class of array whose bytes mean the same. */
  alias?: string;
  /** Whether the array holds bit patterns rather than the values themselves. */
  encoded?: true;
  perByte?: number;
}

const float8: Storage = { array: Uint8Array, encoded: true };
const fourBits: Storage = { array: Uint8Array, encoded: true, perByte: 2 };
const twoBits: Storage = { array: Uint8Array, encoded: true, perByte: 4 };

/**
 * Where dtypes share a class of array, the first is the one that such an array has by default.
 * @internal
 */
export const STORAGE: Record<NumericDType, Storage> = {
  float32: { array: Float32Array },
  float64: { array: Float64Array },
  int8: { array: Int8Array },
  int16: { array: Int16Array },
  int32: { array: Int32Array },
  int64: { array: BigInt64Array },
  uint8: { array: Uint8Array, alias: "Uint8ClampedArray" },
  uint16: { array: Uint16Array },
  uint32: { array: Uint32Array },
  uint64: { array: BigUint64Array },
  bool: { array: Uint8Array },
  float16: { array: Uint16Array, alias: "Float16Array", encoded: true },
  bfloat16: { array: Uint16Array, encoded: true },
  float8e4m3fn: float8,
  float8e4m3fnuz: float8,
  float8e5m2: float8,
  float8e5m2fnuz: float8,
  float8e8m0: float8,
  float4e2m1: fourBits,
  int4: fourBits,
  uint4: fourBits,
  int2: twoBits,
  uint2: twoBits,
};

/** @internal */
export function isDType(name: unknown): name is DType {
  return name === "string" || (typeof name === "string" && Object.hasOwn(STORAGE, name));
}
