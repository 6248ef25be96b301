// The inputs of a new operator, and the dtypes that numbers among them take.
import { describeList } from "../describe.js";
import type { DType } from "../dtypes.js";
import { tensor } from "../index.js";
import { isListOf, refuse } from "../option_rules.js";
import type { PackedOperand } from "./core_calls.js";
import type { Link } from "./link.js";
import { packTensor } from "./packing.js";
import type { Descriptor, Port } from "./types.js";
import { Variable } from "./variable.js";

type Numbers = number | bigint | (number | bigint)[];

/** The floats that have no typed array of their values, and the least magnitude that each makes infinite. */
const OVERFLOWS: Partial<Record<DType, number>> = { float16: 65520, bfloat16: 3.39e38 };

const isNumber = (value: unknown) => typeof value === "number" || typeof value === "bigint";

export function packOperands(link: Link, inputs: unknown[], descriptor: Descriptor): PackedOperand[] {
  const { type, inputs: ports, takesContainers } = descriptor;
  const portOf = (index: number) => ports[index] ?? ports.at(-1);
  const roleOf = (index: number) => `Input ${ports[index] ? `"${ports[index].name}"` : index} of ${type}`;
  const isNumbers = (input: unknown): input is Numbers =>
    isNumber(input) || (isListOf(input, isNumber) && !(takesContainers && (input as []).length === 0));
  /** Inputs with the same result have the same dtype. */
  const groupOf = (index: number) =>
    portOf(index)?.arity === "mixed" ? index : (portOf(index)?.like ?? Math.min(index, ports.length - 1));

  const dtypes = inputs.map((input): DType | undefined => Object([input].flat()[0]).dtype);
  const usual = dtypes.find((dtype) => dtype && dtype !== "bool");
  return inputs.map((input, index) => {
    const role = roleOf(index);
    if (input == null) return null;
    if (input instanceof Variable) return link.idOf(input, role);
    if (isNumbers(input)) {
      const bound = dtypes.find((dtype, other) => dtype && groupOf(other) === groupOf(index));
      const packed = packNumbers(input, bound ? [bound] : candidates(input, portOf(index), usual), role);
      dtypes[index] = packed.dtype;
      return packed;
    }
    const packGiven = (value: unknown) => {
      const packed = packTensor(value, role);
      return { dtype: packed.dtype, tensor: packed };
    };
    return Array.isArray(input)
      ? { dtype: usual ?? "float32", items: Array.from(input, packGiven) }
      : packGiven(input);
  });
}

/** In order of preference. Lists are mostly axes and sizes, and a single number goes with the other inputs. */
function candidates(numbers: Numbers, port: Port | undefined, usual: DType | undefined): DType[] {
  const allowed = port?.dtypes ?? ["float32"];
  const preferred: (DType | undefined)[] =
    typeof numbers === "number" ? [usual, "float32", "int64"] : ["int64", usual, "float32"];
  const found = preferred.filter((dtype): dtype is DType => allowed.includes(dtype as DType));
  return found.length > 0 ? found : allowed.slice(0, 1);
}

/** As the first of the dtypes that can hold them. */
function packNumbers(numbers: Numbers, dtypes: DType[], role: string): PackedOperand & { dtype: DType } {
  for (const dtype of dtypes) {
    const limit = OVERFLOWS[dtype];
    const magnitudes = [numbers].flat().map((number) => Math.abs(Number(number)));
    if (limit && magnitudes.some((magnitude) => magnitude >= limit && magnitude < Infinity)) continue;
    try {
      return { dtype, tensor: packTensor(tensor(numbers, undefined, limit ? "float64" : dtype), role) };
    } catch {
      // The next may do.
    }
  }
  return refuse(`${role} is ${describeList(numbers)}, which cannot be made ${dtypes.join(" or ")}.`);
}
