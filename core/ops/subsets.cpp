#include "core/ops/subsets.h"

#include <array>
#include <compare>
#include <numeric>
#include <utility>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/graph/late_values.h"
#include "core/kernels/element_bits.h"
#include "core/kernels/ranking.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

size_t axis_of(const Attributes& attributes, size_t rank) {
  return resolve_axis(attributes.integer("axis"), rank);
}

void infer_subset(Inference& in) {
  const bool has_axis = in.attributes().has("axis");
  Dims shape = has_axis ? in.shape(0) : Dims{product(in.shape(0))};
  Dim& size = shape[has_axis ? axis_of(in.attributes(), shape.size()) : 0];
  const Dim length = std::exchange(size, Dim::unknown());
  in.set_shape(shape);
  // Unique's inverse_indices has one element for each slice of the input.
  for (size_t output = 1; output < in.def().outputs.size(); ++output)
    in.set_shape({output == 2 ? length : size}, output);
}

void write_slices(const KernelCall& call, const Ints& slices) {
  const AxisSplit split = split_for_subset(call);
  const TensorView y = allocate_subset(call, slices.size());
  size_t written = 0;
  for (size_t outer = 0; outer < split.outer; ++outer) {
    for (const int64_t slice : slices) {
      for (size_t inner = 0; inner < split.inner; ++inner)
        store_bits(y, written++,
                   load_bits(call.inputs[0], (outer * split.length + slice) * split.inner + inner));
    }
  }
}

// Whichever of the condition and the axis is longer is cut short.
void compress(const KernelCall& call) {
  const std::span<const uint8_t> condition = call.inputs[1].elements<const uint8_t>();
  const size_t length = std::min(condition.size(), split_for_subset(call).length);
  Ints slices;
  for (size_t index = 0; index < length; ++index) {
    if (condition[index]) slices.push_back(static_cast<int64_t>(index));
  }
  write_slices(call, slices);
}

/// For each slice, the first one that equals it, and then those first ones in ascending order.
std::pair<Ints, Ints> find_distinct(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  const AxisSplit split = split_for_subset(call);
  const std::vector<uint64_t> keys = ranking_keys(x);
  const auto compare = [&](int64_t a, int64_t b) {
    for (size_t i = 0; i < split.outer * split.inner; ++i) {
      const size_t start = i / split.inner * split.length * split.inner + i % split.inner;
      const uint64_t left = keys[start + a * split.inner];
      const uint64_t right = keys[start + b * split.inner];
      if (left == right) continue;
      return x.dtype == DType::string ? call.strings.text(left) <=> call.strings.text(right) : left <=> right;
    }
    return std::strong_ordering::equal;
  };
  Ints order(split.length);
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.end(), order.end(), [&](int64_t a, int64_t b) {
    const std::strong_ordering relation = compare(a, b);
    return std::is_eq(relation) ? a < b : std::is_lt(relation);
  });
  Ints first_equal(split.length);
  Ints firsts;
  for (const int64_t slice : order) {
    if (firsts.empty() || std::is_neq(compare(firsts.back(), slice))) firsts.push_back(slice);
    first_equal[slice] = firsts.back();
  }
  return {first_equal, firsts};
}

void unique(const KernelCall& call) {
  auto [inverse, firsts] = find_distinct(call);
  if (!call.attributes.flag("sorted")) {
    size_t found = 0;
    for (int64_t slice = 0; slice < std::ssize(inverse); ++slice) {
      if (inverse[slice] == slice) firsts[found++] = slice;
    }
  }
  Ints places(inverse.size());
  for (int64_t place = 0; place < std::ssize(firsts); ++place) places[firsts[place]] = place;
  Ints counts(firsts.size());
  for (int64_t& slice : inverse) {
    slice = places[slice];
    ++counts[slice];
  }
  write_slices(call, firsts);
  size_t output = 0;
  for (const Ints* values : {&firsts, &inverse, &counts}) {
    const TensorView into = call.late->allocate_output(++output, Ints{std::ssize(*values)});
    if (into.present()) write_from(*values, into);
  }
}

}  // namespace

AxisSplit split_for_subset(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  if (!call.attributes.has("axis")) return AxisSplit::of(x.shape, 0, x.rank());
  const size_t axis = axis_of(call.attributes, x.rank());
  return AxisSplit::of(x.shape, axis, axis + 1);
}

TensorView allocate_subset(const KernelCall& call, size_t count) {
  const TensorView& x = call.inputs[0];
  const bool has_axis = call.attributes.has("axis");
  std::array<int64_t, max_rank> shape{};
  std::ranges::copy(x.shape, shape.begin());
  shape[has_axis ? axis_of(call.attributes, x.rank()) : 0] = static_cast<int64_t>(count);
  return call.late->allocate_output(0, {shape.data(), has_axis ? x.rank() : 1});
}

void define_subsets(OpDefs& ops) {
  ops.emplace_back("Compress",
                   "Keeps the slices along an axis, or the elements, for which the condition holds.")
      .since(9)
      .input("input", dtypes::unpacked)
      .input("condition", DType::boolean)
      .rank(1)
      .output("output", Like{"input"})
      .optional_attribute("axis", AttributeKind::integer)
      .shapes_from_running()
      .infer(infer_subset)
      .reference(compress);

  ops.emplace_back("Unique",
                   "The distinct slices along an axis, or elements. NaN is one value, and sorts last.")
      .since(11)
      .input("X", dtypes::numbers | DType::boolean | DType::string)
      .output("Y", Like{"X"})
      .output("indices", DType::int64)
      .optional()
      .output("inverse_indices", DType::int64)
      .optional()
      .output("counts", DType::int64)
      .optional()
      .optional_attribute("axis", AttributeKind::integer)
      .integer("sorted", 1)
      .shapes_from_running()
      .infer(infer_subset)
      .reference(unique);
}

}  // namespace firecrest
