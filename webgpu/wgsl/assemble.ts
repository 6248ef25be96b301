// Makes a whole shader of a dispatch's parts.
import { type Dispatch, partsOf, type Tensor } from "../dispatch.js";
import type { Shader } from "../pipelines.js";
import { roundUp } from "../store.js";
import { accessors } from "./accessors.js";
import { withLibrary } from "./library.js";

interface Assembly {
  shader: Shader;
  /** In the order of their bindings. The record of faults, if it needs one, comes last. */
  tensors: Tensor[];
  uniforms: Uint32Array<ArrayBuffer>;
}

/** The words of the record: whether it is taken, who has taken it, the value's two, and the bound. */
export const FAULT_WORDS = 5;

const faultRecord = (binding: number) => `
@group(0) @binding(${binding}) var<storage, read_write> faults: array<atomic<u32>>;
fn fault(value: vec2u, bound: u32) {
  if (atomicExchange(&faults[0], 1) != 0) { return; }
  atomicStore(&faults[1], u.culprit);
  atomicStore(&faults[2], value.x);
  atomicStore(&faults[3], value.y);
  atomicStore(&faults[4], bound);
}`;

const entryPoint = (threads: number) => `
@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread: u32) {
  let group = (id.z * grid.y + id.y) * grid.x + id.x;
  if (group < u.groups) { work(group, thread); }
}`;

export const bitsOfFloat = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0];

/** Lists come first, where they meet the alignment of vectors. */
function declareUniforms(numbers: Record<string, number | readonly number[]>, reals: Record<string, number>) {
  const members: string[] = [];
  const words: number[] = [];
  let functions = "";
  for (const [name, list] of Object.entries(numbers)) {
    if (typeof list === "number") continue;
    const length = roundUp(Math.max(list.length, 1), 4);
    members.push(`${name}: array<vec4u, ${length / 4}>`);
    words.push(...list, ...Array(length - list.length).fill(0));
    functions += `fn ${name}(i: u32) -> u32 { return u.${name}[i / 4][i % 4]; }\n`;
  }
  for (const [name, number] of Object.entries(numbers)) {
    if (typeof number !== "number") continue;
    members.push(`${name}: u32`);
    words.push(number);
  }
  for (const [name, real] of Object.entries(reals)) {
    members.push(`${name}: f32`);
    words.push(bitsOfFloat(real));
  }
  const uniforms = new Uint32Array(roundUp(words.length, 4));
  uniforms.set(words);
  const code = `struct Uniforms { ${members.join(", ")} }\n@group(0) @binding(0) var<uniform> u: Uniforms;\n${functions}`;
  return { code, uniforms };
}

/** `culprit` is what the shader records with a fault. */
export function assemble(dispatch: Dispatch, culprit: number): Assembly {
  const numbers = { ...dispatch.numbers, groups: dispatch.groups, culprit, zero: 0 };
  const tensors: Tensor[] = [];
  let code = dispatch.code + entryPoint(dispatch.threads);
  let bindings = 1;
  const declare = (named: Dispatch["reads"], areWritten: boolean) => {
    const first = bindings;
    for (const [name, tensor] of Object.entries(named ?? {})) {
      if (!tensor) continue;
      code += accessors(name, tensor, bindings, areWritten);
      if (tensor.single) {
        const words = new Uint32Array(2);
        new Uint8Array(words.buffer).set(tensor.single);
        Object.assign(numbers, { [`${name}_single`]: [...words] });
      } else {
        tensors.push(tensor);
        bindings += partsOf(tensor);
      }
    }
    return bindings - first;
  };
  const readCount = declare(dispatch.reads, false);
  const writeCount = declare(dispatch.writes, true) + (dispatch.fault ? 1 : 0);
  if (dispatch.fault) code += faultRecord(bindings);
  const declared = declareUniforms(numbers, dispatch.reals ?? {});
  return {
    shader: { source: withLibrary(declared.code + code), readCount, writeCount },
    tensors,
    uniforms: declared.uniforms,
  };
}
