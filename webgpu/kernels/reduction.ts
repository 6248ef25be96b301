// Reductions, ArgMax and ArgMin, and running sums.
import type { DType } from "../../js/dtypes.js";
import type { Fragment } from "../dispatch.js";
import { resolveAxis, splitAt } from "../shapes.js";
import { valueType } from "../wgsl/accessors.js";
import { convert } from "../wgsl/conversions.js";
import { type Kernel, type KernelMaker, listOf, numberOf } from "./kernel.js";
import { forEach } from "./map.js";
import { EXPONENTIAL_SUM, EXPONENTIALS, eachMember, fold, onlyAxis, overSets } from "./sets.js";

/** Integers are computed in 64 bits. `library` starts the names of the functions for that type. */
function arithmeticOf(dtype: DType) {
  if (dtype !== "float32" && dtype !== "int32" && dtype !== "int64") return undefined;
  const isReal = dtype === "float32";
  const wide: DType = isReal ? dtype : "int64";
  const highest = dtype === "int32" ? "vec2u(0x7fffffff, 0)" : "vec2u(0xffffffff, 0x7fffffff)";
  return {
    library: isReal ? "float" : "int",
    type: valueType(wide),
    read: (at: string) => convert(`x(${at})`, dtype, wide),
    narrow: (value: string) => convert(value, wide, dtype),
    /** What leaves a value as it is. */
    neutral: {
      add: isReal ? "0f" : "vec2u()",
      multiply: isReal ? "1f" : "vec2u(1, 0)",
      larger: isReal ? "float_minus_infinity()" : `~${highest}`,
      smaller: isReal ? "float_infinity()" : highest,
    },
  };
}

interface Reduction {
  combine: "add" | "multiply" | "larger" | "smaller";
  /** What an element `v` counts for, where `$` stands for the library. */
  term?: string;
  /** What is made of the `total`. Only floats have it. */
  finish?: string;
}

const SQUARE = "$_multiply(v, v)";

const REDUCTIONS: Record<string, Reduction> = {
  ReduceSum: { combine: "add" },
  ReduceMean: {
    combine: "add",
    finish: "select(float_divide(total, f32(u.members)), float_nan(), u.members == 0)",
  },
  ReduceMax: { combine: "larger" },
  ReduceMin: { combine: "smaller" },
  ReduceProd: { combine: "multiply" },
  ReduceL1: { combine: "add", term: "$_abs(v)" },
  ReduceL2: { combine: "add", term: SQUARE, finish: "float_sqrt(total)" },
  ReduceSumSquare: { combine: "add", term: SQUARE },
  ReduceLogSum: { combine: "add", finish: "float_log(total)" },
};

/** Runs `body` over the axes that the operator reduces. */
const reducing = (body: string, folds: Fragment): Kernel => ({
  dispatches: ({ inputs: [x], outputs: [y], geometry }) => [
    overSets(x.shape, listOf(geometry, "reduced").map(Boolean), body, folds, { reads: { x }, writes: { y } }),
  ],
});

const reduce: KernelMaker = ({ type, inputs: [{ dtype }] }) => {
  const { combine, term = "v", finish } = REDUCTIONS[type];
  const arithmetic = arithmeticOf(dtype);
  if (!arithmetic || (finish && dtype !== "float32")) return undefined;
  const { library, read, narrow, neutral } = arithmetic;
  const body = `var own = ${neutral[combine]};
  ${eachMember(`let v = ${read("i")}; own = ${library}_${combine}(own, ${term.replace("$", library)});`)}
  let total = total_of(own);
  if (speaks) { y_set(which, ${narrow(finish ?? "total")}); }`;
  return reducing(body, fold("total_of", arithmetic.type, `${library}_${combine}(a, b)`));
};

const logSumExp: KernelMaker = ({ inputs: [{ dtype }] }) => {
  if (dtype !== "float32") return undefined;
  const body = `${EXPONENTIAL_SUM}
  let sum = select(largest + float_log(total), float_minus_infinity(), total == 0);
  if (speaks) { y_set(which, select(largest, sum, float_is_finite(largest))); }`;
  return reducing(body, EXPONENTIALS);
};

/** Only indices are folded. NaN is beyond every number in both directions. */
const extreme: KernelMaker = ({ type, inputs: [{ dtype }], attributes }) => {
  const arithmetic = arithmeticOf(dtype);
  if (!arithmetic) return undefined;
  const { library, read } = arithmetic;
  const holds = (call: string) => `any(${library}_${call} != ${arithmetic.type}())`;
  const code = `
var<private> line: u32;
fn beats(a: ${arithmetic.type}, b: ${arithmetic.type}) -> bool {
  return !${holds("is_nan(b)")} && (${holds("is_nan(a)")} || ${holds(type === "ArgMax" ? "less(b, a)" : "less(a, b)")});
}
fn better(a: u32, b: u32) -> u32 {
  let first = ${read("line + member_at(a)")};
  let second = ${read("line + member_at(b)")};
  return select(select(${attributes.select_last_index ? "max" : "min"}(a, b), b, beats(second, first)), a, beats(first, second));
}`;
  const body = `line = origin;
  var own = 0u;
  ${eachMember("own = better(own, member);")}
  let best = best_of(own);
  if (speaks) { y_set(which, vec2u(best, 0)); }`;
  return {
    dispatches({ inputs: [x], outputs: [y] }) {
      const reduced = onlyAxis(x.shape, resolveAxis(numberOf(attributes, "axis"), x.shape.length));
      return [
        overSets(x.shape, reduced, body, fold("best_of", "u32", "better(a, b)"), {
          code,
          reads: { x },
          writes: { y },
        }),
      ];
    },
  };
};

/** A thread to a line. */
const cumulate: KernelMaker = ({ type, inputs: [{ dtype }], attributes }) => {
  const arithmetic = arithmeticOf(dtype);
  if (!arithmetic) return undefined;
  const combine = type === "CumSum" ? "add" : "multiply";
  const body = `var total = ${arithmetic.neutral[combine]};
  for (var done = 0u; done < u.length; done++) {
    let at = (i / u.inner * u.length + ${attributes.reverse ? "u.length - 1 - done" : "done"}) * u.inner + i % u.inner;
    let before = total;
    total = ${arithmetic.library}_${combine}(total, ${arithmetic.read("at")});
    y_set(at, ${arithmetic.narrow(attributes.exclusive ? "before" : "total")});
  }`;
  return {
    dispatches({ inputs: [x], outputs: [y], deciders: [, axis] }) {
      const numbers = splitAt(x.shape, new Int32Array(axis.buffer)[0]);
      return [forEach(numbers.outer * numbers.inner, body, { reads: { x }, writes: { y }, numbers })];
    },
  };
};

export const REDUCTION_KERNELS: Record<string, KernelMaker> = {
  ...Object.fromEntries(Object.keys(REDUCTIONS).map((type) => [type, reduce])),
  ReduceLogSumExp: logSumExp,
  ArgMax: extreme,
  ArgMin: extreme,
  CumSum: cumulate,
  CumProd: cumulate,
};
