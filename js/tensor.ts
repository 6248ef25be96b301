import { describeValue } from "./describe.js";
import { type DType, isDType, type NumericDType, STORAGE, type TensorData } from "./dtypes.js";
import { FirecrestError } from "./errors.js";
import { isArrayFor, tensorFault } from "./tensor_checks.js";

/** Any object of this form is a tensor. Elements are in row-major order. It needs no disposal. */
export interface Tensor<D extends DType = DType> {
  readonly dtype: D;
  readonly shape: readonly number[];
  readonly data: TensorData<D>;
}

/** A float16 input whose data is a `Float16Array`. */
export interface Float16Tensor {
  readonly dtype: "float16";
  readonly shape: readonly number[];
  readonly data: ArrayBufferView & { readonly [Symbol.toStringTag]: "Float16Array" };
}

type Element = number | bigint | boolean | string;

const DTYPE_OF_PRIMITIVE: Record<string, DType> = { bigint: "int64", boolean: "bool", string: "string" };

/**
 * Makes a tensor, and checks that its parts agree.
 *
 * @param data A typed array that suits the dtype is shared. Other values are converted into a new array.
 * @param shape By default `[data.length]`, or `[]` for a single value.
 * @param dtype By default that of the typed array; numbers are float32, bigints int64 and booleans bool.
 * @example tensor([101, 7592, 102], [1, 3], "int64")
 */
export function tensor<D extends DType = DType>(
  data: Element | ArrayLike<Element>,
  shape?: readonly number[],
  dtype?: D,
): Tensor<D> {
  const isSingle = Object(data) !== data;
  const elements = (isSingle ? [data] : data) as ArrayLike<Element>;
  if (!Array.isArray(elements) && !(ArrayBuffer.isView(elements) && "length" in elements)) {
    refuse(`has ${describeValue(data)} as its data, not an array`);
  }
  const chosen = dtype ?? defaultDType(elements);
  if (!isDType(chosen)) refuse(`has the unknown dtype ${describeValue(chosen)}`);
  const result = {
    dtype: chosen,
    shape: shape ?? (isSingle ? [] : [elements.length]),
    data: chosen === "string" ? elements : toTypedArray(elements, chosen),
  };
  const fault = tensorFault(result);
  if (fault) refuse(fault);
  return result as Tensor<D>;
}

function refuse(fault: string): never {
  throw new FirecrestError("INVALID_ARGUMENT", `The tensor ${fault}.`);
}

function defaultDType(elements: ArrayLike<Element>): DType {
  const numeric = Object.keys(STORAGE) as NumericDType[];
  return (
    numeric.find((dtype) => isArrayFor(dtype, elements)) ??
    DTYPE_OF_PRIMITIVE[typeof elements[0]] ??
    "float32"
  );
}

function toTypedArray(elements: ArrayLike<Element>, dtype: NumericDType): TensorData {
  const { array, encoded } = STORAGE[dtype];
  if (isArrayFor(dtype, elements)) {
    if (elements instanceof (array as typeof Uint8Array)) return elements;
    return new (array as typeof Uint8Array)(
      elements.buffer as ArrayBuffer,
      elements.byteOffset,
      elements.length,
    );
  }
  // Plain numbers could be meant as values or as bit patterns.
  if (encoded) refuse(`has dtype ${dtype}, so its data must be a ${array.name} of bit patterns`);

  const data = new array(elements.length);
  const isFloat = dtype.startsWith("float");
  const toStored = dtype.endsWith("int64") ? BigInt : Number;
  for (let index = 0; index < data.length; index++) {
    const element = elements[index] as Element;
    const isNumeric =
      typeof element === "number" || typeof element === "bigint" || typeof element === "boolean";
    if (isNumeric && (isFloat || Number.isInteger(Number(element)))) {
      const stored = toStored(element);
      data[index] = stored;
      // Typed arrays wrap silently.
      if (isFloat || (dtype === "bool" ? stored === 0 || stored === 1 : data[index] === stored)) continue;
    }
    refuse(`has ${describeValue(element)} at index ${index}, which ${dtype} cannot hold`);
  }
  return data;
}
