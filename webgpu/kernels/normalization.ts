import type { Dispatch, Fragment } from "../dispatch.js";
import { countOf, resolveAxis, type Shape } from "../shapes.js";
import { type Call, isAllFloat32, type KernelMaker, type Node, numberOf } from "./kernel.js";
import { broadcast, map } from "./map.js";
import { EXPONENTIAL_SUM, EXPONENTIALS, eachMember, onlyAxis, overSets, SUM } from "./sets.js";

function inFloat32(dispatch: (call: Call, node: Node) => Dispatch): KernelMaker {
  return (node) => (isAllFloat32(node) ? { dispatches: (call) => [dispatch(call, node)] } : undefined);
}

const axisOf = ({ attributes }: Node, shape: Shape) =>
  resolveAxis(numberOf(attributes, "axis"), shape.length);

const softmax = inFloat32(({ inputs: [x], outputs: [y] }, node) => {
  const result =
    node.type === "Softmax"
      ? "weight_of(x(i), largest) / total"
      : "select(x(i) - largest - float_log(total), x(i), float_is_minus_infinity(x(i)) && !float_has_nan(total))";
  const body = `${EXPONENTIAL_SUM}
  ${eachMember(`y_set(i, select(${result}, float_nan(), total == 0));`)}`;
  return overSets(x.shape, onlyAxis(x.shape, axisOf(node, x.shape)), body, EXPONENTIALS, {
    reads: { x },
    writes: { y },
  });
});

/** Over the axes of `shape` from `firstAxis` on. The scale and the bias broadcast from `affineShape`, or their own. */
function standardize(
  { inputs, outputs }: Call,
  node: Node,
  shape: Shape,
  firstAxis: number,
  affineShape?: Shape,
): Dispatch {
  const [x, scale, bias] = inputs;
  const [y, means, inverses] = outputs;
  const findMean = `var own_sum = 0f;
  ${eachMember("own_sum += x(i);")}
  let mean = float_divide(sum_of(own_sum), f32(u.members));`;
  const body = `${node.type === "RMSNormalization" ? "let mean = 0f;" : findMean}
  var own_squares = 0f;
  ${eachMember("let centred = x(i) - mean; own_squares += centred * centred;")}
  let inverse = 1 / sqrt(sum_of(own_squares) / f32(u.members) + u.epsilon);
  ${eachMember(`y_set(i, (x(i) - mean) * inverse * scale_for(i)${bias ? " + bias_for(i)" : ""});`)}
  if (speaks) { ${means ? "means_set(which, mean);" : ""} ${inverses ? "inverses_set(which, inverse);" : ""} }`;
  return overSets(
    shape,
    shape.map((_, axis) => axis >= firstAxis),
    body,
    SUM,
    {
      reads: { x },
      writes: { y, means, inverses },
      reals: { epsilon: numberOf(node.attributes, "epsilon") },
    },
    broadcast("scale", scale, shape, affineShape),
    bias && broadcast("bias", bias, shape, affineShape),
  );
}

const overLastAxes = inFloat32((call, node) => {
  const { shape } = call.inputs[0];
  return standardize(call, node, shape, axisOf(node, shape));
});

const overGroups = inFloat32((call, node) => {
  const [batch, channels, ...image] = call.inputs[0].shape;
  const groups = numberOf(node.attributes, "num_groups") ?? channels;
  return standardize(call, node, [batch, groups, channels / groups, countOf(image)], 2, [
    groups,
    channels / groups,
    1,
  ]);
});

const byChannel = inFloat32(({ inputs: [x, scale, bias, mean, variance], outputs: [y] }, { attributes }) => {
  const body = `let channel = i / u.inner % u.channels;
  return (x(i) - mean(channel)) / sqrt(variance(channel) + u.epsilon) * scale(channel) + bias(channel);`;
  const parts: Fragment = {
    reads: { x, scale, bias, mean, variance },
    numbers: { channels: x.shape[1] ?? 1, inner: countOf(x.shape.slice(2)) },
    reals: { epsilon: numberOf(attributes, "epsilon") },
  };
  return map(y, body, parts);
});

export const NORMALIZATION_KERNELS: Record<string, KernelMaker> = {
  Softmax: softmax,
  LogSoftmax: softmax,
  LayerNormalization: overLastAxes,
  RMSNormalization: overLastAxes,
  InstanceNormalization: overGroups,
  GroupNormalization: overGroups,
  BatchNormalization: (node) =>
    node.attributes.training_mode || node.outputs.length > 1 ? undefined : byChannel(node),
};
