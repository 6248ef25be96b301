// Kernels in which several threads share each set of elements: reductions, softmax and norms.
import { type Dispatch, type Fragment, join } from "../dispatch.js";
import { countOf, type Shape, stridesOf } from "../shapes.js";
import { walk } from "./map.js";

/** The most that a device in compatibility mode promises. */
const THREADS = 128;
/** With as many threads as this at work, a GPU gains nothing from sharing a set out further. */
const ENOUGH_THREADS = 1 << 16;

/**
 * Runs `body` on every thread, for the sets that differ along the axes that are not `reduced`. It has:
 * - `which`, the number of its set, and `u.members`, that set's size;
 * - `speaks`, which holds on one thread of each set.
 * It must not return early, since a `fold` needs all threads.
 */
export function overSets(
  shape: Shape,
  reduced: readonly boolean[],
  body: string,
  ...parts: Parameters<typeof join>
): Dispatch {
  const strides = stridesOf(shape);
  const pick = (values: Shape, isReduced: boolean) =>
    values.map((value, axis) => (reduced[axis] === isReduced ? value : 1));
  const members = countOf(pick(shape, true));
  const sets = countOf(pick(shape, false));
  // Neighbouring threads should read neighbouring elements.
  const isInnermost = reduced[shape.findLastIndex((size) => size > 1)];
  let lanes = 1;
  while (
    lanes < THREADS &&
    4 * lanes < members &&
    (lanes * sets < ENOUGH_THREADS || (isInnermost && lanes < 32))
  )
    lanes *= 2;
  const code = `
var<private> me: u32;
var<private> lane: u32;
fn work(group: u32, thread: u32) {
  me = thread;
  lane = thread / u.lane_step % u.lanes;
  let per_group = ${THREADS} / u.lanes;
  let which = group * per_group + select(thread % per_group, thread / u.lanes, u.lane_step == 1);
  let own_members = select(0, u.members, which < u.sets);
  let speaks = lane == 0 && which < u.sets;
  let origin = set_at(min(which, u.sets - 1));
  ${body}
}`;
  const numbers = { members, sets, lanes, lane_step: isInnermost ? 1 : THREADS / lanes };
  return {
    ...join(
      { code, numbers },
      walk("set_at", pick(shape, false), strides),
      walk("member_at", pick(shape, true), strides),
      ...parts,
    ),
    threads: THREADS,
    groups: Math.ceil((sets * lanes) / THREADS),
  };
}

/** For a body: runs `statements` on this thread's share, with `member` counting in the set and `i` in the tensor. */
export const eachMember = (statements: string) =>
  `for (var member = lane; member < own_members; member += u.lanes) { let i = origin + member_at(member); ${statements} }`;

/** `fn name(value)`: what the values of a set's threads combine to, by the expression `combined` of `a` and `b`. */
export function fold(name: string, type: string, combined: string): Fragment {
  return {
    code: `
var<workgroup> ${name}_partials: array<${type}, ${THREADS}>;
fn ${name}(value: ${type}) -> ${type} {
  ${name}_partials[me] = value;
  workgroupBarrier();
  for (var half = u.lanes / 2; half > 0; half /= 2) {
    if (lane < half) {
      let a = ${name}_partials[me];
      let b = ${name}_partials[me + half * u.lane_step];
      ${name}_partials[me] = ${combined};
    }
    workgroupBarrier();
  }
  let whole = ${name}_partials[me - lane * u.lane_step];
  workgroupBarrier();
  return whole;
}`,
  };
}

export const SUM = fold("sum_of", "f32", "a + b");

/** Statements that leave the set's largest `x` in `largest`, and the sum of `weight_of` in `total`. */
export const EXPONENTIAL_SUM = `
  var own_largest = float_lowest();
  ${eachMember("own_largest = float_larger(own_largest, x(i));")}
  let largest = largest_of(own_largest);
  var own_total = 0f;
  ${eachMember("own_total += weight_of(x(i), largest);")}
  let total = sum_of(own_total);`;

/** What `EXPONENTIAL_SUM` calls. A masked element takes part in no arithmetic. */
export const EXPONENTIALS = join(SUM, fold("largest_of", "f32", "float_larger(a, b)"), {
  code: "fn weight_of(x: f32, largest: f32) -> f32 { return select(float_exp(x - largest), 0, float_is_minus_infinity(x)); }",
});

export const onlyAxis = (shape: Shape, axis: number) => shape.map((_, each) => each === axis);
