// Models that are too wide, long or deep for a fuzzer's small files. Each would make some naive loop quadratic
// or exponential, or some recursion too deep.
import { DTYPES, encode } from "../conformance/schema.mjs";

/** @import { DType } from "firecrest" */

const MANY = 100_000;
const DEEPEST = 31;
const [INTEGER, GRAPH, INTEGERS] = [2, 5, 7];

/** @type {<T>(count: number, make: (index: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** @type {(prefix: string, count?: number) => string[]} */
const numbered = (prefix, count = MANY) => times(count, (index) => `${prefix}${index}`);
/** @type {(names: string[]) => object[]} */
const untyped = (names) => names.map((name) => ({ name }));
/** @type {(name: string, dtype?: DType, shape?: (number | string)[]) => object} */
function typed(name, dtype = "float32", shape = ["n"]) {
  const dimensions = shape.map((size) => (typeof size === "string" ? { name: size } : { size }));
  return { name, type: { tensor: { dataType: DTYPES[dtype].number, shape: { dimensions } } } };
}
/** @type {(opType: string, inputs: string[], outputs: string | string[], ...attributes: object[]) => object} */
const node = (opType, inputs, outputs, ...attributes) => ({
  opType,
  inputs,
  outputs: [outputs].flat(),
  attributes,
});
/** @type {(name: string, graph: object) => object} */
const body = (name, graph) => ({ name, type: GRAPH, graph });
/** @type {(name: string, ...values: number[]) => object} */
const integers = (name, ...values) => ({
  name,
  dims: [values.length],
  dataType: DTYPES.int64.number,
  int64Data: values,
});
/** @type {(name: string, value: number) => object} */
const number = (name, value) => ({ name, dims: [1], dataType: DTYPES.float32.number, floatData: [value] });
const FIRST_AXIS = { name: "axis", type: INTEGER, integer: 0 };

/**
 * From `v0` to `y`, each node reading the one before.
 * @param {number} length
 * @param {(from: string, to: string, index: number) => object | object[]} link
 */
const chain = (length, link) =>
  times(length, (index) => link(`v${index}`, index + 1 === length ? "y" : `v${index + 1}`, index)).flat();

/**
 * Loops in each other. Each changes what it carries, so the types of all inside it are worked out again.
 * @param {number} depth
 * @param {string} from
 * @param {string} to
 * @returns {object}
 */
function nestedLoops(depth, from, to) {
  const [trip, go, carried, inner, next] = ["trip", "go", "carried", "inner", "next"].map(
    (name) => name + depth,
  );
  const nodes = [
    node("Concat", [carried, "one"], inner, FIRST_AXIS),
    depth === 1 ? node("Neg", [inner], next) : nestedLoops(depth - 1, inner, next),
  ];
  const graph = {
    inputs: untyped([trip, go, carried]),
    nodes: [...nodes, node("Concat", [inner, next], `out${depth}`, FIRST_AXIS)],
    outputs: untyped([go, `out${depth}`]),
  };
  return node("Loop", ["once", "", from], to, body("body", graph));
}

/**
 * @param {number} depth
 * @param {string} to
 * @returns {object}
 */
function nestedBranches(depth, to) {
  const [taken, other] = [`taken${depth}`, `other${depth}`];
  const inner = depth === 1 ? node("Add", ["x", "one"], taken) : nestedBranches(depth - 1, taken);
  return node(
    "If",
    ["flag"],
    to,
    body("then_branch", { nodes: [inner], outputs: untyped([taken]) }),
    body("else_branch", { nodes: [node("Neg", ["x"], other)], outputs: untyped([other]) }),
  );
}

/**
 * Unless it says otherwise, a graph takes `x` and gives `y`.
 * @type {Record<string, () => object>}
 */
const GRAPHS = {
  "too many nodes": () => ({ nodes: Array(1_000_001).fill({}) }),
  "too many tensors": () => ({ initializers: Array(4_000_001).fill({}) }),
  "a long chain": () => ({
    inputs: [typed("v0")],
    nodes: chain(MANY, (from, to) => node("Sin", [from], to)),
  }),
  "a long chain, backwards": () => ({
    inputs: [typed("v0")],
    nodes: chain(MANY, (from, to) => node("Identity", [from], to)).reverse(),
  }),
  "a long chain of diamonds": () => ({
    inputs: [typed("v0")],
    nodes: chain(MANY / 4, (from, to) => [node("Sin", [from], `${to}s`), node("Mul", [from, `${to}s`], to)]),
  }),
  "many inputs and outputs": () => ({
    inputs: numbered("x").map((name) => typed(name)),
    outputs: untyped(numbered("x")),
  }),
  "many names for one output": () => ({
    nodes: numbered("y").map((name) => node("Neg", ["x"], name)),
    outputs: untyped(numbered("y")),
  }),
  "one value summed many times": () => ({ nodes: [node("Sum", Array(MANY).fill("x"), "y")] }),
  "one value joined many times": () => ({ nodes: [node("Concat", Array(MANY).fill("x"), "y", FIRST_AXIS)] }),
  "many inputs joined": () => ({
    inputs: numbered("x").map((name) => typed(name)),
    nodes: [node("Concat", numbered("x"), "y", FIRST_AXIS)],
  }),
  "many parts, joined again": () => ({
    inputs: [typed("x", "float32", [MANY])],
    nodes: [
      node("Split", ["x"], numbered("part"), { name: "num_outputs", type: INTEGER, integer: MANY }),
      node("Concat", numbered("part").reverse(), "y", FIRST_AXIS),
    ],
  }),
  "many constants joined": () => ({
    initializers: numbered("c").map(number),
    nodes: [node("Concat", numbered("c"), "y", FIRST_AXIS)],
  }),
  "many captured values": () => {
    const branch = {
      nodes: [node("Concat", numbered("v", MANY / 4), "all", FIRST_AXIS)],
      outputs: untyped(["all"]),
    };
    return {
      inputs: [typed("v0"), typed("flag", "bool", [])],
      nodes: [
        ...chain(MANY / 4, (from, to) => node("Sin", [from], to)),
        node("If", ["flag"], "z", body("then_branch", branch), body("else_branch", branch)),
      ],
      outputs: untyped(["z"]),
    };
  },
  "loops in loops": () => ({
    initializers: [number("one", 1), integers("once", 1)],
    nodes: [nestedLoops(DEEPEST, "x", "y")],
  }),
  "branches in branches": () => ({
    inputs: [typed("x"), typed("flag", "bool", [])],
    initializers: [number("one", 1)],
    nodes: [nestedBranches(DEEPEST, "y")],
  }),
  "branches too deep": () => ({ nodes: [nestedBranches(DEEPEST + 1, "y")] }),
  "a size that squares itself": () => ({
    nodes: [
      node("Shape", ["x"], "v0"),
      ...chain(1000, (from, to) => [node("Add", [from, "v0"], `${to}s`), node("Mul", [from, `${to}s`], to)]),
    ],
  }),
  "a constant that doubles": () => ({
    initializers: [number("v0", 1)],
    nodes: chain(28, (from, to) => node("Concat", [from, from], to, FIRST_AXIS)),
  }),
  "a string that doubles": () => ({
    initializers: [{ name: "v0", dims: [1], dataType: DTYPES.string.number, stringData: ["ab"] }],
    nodes: chain(60, (from, to) => node("StringConcat", [from, from], to)),
  }),
  "a large constant, worked on at length": () => ({
    initializers: [integers("size", 2 ** 17)],
    nodes: [node("ConstantOfShape", ["size"], "v0"), ...chain(MANY, (from, to) => node("Cos", [from], to))],
  }),
  "a huge window over a constant": () => ({
    initializers: [integers("size", 1, 1, 500, 500)],
    nodes: [
      node("ConstantOfShape", ["size"], "image"),
      node("AveragePool", ["image"], "y", { name: "kernel_shape", type: INTEGERS, integers: [250, 250] }),
    ],
  }),
  "weights larger than memory": () => ({
    inputs: [typed("v0", "float32", [1, 2 ** 14])],
    initializers: [integers("size", 2 ** 14, 2 ** 14), ...numbered("c", 50).map(number)],
    nodes: chain(50, (from, to, index) => [
      node("Expand", [`c${index}`, "size"], `w${index}`),
      node("MatMul", [from, `w${index}`], to),
    ]),
  }),
  "a tensor past the limit": () => ({
    initializers: [integers("size", 2 ** 20, 2 ** 20)],
    nodes: [node("ConstantOfShape", ["size"], "y")],
  }),
  "a rank past the limit": () => ({ inputs: [typed("y", "float32", Array(MANY).fill(1))] }),
};

export const EXTREMES = Object.keys(GRAPHS);

/** @param {string} name */
export function extremeModel(name) {
  const graph = { inputs: [typed("x")], outputs: untyped(["y"]), ...GRAPHS[name]() };
  return encode("Model", { irVersion: 10, opsets: [{ domain: "", version: 21 }], graph });
}
