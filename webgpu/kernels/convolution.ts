// Convolutions as implicit matrix products: a row is a position of the result, and k runs over taps and then
// channels. Each group has a matrix of its own. So has each phase of a transposed convolution, which is a set of
// positions that the same taps reach; otherwise most of the products would be with zeros.
import { type Dispatch, type Fragment, inFours, join, type Tensor } from "../dispatch.js";
import { countOf, isMultipleOfFour } from "../shapes.js";
import { four } from "../wgsl/accessors.js";
import {
  type Call,
  hasFixedShape,
  isAllFloat32,
  isConstant,
  type KernelMaker,
  listOf,
  type Node,
  numberOf,
} from "./kernel.js";
import { isQuantized, layerOf } from "./layer.js";
import { forEach } from "./map.js";
import { leftRows, STORE_ROWS } from "./matmul.js";
import { type MatrixLayout, packed, packedRight, packedRows } from "./packing.js";
import { leftByElement, multiply, rightByElement } from "./product.js";
import { eachTap, hasFewAxes, imagesOf, isChannelsLast, threeAxes, windowOf } from "./window.js";

const isTransposed = ({ type }: Node) => type.includes("Transpose");

/** The sizes that follow from the weights' shape. Channels and filters are those of one group. */
function filtersOf(node: Node, [first, second, ...kernelShape]: readonly number[]) {
  const groups = numberOf(node.attributes, "group");
  const kernel = threeAxes(kernelShape, 1);
  const along = (name: string) => threeAxes(listOf(node.attributes, name) ?? [], 1);
  const phases = along("strides").map((stride, axis) =>
    isTransposed(node) && along("dilations")[axis] === 1 ? stride : 1,
  );
  const taps = kernel.map((size, axis) => Math.ceil(size / phases[axis]));
  const [channels, filters] = isTransposed(node) ? [first / groups, second] : [second, first / groups];
  const kernelSize = countOf(kernel);
  const [channelStride, filterStride] = isTransposed(node)
    ? [filters * kernelSize, kernelSize]
    : [kernelSize, channels * kernelSize];
  return {
    groups,
    kernel,
    phases,
    taps,
    channels,
    filters,
    channelStride,
    filterStride,
    groupStride: channels * filters * kernelSize,
  };
}

type Filters = ReturnType<typeof filtersOf>;

const unravel = (index: number, [, height, width]: number[]) => [
  Math.floor(index / width / height),
  Math.floor(index / width) % height,
  index % width,
];

/** `weight_at` below is the same for weights that are no constant. */
function layoutOf({ groups, kernel, phases, taps, channels, filters, ...strides }: Filters): MatrixLayout {
  return {
    matrices: groups * countOf(phases),
    depth: countOf(taps) * channels,
    columns: filters,
    columnStride: strides.filterStride,
    rowStart(matrix, k) {
      const phase = unravel(matrix % countOf(phases), phases);
      const tap = unravel(Math.floor(k / channels), taps).map(
        (nth, axis) => phase[axis] + nth * phases[axis],
      );
      if (tap.some((at, axis) => at >= kernel[axis])) return undefined;
      const group = Math.floor(matrix / countOf(phases));
      return (
        group * strides.groupStride +
        (k % channels) * strides.channelStride +
        (tap[0] * kernel[1] + tap[1]) * kernel[2] +
        tap[2]
      );
    },
  };
}

/** The taps and phases are constants, since a GPU divides slowly by anything else. */
const matrices = ({ taps, phases }: Filters) => `
const TAPS = vec4u(${taps}, 1);
const PHASES = vec4u(${phases}, ${countOf(phases)});
var<private> own_image: u32;
var<private> own_position: vec3u;
fn begin_row(matrix: u32, row: u32) {
  own_image = row / u.rows_per_image;
  own_position = position_of(matrix, row);
}
fn group_of(matrix: u32) -> u32 { return matrix / PHASES.w; }
fn phase_of(matrix: u32) -> vec3u { return unravel(matrix % PHASES.w, PHASES); }
fn tap_of(matrix: u32, k: u32) -> vec3u { return phase_of(matrix) + unravel(k / u.channels, TAPS) * PHASES.xyz; }
fn weight_at(matrix: u32, k: u32, column: u32) -> u32 {
  let tap = min(tap_of(matrix, k), u.kernel[0].xyz - 1);
  return dot(vec3u(group_of(matrix), k % u.channels, column), u.w_strides[0].xyz) + ravel(tap, u.kernel[0]);
}
fn store(matrix: u32, row: u32, column: u32, sums: vec4<Sum>) {
  let at = position_of(matrix, row);
  if (!is_within(at, u.y_image[0])) { return; }
  let channel = group_of(matrix) * u.columns + column;
  finish(y_index(row / u.rows_per_image, channel, at), y_strides(1), channel, min(4, u.columns - column), sums);
}`;

/** `source_of` gives a position outside the image for a tap that reads nothing. */
const FORWARD = `
fn position_of(matrix: u32, row: u32) -> vec3u { return unravel(row % u.rows_per_image, u.y_image[0]); }
fn source_of(at: vec3u, tap: vec3u) -> vec3u { return under_tap(at, tap); }`;

const BACKWARD = `
fn position_of(matrix: u32, row: u32) -> vec3u {
  let phases = PHASES.xyz;
  let first = (phase_of(matrix) + phases - u.pad_before[0].xyz % phases) % phases;
  return unravel(row % u.rows_per_image, u.phase_image[0]) * phases + first;
}
fn source_of(at: vec3u, tap: vec3u) -> vec3u {
  let padded = at + u.pad_before[0].xyz;
  let reach = tap * u.dilation[0].xyz;
  let source = (padded - reach) / u.stride[0].xyz;
  let is_reached = is_within(tap, u.kernel[0]) && all(padded >= reach) && all(source * u.stride[0].xyz == padded - reach);
  return select(u.x_image[0].xyz, source, is_reached);
}`;

function patches(x: Tensor, isInFours: boolean): Fragment {
  const read = (accessor: string, type: string) => `let source = source_of(own_position, tap_of(matrix, k));
  if (!is_within(source, u.x_image[0])) { return ${type}(); }
  let index = x_index(own_image, group_of(matrix) * u.channels + k % u.channels, source);
  return ${type}(${accessor}(index)) - x_offset();`;
  const code = isInFours
    ? `fn left(matrix: u32, row: u32, k: u32) -> vec4<Sum> { ${read("x_4", "vec4<Sum>")} }`
    : leftByElement(read("x", "Sum"));
  return { code, reads: { x: inFours(x, isInFours) } };
}

/** Whether the image as it lies is the left matrix. */
function isPointwise({ geometry }: Call, node: Node, { groups }: Filters): boolean {
  const areAll = (name: string, value: number) => listOf(geometry, name).every((each) => each === value);
  return (
    isChannelsLast(node) &&
    groups === 1 &&
    areAll("kernel", 1) &&
    areAll("stride", 1) &&
    areAll("padBefore", 0) &&
    areAll("padAfter", 0)
  );
}

function asProduct(call: Call, node: Node, isPacked: boolean): Dispatch[] {
  const [x, w] = call.inputs;
  const sizes = filtersOf(node, w.shape);
  const { phases, channels, filters } = sizes;
  const layout = layoutOf(sizes);
  const { batch, image } = imagesOf(call.outputs[0].shape, node);
  const phaseImage = image.map((size, axis) => Math.ceil(size / phases[axis]));
  const inFoursOf = (count: number) => isChannelsLast(node) && isPacked && isMultipleOfFour(count);
  const layer = layerOf(call, node, inFoursOf(filters));
  const hasFixedRows = hasFixedShape(node.outputs[0]);
  const size = { ...layout, rows: batch * countOf(phaseImage) };
  if (isPacked && isPointwise(call, node, sizes)) {
    const right = { code: STORE_ROWS + packedRight("0", "w_offsets(column)") };
    return [
      ...multiply(
        size,
        hasFixedRows,
        join(layer.parts, leftRows(x, inFoursOf(channels)), packedRows(w, layout), right),
      ),
      ...layer.last,
    ];
  }
  const offsets = "w_offsets(group_of(matrix) * u.columns + column)";
  const numbers = {
    channels,
    phase_image: phaseImage,
    rows_per_image: countOf(phaseImage),
    w_strides: [sizes.groupStride, sizes.channelStride, sizes.filterStride],
  };
  const parts = join(
    layer.parts,
    windowOf(call, node),
    { code: matrices(sizes) + (isTransposed(node) ? BACKWARD : FORWARD), numbers },
    patches(x, inFoursOf(channels)),
    isPacked
      ? join(packedRows(w, layout), { code: packedRight("matrix", offsets) })
      : { code: rightByElement(`Sum(w(weight_at(matrix, k, column))) - ${offsets}.x`), reads: { w } },
  );
  return [...multiply(size, hasFixedRows, parts), ...layer.last];
}

/** For a depthwise convolution: one matrix, with a row for each tap and a column for each filter. */
function depthwiseLayout({ groups, filters, kernel }: Filters): MatrixLayout {
  return {
    matrices: 1,
    depth: countOf(kernel),
    columns: groups * filters,
    columnStride: countOf(kernel),
    rowStart: (_, tap) => tap,
  };
}

/** A thread takes four channels of one position. */
function depthwise(call: Call, node: Node): Dispatch[] {
  const [x, w] = call.inputs;
  const sizes = filtersOf(node, w.shape);
  const { batch, channels, image } = imagesOf(call.outputs[0].shape, node);
  const isInFours = isChannelsLast(node) && sizes.filters === 1 && isMultipleOfFour(channels);
  const values = isInFours
    ? "x_4(x_index(image, channel, source))"
    : `vec4(${four((lane) => `x(x_index(image, min(channel + ${lane}, u.channels - 1) / u.filters, source))`)})`;
  const body = `let channel = i % u.quads * 4;
  let image = i / u.quads / u.positions;
  let at = unravel(i / u.quads % u.positions, u.y_image[0]);
  let offsets = w_offsets(channel);
  var sums = vec4<Sum>();
  ${eachTap(
    "u.kernel[0]",
    `let source = under_tap(at, tap);
        var values = vec4<Sum>();
        if (is_within(source, u.x_image[0])) { values = vec4<Sum>(${values}) - x_offset(); }
        sums += values * (packed_row(0, ravel(tap, u.kernel[0]), channel) - offsets);`,
  )}
  finish(y_index(image, channel, at), y_strides(1), channel, min(4, u.channels - channel), sums);`;
  const numbers = {
    channels,
    filters: sizes.filters,
    quads: Math.ceil(channels / 4),
    positions: countOf(image),
  };
  const layer = layerOf(call, node, isInFours);
  const operands = join(
    { reads: { x: inFours(x, isInFours) }, numbers },
    packedRows(w, depthwiseLayout(sizes)),
  );
  return [
    forEach(batch * numbers.positions * numbers.quads, body, layer.parts, windowOf(call, node), operands),
    ...layer.last,
  ];
}

const convolution: KernelMaker = (node) => {
  const weights = node.inputs[1];
  if (!hasFewAxes(node) || !(isQuantized(node) || isAllFloat32(node))) return undefined;
  // Empty weights may claim a kernel of any size.
  if (weights.shape.includes(0)) return undefined;
  if (!isConstant(weights)) return { isHeavy: true, dispatches: (call) => asProduct(call, node, false) };
  const sizes = filtersOf(node, weights.shape as number[]);
  const isDepthwise = sizes.channels === 1 && sizes.groups > 1 && !isTransposed(node);
  const key = isDepthwise ? "depthwise" : `filters ${isTransposed(node)} ${sizes.groups} ${sizes.phases}`;
  return {
    isHeavy: true,
    arrangements: { 1: packed(key, weights.dtype, (isDepthwise ? depthwiseLayout : layoutOf)(sizes)) },
    dispatches: (call) => (isDepthwise ? depthwise(call, node) : asProduct(call, node, true)),
  };
};

const TYPES = [
  "Conv",
  "FusedConv",
  "ConvNhwc",
  "ActivatedConvNhwc",
  "ConvTranspose",
  "FusedConvTranspose",
  "ConvTransposeNhwc",
  "ConvInteger",
  "QuantizedConv",
  "QuantizedConvNhwc",
];

export const CONVOLUTION_KERNELS = Object.fromEntries(TYPES.map((type) => [type, convolution]));
