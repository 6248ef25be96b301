// A graph under construction. A value has a name, a dtype, a shape (null where data decides it) and perhaps a grid.
// An input also has `feeds`, a tensor for each run, and a constant has `constant`.
import { DTYPES } from "../../../tools/conformance/schema.mjs";
import { gridOfNumbers, gridOfResult } from "./grids.mjs";
import { Random } from "./random.mjs";
import { broadcast, isStatic, most, product, RUNS, shapeIn } from "./sizes.mjs";

/** Sizes around the widths of vectors and tiles. */
const CHANNELS = [1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 12, 13, 16, 17];
const MANY_CHANNELS = [15, 16, 24, 31, 32, 33, 40, 65];
/** Which runs have the same sizes, so that a model both binds anew and does not. */
const REPEATS = [
  [0, 1, 2, 3],
  [0, 1, 1, 2],
  [0, 1, 0, 2],
  [0, 1, 2, 0],
];
const WHOLE_RANGES = { bool: [0, 1], uint8: [0, 255], int8: [-128, 127], int32: [-6, 6], int64: [-6, 6] };
const MAX_ELEMENTS = 50_000;
const MAX_RANK = 5;

export class Builder extends Random {
  /** Of the graph or body that is being built. */
  nodes = [];
  /** The values that motifs may read there. */
  pool = [];
  /** How many bodies lie around it. */
  depth = 0;

  #seed;
  #count = 0;
  #repeats = this.pick(REPEATS);
  #emptyRun = this.chance(0.3) ? this.int(0, 2) : undefined;
  /** Coarse data keeps more values exact, and fine data shows lost digits. */
  #isCoarse = this.chance(0.6);
  /** Large enough for threads to share the work, and for Winograd's method to pay. */
  isLarge = this.chance(0.1);

  constructor(seed) {
    super(seed);
    this.#seed = seed;
  }

  channels() {
    return this.pick(this.isLarge ? MANY_CHANNELS : CHANNELS);
  }

  /** Mostly a dynamic size, which is then often 1 in some run, and 0 if it may be. */
  size(high, { mayBeEmpty = true } = {}) {
    const low = Math.ceil(high / 3);
    if (this.chance(0.3)) return this.int(low, high);
    const sizes = RUNS.map(() => (this.chance(0.15) ? 1 : this.int(low, high)));
    if (mayBeEmpty && this.#emptyRun !== undefined && this.chance(0.6)) sizes[this.#emptyRun] = 0;
    return this.#repeats.map((run) => sizes[run]);
  }

  value(dtype, shape, more) {
    return { name: `v${this.#count++}_${this.#seed}`, dtype, shape, ...more };
  }

  /** `range` holds the least and the greatest element. With `among`, they are drawn from that list instead. */
  input(shape, dtype = "float32", options = {}) {
    return this.fedInput(
      shape,
      dtype,
      RUNS.map((run) => this.#draw(shapeIn(run, shape), dtype, options)),
    );
  }

  /** `numbers` holds those of each run. */
  fedInput(shape, dtype, numbers) {
    const feeds = RUNS.map((run) => tensorOf(dtype, shapeIn(run, shape), numbers[run]));
    return this.value(dtype, shape, { feeds, grid: gridOfNumbers([].concat(...numbers)) });
  }

  constant(shape, dtype = "float32", options = {}) {
    return this.listed(shape, dtype, this.#draw(shape, dtype, options));
  }

  listed(shape, dtype, numbers) {
    const constant = tensorOf(dtype, shape, numbers);
    return this.value(dtype, shape, { constant, grid: gridOfNumbers(constant.data) });
  }

  scalar(number, dtype = "float32") {
    return this.listed([], dtype, [number]);
  }

  ints(numbers) {
    return this.listed([numbers.length], "int64", numbers);
  }

  /** Mostly a constant, where the shape allows one. */
  parameter(shape, dtype, options) {
    const isConstant = shape.every(isStatic) && this.chance(0.9);
    return isConstant ? this.constant(shape, dtype, options) : this.input(shape, dtype, options);
  }

  /** Weights with which a sum of so many terms is about as large as the data. */
  weights(shape, terms) {
    const bound = 2 ** -Math.floor(Math.log2(Math.max(terms, 1)) / 2);
    return this.parameter(shape, "float32", { range: [-bound, bound] });
  }

  #draw(shape, dtype, { among, range = WHOLE_RANGES[dtype] ?? [-2, 2] }) {
    const [low, high] = range;
    const floatSteps = this.#isCoarse ? 8 : 2 ** 20;
    const steps = dtype === "float32" ? floatSteps : high - low;
    const step = (high - low) / (steps || 1);
    const numbers = [];
    for (let left = product(shape); left > 0; left--)
      numbers.push(among ? this.pick(among) : low + this.int(0, steps) * step);
    return numbers;
  }

  /** By default the result has its first input's dtype, and the shape that the inputs broadcast to. */
  op(type, inputs, attributes = {}, { terms, ...result } = {}) {
    return this.node({ type, inputs, attributes, terms }, [result])[0];
  }

  node(node, results) {
    node.outputs = results.map(({ dtype = node.inputs[0].dtype, shape, ...more }) =>
      this.value(dtype, shape === undefined ? broadcastOf(node.inputs) : shape, {
        grid: gridOfResult(node, dtype),
        ...more,
      }),
    );
    this.nodes.push(node);
    return node.outputs;
  }

  /** An operator of two inputs, in either order. */
  commuted(type, a, b) {
    return this.op(type, this.shuffled([a, b]));
  }

  cast(x, dtype) {
    return this.op("Cast", [x], { to: DTYPES[dtype].number }, { dtype });
  }

  /** An axis of x, counted from either end. */
  spell(axis, x) {
    return this.chance(0.3) ? axis - x.shape.length : axis;
  }

  /** Lets later motifs read it, unless it is of a kind that they do not expect. */
  share(value) {
    if (isOrdinary(value) && !this.pool.includes(value)) this.pool.push(value);
    return value;
  }

  /** A shared value that passes the test, if there is one. */
  find(test) {
    return this.pick(this.pool.filter(test));
  }

  /** `build` returns the body's outputs. */
  body(inputs, build) {
    const { nodes, pool, depth } = this;
    Object.assign(this, { nodes: [], pool: [...pool], depth: depth + 1 });
    const outputs = build().map((value) => this.op("Identity", [value]));
    const body = { inputs, nodes: this.nodes, outputs };
    Object.assign(this, { nodes, pool, depth });
    return body;
  }
}

/** A value that `isMasked` holds infinities or the lowest float. */
export function isOrdinary({ dtype, shape, isMasked }) {
  return shape && !isMasked && dtype !== "float16" && shape.length <= MAX_RANK && fits(shape);
}

export const fits = (shape, growth = 1) => most(product(shape)) * growth <= MAX_ELEMENTS;

function broadcastOf(inputs) {
  const shapes = inputs.filter(Boolean).map(({ shape }) => shape);
  return shapes.includes(null) ? null : broadcast(shapes);
}

function tensorOf(dtype, shape, numbers) {
  return { dtype, shape, data: new DTYPES[dtype].array(dtype === "int64" ? numbers.map(BigInt) : numbers) };
}
