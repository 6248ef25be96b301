// How far a float32 value that has no grid may lie from the reference.
//
// This is a running error analysis on the magnitudes that the reference has computed. An operator passes on the
// error of each input, times its slope in that input, and adds a rounding of its own. The motifs keep the slopes
// small: divisors are at least 1/2, norms have a large epsilon, and nothing that jumps reads a rounded value.
import { bodiesOf, valuesReadBy } from "./graphs.mjs";
import { MAX_TRIPS } from "./motifs/control_flow.mjs";
import { mayUseWinograd } from "./motifs/layers.mjs";

/** Eight units in the last place, which allows for the polynomials behind exp, erf and their kin. */
const ROUNDING = 2 ** -20;
/** Its transforms multiply by up to 8 along each axis, and their results cancel. */
const WINOGRAD_ROUNDINGS = 8;
/** Worst cases multiply along a deep graph, to where any result would pass. No bound is above this share of a value. */
const LOOSEST = 2 ** -10;
/** Anything larger is a mask, which swallows what is added to it. */
const LARGEST_DATA = 1e30;

// The errors of a sum's terms are taken to be independent where weights give them random signs.
const ofProduct = ([a, b], _, terms) => [b * Math.sqrt(terms), a * Math.sqrt(terms)];
const ofNorm = () => [4];

/** From the largest magnitudes of the inputs and the result. A slope that is not listed is 1. */
const SLOPES = {
  Mul: ([a, b]) => [b, a],
  PRelu: ([x, slope]) => [Math.max(slope, 1), x],
  Div: (_, y) => [2, 2 * y],
  Pow: ([x, exponent]) => [exponent * x ** (exponent - 1)],
  Exp: (_, y) => [y],
  Log: () => [2],
  Reciprocal: () => [4],
  LogSoftmax: () => [2],
  ReduceSum: (_, __, terms) => [terms],
  ReduceL1: (_, __, terms) => [terms],
  CumSum: (_, __, terms) => [terms],
  Conv: ofProduct,
  ConvTranspose: ofProduct,
  Gemm: ofProduct,
  MatMul: ofProduct,
  Attention: ([q, k, v]) => [k * v, q * v],
  LayerNormalization: ofNorm,
  RMSNormalization: ofNorm,
  InstanceNormalization: ofNorm,
  GroupNormalization: ofNorm,
};

/** These round nothing, and each element of their result is one of an input. */
const PICKS = new Set(
  `Identity Reshape Flatten Squeeze Unsqueeze Transpose Slice Split Concat Expand Tile Gather GatherElements Pad
   ScatterElements Trilu DepthToSpace Where Relu Abs Neg Max Min Clip MaxPool GlobalMaxPool ReduceMax ReduceMin`.split(
    /\s+/,
  ),
);

function largestMagnitude({ data }) {
  let largest = 0;
  for (let index = 0; index < data.length; index++) {
    const magnitude = Math.abs(data[index]);
    if (magnitude > largest && magnitude < LARGEST_DATA) largest = magnitude;
  }
  return largest;
}

/** A map from the outputs to their bounds in one run. `tensorOf` gives a value's contents, unless it is a body's. */
export function errorBounds(graph, tensorOf) {
  const errors = new Map();
  const peaks = new Map();
  const errorOf = (value) => errors.get(value) ?? 0;
  const isRounded = (value) => value.dtype === "float32" && !value.grid;

  function measuredPeak(value) {
    if (value?.dtype !== "float32") return 0;
    if (!peaks.has(value)) peaks.set(value, tensorOf(value) && largestMagnitude(tensorOf(value)));
    return peaks.get(value);
  }

  function boundOperator(node, unseenPeak) {
    const { type, inputs, outputs, terms = 1 } = node;
    if (PICKS.has(type)) return Math.max(...inputs.map(errorOf));
    const [result, ...operands] = [outputs[0], ...inputs].map((value) => measuredPeak(value) ?? unseenPeak);
    const slopes = SLOPES[type]?.(operands, result, terms) ?? [];
    const passedOn = inputs.reduce((total, value, at) => total + errorOf(value) * (slopes[at] ?? 1), 0);
    const roundings =
      Math.sqrt(terms) * (type === "Conv" && mayUseWinograd(node.attributes) ? WINOGRAD_ROUNDINGS : 1);
    return passedOn + ROUNDING * roundings * Math.max(1, result, ...operands);
  }

  /** The reference shows no value of a body, so those are taken to be as large as any that enters or leaves it. */
  function boundBodies(node, unseenPeak) {
    const peak = Math.max(
      unseenPeak,
      ...[...valuesReadBy(node), ...node.outputs].map((value) => measuredPeak(value) ?? 0),
    );
    let error = Math.max(...node.inputs.map(errorOf));
    for (let trip = 0; trip < (node.type === "Loop" ? MAX_TRIPS : 1); trip++) {
      for (const body of bodiesOf(node)) {
        for (const value of body.inputs.filter(isRounded)) errors.set(value, error);
        boundNodes(body.nodes, peak);
        error = Math.max(error, ...body.outputs.map(errorOf));
      }
    }
    return error;
  }

  function boundNodes(nodes, unseenPeak) {
    for (const node of nodes) {
      const rounded = node.outputs.filter(isRounded);
      if (rounded.length === 0) continue;
      const error = (bodiesOf(node).length > 0 ? boundBodies : boundOperator)(node, unseenPeak);
      for (const value of rounded) errors.set(value, error);
    }
  }

  boundNodes(graph.nodes, 1);
  const boundOf = (value) => Math.min(errorOf(value), LOOSEST * Math.max(1, measuredPeak(value)));
  return new Map(graph.outputs.map((value) => [value, boundOf(value)]));
}
