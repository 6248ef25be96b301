// Convolutions, pools and products, with all that passes take into them.
import { real } from "../../../backends/support/samples.mjs";
import { fits } from "../builder.mjs";
import { axesOf, derive, least, most, product } from "../sizes.mjs";
import { activation, clamp } from "./elementwise.mjs";
import {
  isExact,
  isFixed,
  isFloat,
  isNeverEmpty,
  matmul,
  partner,
  perhaps,
  transpose,
  twin,
} from "./operands.mjs";

/** Bounds the time that the reference takes. */
const MAX_MULTIPLICATIONS = 1_500_000;

const spatial = (x) => x.shape.slice(2);
const isImage = (x) =>
  isFloat(x) && x.shape.length >= 3 && isFixed(x.shape[1]) && spatial(x).every(isNeverEmpty);
const hasFeatures = (x) => isFloat(x) && isFixed(x.shape.at(-1)) && x.shape.at(-1) <= 300;
const ones = (count) => Array(count).fill(1);

/** Scales or shifts each channel. */
const affine = (axis) => (g, x) => {
  const trailing = ones(x.shape.length - 1 - (axis < 0 ? axis + x.shape.length : axis));
  const shape = g.chance(0.25) ? [] : [x.shape.at(axis), ...trailing];
  if (g.chance(0.15)) return g.op("Div", [x, g.constant(shape, "float32", { among: [0.5, -1, 1.5, 2] })]);
  return g.commuted(g.pick(["Mul", "Add", "Sub"]), x, g.constant(shape));
};

function batchNorm(g, x) {
  const perChannel = (range) => g.parameter([x.shape[1]], "float32", { range });
  const statistics = [perChannel([-1, 1]), perChannel([-1, 1]), perChannel([-1, 1]), perChannel([1, 2])];
  return g.op(
    "BatchNormalization",
    [x, ...statistics],
    { epsilon: g.pick([1e-5, 0.25]) },
    { shape: x.shape },
  );
}

const residual = (g, x) => g.commuted("Add", x, g.chance(0.8) ? twin(g, x) : partner(g, x));

function epilogue(g, x, axis) {
  const steps = [
    [axis === 1 ? 0.3 : 0, batchNorm],
    [0.4, affine(axis)],
    [0.35, residual],
    [0.5, clamp],
    [0.15, activation],
  ];
  return perhaps(g, x, g.chance(0.8) ? steps : g.shuffled(steps));
}

function border(g, x) {
  const [before, after] = [0, 1].map(() => [0, 0, ...spatial(x).map(() => g.int(0, 2))]);
  const shape = x.shape.map((size, axis) => derive([size], (n) => n + before[axis] + after[axis]));
  const filling = g.pick([null, g.scalar(0), g.scalar(0), g.scalar(-1)]);
  const mode = g.chance(0.85) ? "constant" : "edge";
  return g.op("Pad", [x, g.ints([...before, ...after]), filling], { mode }, { shape });
}

/** A window along one axis, which fits the axis in every run and never lies wholly in the padding. */
function windowOn(g, size, { kernel = g.pick([1, 2, 3, 3, 5]), mayDilate }) {
  const dilation = mayDilate && g.chance(0.15) ? 2 : 1;
  const [before, after] = [g.int(0, kernel - 1), g.int(0, kernel - 1)];
  const span = (kernel - 1) * dilation + 1;
  if (span > least(size) + before + after) return windowOn(g, size, { mayDilate });
  const stride = g.pick([1, 1, 1, 2, 2, 3]);
  const output = derive([size], (n) => Math.floor((n + before + after - span) / stride) + 1);
  return { kernel, dilation, stride, before, after, output };
}

/** One that keeps the size, so that a residual can follow. */
function centredWindow(size, kernel) {
  return { kernel, dilation: 1, stride: 1, before: kernel >> 1, after: kernel >> 1, output: size };
}

function geometryOf(windows) {
  const all = (key) => windows.map((window) => window[key]);
  return {
    kernel_shape: all("kernel"),
    strides: all("stride"),
    dilations: all("dilation"),
    pads: [...all("before"), ...all("after")],
  };
}

function groupsOf(g, channels, costOfFilter) {
  const divisors = [1, 2, 3, 4].filter((count) => channels % count === 0);
  const group = g.pick([1, 1, 1, channels, g.pick(divisors)]);
  const wanted = group > 1 ? g.pick([1, 1, channels / group, 2]) : g.pick([channels, g.channels()]);
  const affordable = Math.ceil(MAX_MULTIPLICATIONS / (costOfFilter || 1));
  return { group, depth: channels / group, filters: group * Math.min(wanted, affordable) };
}

function convolve(g, x, makeWeights = (shape, terms) => g.weights(shape, terms)) {
  const kernel = g.chance(0.6) ? g.pick([1, 3, 3]) : undefined;
  const isCentred = kernel && g.chance(0.7);
  const windows = spatial(x).map((size) =>
    isCentred ? centredWindow(size, kernel) : windowOn(g, size, { kernel, mayDilate: true }),
  );
  const attributes = geometryOf(windows);
  const taps = product(attributes.kernel_shape);
  const { group, depth, filters } = groupsOf(g, x.shape[1], most(product(x.shape)) * taps);
  const padsItself = g.chance(0.15) && attributes.dilations.every((dilation) => dilation === 1);
  if (padsItself) {
    delete attributes.pads;
    attributes.auto_pad = g.pick(["SAME_UPPER", "SAME_LOWER"]);
  }
  const outputs = windows.map(({ output, stride }, at) =>
    padsItself ? derive([x.shape[at + 2]], (n) => Math.ceil(n / stride)) : output,
  );
  const terms = depth * taps;
  const weights = makeWeights([filters, depth, ...attributes.kernel_shape], terms);
  const result = { shape: [x.shape[0], filters, ...outputs], terms };
  // Winograd's transforms divide by 6 and 24.
  if (mayUseWinograd({ ...attributes, group })) result.grid = undefined;
  return g.op(
    "Conv",
    [x, weights, g.flag() ? g.parameter([filters]) : null],
    { ...attributes, group },
    result,
  );
}

export function mayUseWinograd({ kernel_shape, strides, group }) {
  return `${kernel_shape}` === "3,3" && `${strides}` === "1,1" && group === 1;
}

function convolution(g, x) {
  const prepared = perhaps(g, x, [
    [0.1, batchNorm],
    [0.15, affine(1)],
    [0.25, border],
  ]);
  return epilogue(g, convolve(g, prepared), 1);
}

function transposedConvolution(g, x) {
  const windows = spatial(x).map((size) => {
    const [kernel, stride] = [g.int(1, 4), g.int(1, 2)];
    const before = g.int(0, kernel - 1);
    const [after, extra] = [g.int(0, kernel - 1 - before), g.int(0, stride - 1)];
    const output = derive([size], (n) => (n - 1) * stride + kernel + extra - before - after);
    return { kernel, stride, dilation: 1, before, after, extra, output };
  });
  const attributes = { ...geometryOf(windows), output_padding: windows.map(({ extra }) => extra) };
  const taps = product(attributes.kernel_shape);
  const { group, depth, filters } = groupsOf(g, x.shape[1], most(product(x.shape)) * taps * 4);
  const terms = depth * taps;
  const weights = g.weights([x.shape[1], filters / group, ...attributes.kernel_shape], terms);
  const inputs = [perhaps(g, x, [[0.2, affine(1)]]), weights, g.flag() ? g.parameter([filters]) : null];
  const shape = [x.shape[0], filters, ...windows.map(({ output }) => output)];
  return epilogue(g, g.op("ConvTranspose", inputs, { ...attributes, group }, { shape, terms }), 1);
}

function pool(g, image) {
  const x = perhaps(g, image, [[0.3, border]]);
  const type = g.pick(["MaxPool", "AveragePool"]);
  if (g.chance(0.2)) {
    const shape = [...x.shape.slice(0, 2), ...ones(spatial(x).length)];
    return g.op(`Global${type}`, [x], {}, { shape, terms: most(product(spatial(x))) });
  }
  const windows = spatial(x).map((size) => windowOn(g, size, { kernel: g.int(1, 3), mayDilate: false }));
  const attributes = { ...geometryOf(windows), ceil_mode: Number(g.chance(0.25)) };
  if (type === "AveragePool") attributes.count_include_pad = g.flag();
  const outputs = windows.map(({ kernel, stride, before, after, output }, at) => {
    // Rounding up adds no window that would start behind the data.
    const roundedUp = (n) =>
      Math.min(Math.ceil((n + before + after - kernel) / stride) + 1, Math.ceil((n + before) / stride));
    return attributes.ceil_mode ? derive([x.shape[at + 2]], roundedUp) : output;
  });
  return g.op(type, [x], attributes, { shape: [...x.shape.slice(0, 2), ...outputs] });
}

/** As in squeeze-and-excitation blocks. */
function gateByChannel(g, x) {
  const shape = [...x.shape.slice(0, 2), ...ones(spatial(x).length)];
  const mean = g.op("GlobalAveragePool", [x], {}, { shape, terms: most(product(spatial(x))) });
  return g.commuted("Mul", x, g.op("Sigmoid", [affine(1)(g, mean)]));
}

function upsample(g, x) {
  const scales = [1, 1, ...spatial(x).map(() => g.pick([1, 2, 2]))];
  const shape = x.shape.map((size, axis) => derive([size], (n) => n * scales[axis]));
  const mode = g.pick(["nearest", "linear"]);
  const attributes = { mode, coordinate_transformation_mode: g.pick(["half_pixel", "asymmetric"]) };
  const grid = mode === "nearest" ? x.grid : undefined;
  return g.op("Resize", [x, null, g.listed([scales.length], "float32", scales)], attributes, { shape, grid });
}

function multiply(g, x, makeWeights = (shape, terms) => g.weights(shape, terms)) {
  const depth = x.shape.at(-1);
  return matmul(g, x, makeWeights([depth, g.pick([Math.min(depth, 65), g.channels()])], depth));
}

const linear = (g, x) => epilogue(g, multiply(g, perhaps(g, x, [[0.2, affine(-1)]])), -1);

function gemm(g, x) {
  const [transA, transB] = [g.flag(), g.flag()];
  const [terms, columns] = [x.shape[1], g.channels()];
  const weights = g.weights(transB ? [columns, terms] : [terms, columns], terms);
  const shape = [x.shape[0], columns];
  const addend = g.pick([null, g.parameter([columns]), partner(g, { ...x, shape })]);
  const inputs = [transA ? transpose(g, x, [1, 0]) : x, weights, addend];
  if (g.flag()) return epilogue(g, g.op("Gemm", inputs, { transA, transB }, { shape, terms }), -1);
  const factors = { alpha: real(g.pick([1, 0.5, -1])), beta: real(g.pick([1, 0, -0.5])) };
  return epilogue(
    g,
    g.op("Gemm", inputs, { transA, transB, ...factors }, { shape, terms, grid: undefined }),
    -1,
  );
}

/** A product of two computed values, whose depth may be dynamic. */
function productOfValues(g, x) {
  const rank = x.shape.length;
  const swapped = [...axesOf(x.shape).slice(0, -2), rank - 1, rank - 2];
  const batch = x.shape.slice(g.int(0, rank - 2), -2).map((size) => (g.chance(0.3) ? 1 : size));
  const other = g.flag()
    ? transpose(g, g.flag() ? x : twin(g, x), swapped)
    : g.input([...batch, x.shape.at(-1), g.size(9)]);
  return g.commuted(
    "Mul",
    matmul(g, x, other),
    g.scalar(2 ** -Math.ceil(Math.log2(most(x.shape.at(-1)) + 1))),
  );
}

/** With scales that are powers of two, integer and float arithmetic give the same numbers. */
function quantizedAndBack(g, x) {
  const dtype = g.pick(["uint8", "int8"]);
  const zero = g.scalar(g.pick(dtype === "uint8" ? [0, 128, 100] : [0, 0, -20]), dtype);
  const scale = g.scalar(g.pick([1 / 8, 1 / 32, 1 / 64]));
  const bytes = g.op("QuantizeLinear", [x, scale, zero], {}, { dtype });
  return g.op("DequantizeLinear", [bytes, scale, zero], {}, { dtype: "float32" });
}

function quantizedLayer(g, x) {
  const isConvolution = isImage(x) && (!hasFeatures(x) || g.chance(0.8));
  const makeWeights = (shape, terms) => {
    const axis = isConvolution ? 0 : 1;
    const unit = 2 ** -(7 + Math.floor(Math.log2(terms) / 2));
    const scale = g.constant(g.flag() ? [] : [shape[axis]], "float32", { among: [unit, 2 * unit] });
    return g.op(
      "DequantizeLinear",
      [g.constant(shape, "int8"), scale],
      { axis },
      { dtype: "float32", shape },
    );
  };
  const again = (_, value) => (isExact(value) ? quantizedAndBack(g, value) : value);
  const sum = (_, value) => g.op("Add", [value, quantizedAndBack(g, g.input(value.shape))]);
  return perhaps(g, (isConvolution ? convolve : multiply)(g, quantizedAndBack(g, x), makeWeights), [
    [0.4, clamp],
    [0.8, again],
    [0.3, (_, value) => again(g, sum(g, value))],
    [0.3, (_, value) => again(g, clamp(g, value))],
  ]);
}

const isLight = (x) => isImage(x) && x.shape[1] <= 80;
const isMatrices = (x) => isFloat(x) && x.shape.length >= 2 && fits(x.shape, most(x.shape.at(-2)) / 4);

export const LAYER_MOTIFS = [
  { weight: 30, accepts: (x) => isLight(x) && x.shape.length === 4, build: convolution },
  { weight: 3, accepts: isLight, build: convolution },
  { weight: 4, accepts: (x) => isLight(x) && fits(x.shape, 30), build: transposedConvolution },
  { weight: 9, accepts: isImage, build: pool },
  { weight: 1, accepts: isImage, build: gateByChannel },
  { weight: 1, accepts: isImage, build: batchNorm },
  { weight: 3, accepts: (x) => isImage(x) && fits(x.shape, 16), build: upsample },
  { weight: 8, accepts: hasFeatures, build: linear },
  { weight: 12, accepts: (x) => hasFeatures(x) && x.shape.length === 2, build: gemm },
  { weight: 2, accepts: isMatrices, build: productOfValues },
  {
    weight: 4,
    accepts: (x) => isExact(x) && (isImage(x) ? isLight(x) : hasFeatures(x)),
    build: quantizedLayer,
  },
];
