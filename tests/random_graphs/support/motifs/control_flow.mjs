// If and Loop, whose bodies are made of the other motifs and read the values around them.
import { fits } from "../builder.mjs";
import { anyOf, representable, wholeUpTo } from "../grids.mjs";
import { axesOf, derive, least, RUNS } from "../sizes.mjs";
import {
  hasAxes,
  hasTypeOf,
  isExact,
  isFloat,
  isInteger,
  reduce,
  scalarOf,
  sizeOf,
  twin,
} from "./operands.mjs";

export const MAX_TRIPS = 3;
const MAX_DEPTH = 2;

/** Applies a few motifs, keeping the results that have the type of x. Nothing reads the others. */
function transformed(g, x, grow) {
  let value = x;
  for (let tries = g.int(1, 4); tries > 0; tries--) {
    const result = grow(g, value);
    if (hasTypeOf(x)(result)) value = result;
  }
  return value;
}

function condition(g, x) {
  const exceeds = (value, bound) =>
    g.op("Greater", [value, g.scalar(bound, value.dtype)], {}, { dtype: "bool" });
  if (hasAxes(x) && g.chance(0.4))
    return exceeds(scalarOf(g, sizeOf(g, x, g.pick(axesOf(x.shape)))), g.int(0, 4));
  if (hasAxes(x) && isFloat(x) && isExact(x) && g.flag()) {
    const total = reduce(g, "ReduceSum", x, axesOf(x.shape), 0);
    if (isExact(total)) return exceeds(total, 0);
  }
  return g.chance(0.2) ? g.constant([], "bool") : g.input([], "bool");
}

function branch(g, x, grow) {
  const test = condition(g, x);
  const count = g.int(1, 2);
  const bodies = [0, 1].map(() =>
    g.body([], () => Array.from({ length: count }, () => transformed(g, x, grow))),
  );
  const results = bodies[0].outputs.map((_, at) => {
    const grids = bodies.map(({ outputs }) => outputs[at].grid);
    const either = grids.every(Boolean) ? anyOf(...grids) : undefined;
    return { dtype: x.dtype, shape: x.shape, grid: either && representable(either) };
  });
  const node = {
    type: "If",
    inputs: [test],
    attributes: {},
    bodies: { then_branch: bodies[0], else_branch: bodies[1] },
  };
  return g.pick(g.node(node, results));
}

function loop(g, x, grow) {
  const counts = g.chance(0.3) ? g.int(0, MAX_TRIPS) : RUNS.map(() => g.int(0, MAX_TRIPS));
  const limit = Array.isArray(counts)
    ? g.fedInput(
        [],
        "int64",
        counts.map((count) => [count]),
      )
    : g.scalar(counts, "int64");
  const lastTrip = g.chance(0.3) ? g.int(0, 1) : MAX_TRIPS;
  const starts = g.flag() ? [x] : [x, g.flag() ? x : twin(g, x)];
  // What is carried has no grid, since that would grow finer with each trip.
  const carried = starts.map(({ dtype, shape }) => g.value(dtype, shape));
  const trip = g.value("int64", [], { grid: wholeUpTo(MAX_TRIPS) });
  const stacks = fits(x.shape, MAX_TRIPS) && least(counts) > 0 && g.flag();
  const body = g.body([trip, g.value("bool", []), ...carried], () => {
    for (const value of [trip, ...carried]) g.share(value);
    const counted = g.flag() ? g.op("Add", [carried[0], g.cast(trip, x.dtype)]) : carried[0];
    const changed = transformed(g, counted, grow);
    const next = isFloat(x) ? g.op("Tanh", [changed]) : g.op("Mod", [changed, g.scalar(11, x.dtype)]);
    const goesOn = g.op("Less", [trip, g.scalar(lastTrip, "int64")], {}, { dtype: "bool" });
    // A second value takes the first one's old contents, which the first must not have overwritten.
    return [goesOn, ...[next, carried[0]].slice(0, carried.length), ...(stacks ? [changed] : [])];
  });
  const trips = derive([counts], (count) => Math.min(count, lastTrip + 1));
  const shapes = [...starts.map(() => x.shape), ...(stacks ? [[trips, ...x.shape]] : [])];
  const node = {
    type: "Loop",
    inputs: [limit, g.scalar(1, "bool"), ...starts],
    attributes: {},
    bodies: { body },
  };
  return g.pick(
    g.node(
      node,
      shapes.map((shape) => ({ dtype: x.dtype, shape })),
    ),
  );
}

export const CONTROL_FLOW_MOTIFS = [
  { weight: 3, accepts: (_, g) => g.depth < MAX_DEPTH, build: branch },
  { weight: 2.5, accepts: (x, g) => g.depth < MAX_DEPTH && (isFloat(x) || isInteger(x)), build: loop },
];
