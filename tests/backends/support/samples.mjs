// Small models with seeded inputs, written as the operators that they hold.
import { DTYPES, encode } from "../../../tools/conformance/schema.mjs";
import { tensorType } from "../../js/support/models.mjs";

/** Marks an attribute as a float where its value is whole. */
export const real = (value) => ({ real: value });

export function attribute([name, value]) {
  if (Array.isArray(value)) return { name, integers: value };
  if (typeof value === "object") return { name, ...value };
  return { name, [typeof value === "string" ? "text" : Number.isInteger(value) ? "integer" : "real"]: value };
}

function seededRandom() {
  let state = 12345;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const RANGES = { bool: [0, 2], int8: [-128, 128], uint8: [0, 256], float16: [0x2000, 0x3c00] };

/** `values` repeat to fill it. Otherwise they are drawn from `low` up to `high`. */
function tensorOf(shape, { dtype = "float32", values, range }, random) {
  const [low, high] = range ?? RANGES[dtype] ?? (dtype.includes("int") ? [-50, 50] : [-1, 1]);
  const stored = dtype.endsWith("int64") ? BigInt : Number;
  const draw = () => (/^float(32|64)/.test(dtype) ? Number : Math.floor)(low + random() * (high - low));
  const length = shape.reduce((count, size) => count * size, 1);
  const data = DTYPES[dtype].array.from({ length }, (_, index) =>
    stored(values ? values[index % values.length] : draw()),
  );
  return { dtype, shape, data };
}

export function tensorMessage({ dtype, shape, data }, name) {
  return { name, dims: shape, dataType: DTYPES[dtype].number, rawData: new Uint8Array(data.buffer) };
}

/**
 * `build` gets the functions below, and returns the output or outputs. Each entry of `sizes` makes one run, and
 * gives the sizes that shapes name. An input's options may be a function of it. Inputs are x0, x1 and so on,
 * outputs y0 and so on, unless an input's `name` or the keys of a returned object say otherwise.
 */
export function sample(build, sizes = [{}], opset = 24) {
  const random = seededRandom();
  const graph = { name: "sample", nodes: [], initializers: [], inputs: [] };
  const runs = sizes.map(() => ({}));
  let values = 0;
  const constant = (shape, options = {}) => {
    const name = `constant${values++}`;
    graph.initializers.push(tensorMessage(tensorOf(shape, options, random), name));
    return name;
  };
  const returned = build({
    input(shape, options = {}) {
      const optionsAt = (named) => (typeof options === "function" ? options(named) : options);
      const { name = `x${graph.inputs.length}`, dtype = "float32" } = optionsAt(sizes[0]);
      graph.inputs.push({ name, type: tensorType(dtype, shape) });
      for (const [run, named] of sizes.entries())
        runs[run][name] = tensorOf(
          shape.map((size) => named[size] ?? size),
          optionsAt(named),
          random,
        );
      return name;
    },
    constant,
    ints: (...list) => constant([list.length], { dtype: "int64", values: list }),
    scalar: (value, dtype) => constant([], { dtype, values: [value] }),
    /** A type that starts with "ms." is ONNX Runtime's. With `count`, it gives an array of that many outputs. */
    op(type, inputs, attributes = {}, count = undefined) {
      const outputs = Array.from({ length: count ?? 1 }, () => `value${values++}`);
      const [opType, domain] = type.startsWith("ms.") ? [type.slice(3), "com.microsoft"] : [type, ""];
      graph.nodes.push({
        opType,
        domain,
        inputs,
        outputs,
        name: `node${graph.nodes.length}`,
        attributes: Object.entries(attributes).map(attribute),
      });
      return count ? outputs : outputs[0];
    },
  });
  const isListed = typeof returned === "string" || Array.isArray(returned);
  const named = isListed
    ? [returned].flat(2).map((value, index) => [`y${index}`, value])
    : Object.entries(returned);
  for (const [name, value] of named)
    graph.nodes.push({ opType: "Identity", inputs: [value], outputs: [name] });
  graph.outputs = named.map(([name]) => ({ name }));
  const opsets = [{ version: opset }, { domain: "com.microsoft", version: 1 }];
  return { model: encode("Model", { irVersion: 11, opsets, graph }), runs };
}
