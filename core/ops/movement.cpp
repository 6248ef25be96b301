#include "core/ops/movement.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"
#include "core/ops/regions.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

AxisOrder transposed_order(AxisOrder order, const Ints& permutation) {
  const size_t rank = permutation.size();
  if (order == AxisOrder::channels_first && permutation == to_channels_last(rank))
    return AxisOrder::channels_last;
  if (order == AxisOrder::channels_last && permutation == to_channels_first(rank))
    return AxisOrder::channels_first;
  return AxisOrder::unspecified;
}

void infer_transpose(Inference& in) {
  const Ints permutation = permutation_of(in.attributes(), in.shape(0).size());
  in.set_shape(permute(in.shape(0), permutation));
  in.output().order = transposed_order(in.type(0).order, permutation);
}

/// Where the output has rank 0 or 1, Expand and Tile both cycle through the input's elements.
void repeat_elements(Inference& in) {
  const Dims* from = in.elements(0);
  if (!from || from->empty() || !in.output().can_hold_elements()) return;
  Dims elements(product(*in.output().shape).value());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = (*from)[i % from->size()];
  in.output().elements = std::move(elements);
}

void infer_expand(Inference& in) {
  const std::optional<Dims> sizes = listed_sizes(in, 1, "The shape");
  if (!sizes) return;
  in.set_shape(broadcast_shapes(in.shape(0), *sizes));
  repeat_elements(in);
}

void infer_tile(Inference& in) {
  Dims shape = in.shape(0);
  const Dims repeats = listed_sizes(in, 1, "The repeats").value_or(unknown_dims(shape.size()));
  if (repeats.size() != shape.size()) {
    reject({"The repeats must have an entry for each axis of ", to_string(shape), "; got ", repeats.size(),
            "."});
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = shape[axis] * repeats[axis];
  in.set_shape(std::move(shape));
  repeat_elements(in);
}

int64_t block_size(const Attributes& attributes) {
  constexpr int64_t largest = 1 << 15;
  const int64_t size = attributes.integer("blocksize");
  if (size < 1 || size > largest) reject({"The blocksize must be from 1 to ", largest, "; got ", size, "."});
  return size;
}

Dim divide_exactly(Dim size, int64_t divisor, std::string_view what) {
  if (size.is_static() && size.value() % divisor != 0)
    reject({what, " must be a multiple of ", divisor, " for this blocksize; got ", size.value(), "."});
  return floor_div(size, divisor);
}

void infer_depth_to_space(Inference& in) {
  const Dims& x = in.shape(0);
  const int64_t block = block_size(in.attributes());
  in.set_shape(
      {x[0], divide_exactly(x[1], block * block, "The number of channels"), x[2] * block, x[3] * block});
}

void infer_space_to_depth(Inference& in) {
  const Dims& x = in.shape(0);
  const int64_t block = block_size(in.attributes());
  in.set_shape({x[0], x[1] * block * block, divide_exactly(x[2], block, "The height"),
                divide_exactly(x[3], block, "The width")});
}

/// From the tensor with more channels to the one with more pixels.
Region depth_to_space_region(IntSpan deep, int64_t block, bool blocks_come_first) {
  const int64_t channels = deep[1] / (block * block);
  const int64_t plane = deep[2] * deep[3];
  const int64_t row = deep[3] * block;
  const int64_t within_block = blocks_come_first ? channels * plane : plane;
  return {{{deep[0], deep[1] * plane, deep[1] * plane},
           {channels, blocks_come_first ? plane : block * block * plane, block * block * plane},
           {deep[2], deep[3], block * row},
           {block, block * within_block, row},
           {deep[3], 1, block},
           {block, within_block, 1}}};
}

OpDef& describe_block_move(OpDef& op) {
  op.input("input", dtypes::unpacked).rank(4).output("output", Like{"input"});
  return op.required_attribute("blocksize", AttributeKind::integer);
}

}  // namespace

Ints permutation_of(const Attributes& attributes, size_t rank) {
  Ints reversed;
  for (size_t axis = rank; axis-- > 0;) reversed.push_back(static_cast<int64_t>(axis));
  if (!attributes.has("perm")) return reversed;
  const Ints& permutation = attributes.ints("perm");
  if (!std::ranges::is_permutation(permutation, reversed)) {
    reject(
        {"The perm must list each of the input's ", rank, " axes once; got ", to_string(permutation), "."});
  }
  return permutation;
}

Regions transpose_regions(const KernelCall& call) {
  const IntSpan from = call.inputs[0].shape;
  const IntSpan to = call.outputs[0].shape;
  const Ints permutation = permutation_of(call.attributes, from.size());
  Region region = box(to, to, to);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    region.axes[axis].from_stride = element_count(from.subspan(permutation[axis] + 1));
  }
  return {region};
}

Regions expand_regions(const KernelCall& call) {
  const IntSpan to = call.outputs[0].shape;
  Ints from(to.size(), 1);
  std::ranges::copy_backward(call.inputs[0].shape, from.end());
  Region region = box(to, from, to);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (from[axis] == 1) region.axes[axis].from_stride = 0;
  }
  return {region};
}

Regions tile_regions(const KernelCall& call) {
  const IntSpan from = call.inputs[0].shape;
  const Ints repeats = read_as<int64_t>(call.inputs[1]);
  const Region once = box(from, from, call.outputs[0].shape);
  Region region;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    region.axes.push_back({repeats[axis], 0, from[axis] * once.axes[axis].to_stride});
    region.axes.push_back(once.axes[axis]);
  }
  return {region};
}

Regions depth_to_space_regions(const KernelCall& call) {
  return {depth_to_space_region(call.inputs[0].shape, block_size(call.attributes),
                                call.attributes.text("mode") == "DCR")};
}

Regions space_to_depth_regions(const KernelCall& call) {
  Region region = depth_to_space_region(call.outputs[0].shape, block_size(call.attributes), true);
  for (CopyAxis& axis : region.axes) std::swap(axis.from_stride, axis.to_stride);
  // In the order of the output's axes.
  region.axes = permute(region.axes, Ints{0, 3, 5, 1, 2, 4});
  return {region};
}

void define_movement(OpDefs& ops) {
  ops.emplace_back("Transpose", "Permutes the axes by `perm`, or reverses them.")
      .input("data", dtypes::all)
      .output("transposed", Like{"data"})
      .optional_attribute("perm", AttributeKind::integers)
      .infer(infer_transpose)
      .reference([](const KernelCall& call) { copy_regions(transpose_regions(call), call); });

  ops.emplace_back("Expand", "Broadcasts its input with the given shape.")
      .since(8)
      .input("input", dtypes::unpacked)
      .input("shape", DType::int64)
      .rank(1)
      .decides_shape()
      .output("output", Like{"input"})
      .infer(infer_expand)
      .reference([](const KernelCall& call) { copy_regions(expand_regions(call), call); });

  ops.emplace_back("Tile", "Repeats its whole input along each axis.")
      .input("input", dtypes::unpacked)
      .input("repeats", DType::int64)
      .rank(1)
      .decides_shape()
      .output("output", Like{"input"})
      .infer(infer_tile)
      .reference([](const KernelCall& call) { copy_regions(tile_regions(call), call); });

  describe_block_move(ops.emplace_back("DepthToSpace", "Spreads channels over square blocks of pixels."))
      .choice("mode", {"DCR", "CRD"})
      .infer(infer_depth_to_space)
      .reference([](const KernelCall& call) { copy_regions(depth_to_space_regions(call), call); });

  describe_block_move(ops.emplace_back("SpaceToDepth", "Stacks square blocks of pixels as channels."))
      .infer(infer_space_to_depth)
      .reference([](const KernelCall& call) { copy_regions(space_to_depth_regions(call), call); });
}

}  // namespace firecrest
