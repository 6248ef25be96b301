#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/graph/late_values.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/element_bits.h"
#include "core/kernels/ranking.h"
#include "core/ops/families.h"
#include "core/ops/single_size.h"

namespace firecrest {
namespace {

void infer_non_zero(Inference& in) { in.set_shape({std::ssize(in.shape(0)), Dim::unknown()}); }

// The handle of the empty string is 0.
void non_zero(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const std::vector<double> values = read_as<double>(call.inputs[0]);
  const int64_t count = std::ssize(values) - std::ranges::count(values, 0.0);
  const std::span<int64_t> y =
      call.late->allocate_output(0, Ints{std::ssize(shape), count}).elements<int64_t>();
  int64_t found = 0;
  for (size_t element = 0; element < values.size(); ++element) {
    if (values[element] == 0) continue;
    auto rest = static_cast<int64_t>(element);
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      y[axis * count + found] = rest % shape[axis];
    ++found;
  }
}

void infer_top_k(Inference& in) {
  Dims shape = in.shape(0);
  Dim& size = shape[resolve_axis(in.attributes().integer("axis"), shape.size())];
  const Dim count = single_size(in, 1);
  if ((count.is_static() && count.value() < 0) || (count - size - 1).is_never_negative())
    reject({"K must lie between 0 and the size of the axis, ", size.to_string(), "; got ", count.to_string(),
            "."});
  size = count;
  in.set_shape(shape, 0);
  in.set_shape(shape, 1);
}

// Sorted results are also right for sorted = 0, which leaves the order open.
void top_k(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  const size_t axis = resolve_axis(call.attributes.integer("axis"), x.rank());
  const AxisSplit split = AxisSplit::of(x.shape, axis, axis + 1);
  const size_t count = call.outputs[0].shape[axis];
  const std::vector<uint64_t> keys = ranking_keys(x);
  const bool largest = call.attributes.flag("largest");
  std::vector<Ranked> line(split.length);
  for (size_t outer = 0; outer < split.outer; ++outer) {
    for (size_t inner = 0; inner < split.inner; ++inner) {
      const auto source = [&](size_t index) { return (outer * split.length + index) * split.inner + inner; };
      for (uint32_t i = 0; i < split.length; ++i) line[i] = {largest ? keys[source(i)] : ~keys[source(i)], i};
      std::partial_sort(line.begin(), line.begin() + static_cast<ptrdiff_t>(count), line.end());
      for (size_t i = 0; i < count; ++i) {
        const size_t target = (outer * count + i) * split.inner + inner;
        store_bits(call.outputs[0], target, load_bits(x, source(line[i].index)));
        store_bits(call.outputs[1], target, line[i].index);
      }
    }
  }
}

}  // namespace

void define_searches(OpDefs& ops) {
  ops.emplace_back("NonZero", "The coordinates of the elements that are not zero, one axis to a row.")
      .since(9)
      .input("X", dtypes::numbers | DType::boolean | DType::string)
      .output("Y", DType::int64)
      .shapes_from_running()
      .infer(infer_non_zero)
      .reference(non_zero);

  ops.emplace_back("TopK",
                   "The K largest or smallest along an axis. Ties go to the lower index; NaN is largest.")
      .input("X", dtypes::numbers)
      .rank(1, max_rank)
      .input("K", DType::int64)
      .rank(0, 1)
      .decides_shape()
      .output("Values", Like{"X"})
      .output("Indices", DType::int64)
      .integer("axis", -1)
      .integer("largest", 1)
      .integer("sorted", 1)
      .infer(infer_top_k)
      .reference(top_k);
}

}  // namespace firecrest
