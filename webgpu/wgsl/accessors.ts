// The functions through which shaders reach a tensor named x, however it is packed and split:
//   x(i)            an element, as its `valueType`
//   x_4(i)          four from there on, unless they have 64 bits
//   x_word(i)       32 bits, whatever the dtype
//   x_set(i, value), x_set_4(i, values), x_set_word(i, bits)
// Elements of fewer than 32 bits are written only in whole words, since two threads must not share one.
import type { DType } from "../../js/dtypes.js";
import { partsOf, type Tensor } from "../dispatch.js";

/** WGSL has no 64-bit types, so those are two words, the low one first. */
export const WIDE = "vec2u";

export function bitsOf(dtype: DType): number {
  return dtype === "bool" ? 8 : Number(/\d+/.exec(dtype)?.[0] ?? 32);
}

export function valueType(dtype: DType): string {
  if (bitsOf(dtype) === 64) return WIDE;
  return dtype.includes("float") ? "f32" : dtype.startsWith("int") ? "i32" : "u32";
}

/** The same bytes as unsigned integers, for kernels that only move them. */
export function asBits(tensor: Tensor): Tensor {
  return { ...tensor, dtype: `uint${bitsOf(tensor.dtype)}` as DType };
}

/** Four expressions with commas between them. */
export const four = (lane: (index: number) => string) => [0, 1, 2, 3].map(lane).join(", ");

/** A GPU's compiler unrolls it. SwiftShader's does not, and takes minutes over a shader that is written out. */
export const eachLane = (statements: string, lane = "lane") =>
  `for (var ${lane} = 0u; ${lane} < 4; ${lane}++) { ${statements} }`;

/** The bits of a value of at most 32, with zeros above them. */
export function encode(dtype: DType, value: string): string {
  if (dtype === "float16" || dtype === "bfloat16") return `to_${dtype}(${value})`;
  const bits = `bitcast<u32>(${value})`;
  return bitsOf(dtype) < 32 ? `(${bits} & ${2 ** bitsOf(dtype) - 1}u)` : bits;
}

/** `words` has the element at bit `shift`. Both may be scalars, or else vectors of four. */
function decode(dtype: DType, words: string, shift: string, isVector: boolean): string {
  const bits = bitsOf(dtype);
  const type = (scalar: string) => (isVector ? `vec4<${scalar}>` : scalar);
  if (bits === 32) return `bitcast<${type(valueType(dtype))}>(${words})`;
  const atTop = `(${words} << (${32 - bits}u - ${shift}))`;
  const down = `${type("u32")}(${32 - bits})`;
  if (dtype.startsWith("int")) return `bitcast<${type("i32")}>(${atTop}) >> ${down}`;
  if (!dtype.includes("float")) return `${atTop} >> ${down}`;
  return `from_${dtype}(vec4u(${atTop} >> ${down}))${isVector ? "" : ".x"}`;
}

/** The words in one item of the binding's array. */
function cellWords({ dtype, isInFours, single }: Tensor): number {
  return isInFours && !single && bitsOf(dtype) <= 32 ? Math.max(1, bitsOf(dtype) / 8) : 1;
}

function cellFunctions(name: string, tensor: Tensor, firstBinding: number, isWritten: boolean): string {
  if (tensor.single) return `fn ${name}_cell(i: u32) -> u32 { return u.${name}_single[0][i & 1]; }\n`;
  const words = cellWords(tensor);
  const cell = words === 1 ? "u32" : `vec${words}u`;
  const perPart = tensor.store.partBytes / 4 / words;
  const parts = Array.from({ length: partsOf(tensor) }, (_, part) => part);
  const inPart = (statement: (place: string) => string) =>
    parts
      .map((part) => {
        const body = statement(`${name}_part${part}[i - ${part * perPart}u]`);
        return part + 1 < parts.length ? `if (i < ${(part + 1) * perPart}u) { ${body} }` : body;
      })
      .join(" ");
  const item = tensor.isAtomic ? "atomic<u32>" : cell;
  const access = isWritten ? "read_write" : "read";
  const bindings = parts.map(
    (part) =>
      `@group(0) @binding(${firstBinding + part}) var<storage, ${access}> ${name}_part${part}: array<${item}>;\n`,
  );
  const functions = tensor.isAtomic
    ? [
        `fn ${name}_raise(i: u32, value: u32) { ${inPart((place) => `atomicMax(&${place}, value); return;`)} }`,
      ]
    : [
        `fn ${name}_cell(i: u32) -> ${cell} { ${inPart((place) => `return ${place};`)} }`,
        isWritten
          ? `fn ${name}_set_cell(i: u32, cell: ${cell}) { ${inPart((place) => `${place} = cell; return;`)} }`
          : "",
      ];
  return `${bindings.join("")}${functions.join("\n")}\n`;
}

function readers(name: string, tensor: Tensor): string {
  const { dtype } = tensor;
  const bits = bitsOf(dtype);
  const type = valueType(dtype);
  const words = cellWords(tensor);
  const word = `fn ${name}_word(i: u32) -> u32 { return ${words === 1 ? `${name}_cell(i)` : `${name}_cell(i / ${words})[i % ${words}]`}; }`;
  if (bits === 64)
    return `${word}\nfn ${name}(i: u32) -> vec2u { return vec2u(${name}_word(2 * i), ${name}_word(2 * i + 1)); }\n`;

  const perWord = 32 / bits;
  const cell = `${name}_cell(i / 4)`;
  const fours =
    tensor.isInFours && !tensor.single && bits >= 8
      ? decode(
          dtype,
          bits === 16 ? `${cell}.xxyy` : `vec4u(${cell})`,
          `vec4u(${four((lane) => `${(lane * bits) % 32}`)})`,
          true,
        )
      : `vec4<${type}>(${four((lane) => `${name}(i + ${lane})`)})`;
  return `${word}
fn ${name}(i: u32) -> ${type} { return ${decode(dtype, `${name}_word(i / ${perWord})`, `i % ${perWord} * ${bits}`, false)}; }
fn ${name}_4(i: u32) -> vec4<${type}> { return ${fours}; }
`;
}

function writers(name: string, tensor: Tensor): string {
  const { dtype } = tensor;
  const bits = bitsOf(dtype);
  const type = valueType(dtype);
  const define = (suffix: string, valueType: string, body: string) =>
    `fn ${name}_set${suffix}(i: u32, value: ${valueType}) { ${body}; }\n`;
  if (bits === 64)
    return define("", type, `${name}_set_cell(2 * i, value.x); ${name}_set_cell(2 * i + 1, value.y)`);
  if (bits === 32 && tensor.isInFours)
    return define("_4", `vec4<${type}>`, `${name}_set_cell(i / 4, bitcast<vec4u>(value))`);
  if (bits === 32) return define("", type, `${name}_set_cell(i, bitcast<u32>(value))`);
  if (!tensor.isInFours) return define("_word", "u32", `${name}_set_cell(i, value)`);
  const bytes = [0, 1, 2, 3].map((lane) => `(${encode(dtype, `value[${lane}]`)} << ${8 * lane})`);
  return define("_4", `vec4<${type}>`, `${name}_set_cell(i / 4, ${bytes.join(" | ")})`);
}

export function accessors(name: string, tensor: Tensor, firstBinding: number, isWritten: boolean): string {
  const cells = cellFunctions(name, tensor, firstBinding, isWritten);
  return tensor.isAtomic ? cells : cells + readers(name, tensor) + (isWritten ? writers(name, tensor) : "");
}
