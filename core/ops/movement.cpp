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
}

}  // namespace firecrest
