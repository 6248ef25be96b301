#include <algorithm>

#include "core/base/convert.h"
#include "core/kernels/element_bits.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/size_lists.h"

// Operators that choose each element by its position.

namespace firecrest {
namespace {

void infer_trilu(Inference& in) {
  if (in.has(1)) check_single_element(in, 1, "k");
  in.set_shape(in.shape(0));
}

void trilu(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  const int64_t k = call.inputs[1].present() ? read_as<int64_t>(call.inputs[1])[0] : 0;
  const bool is_upper = call.attributes.flag("upper");
  const IntSpan matrix = x.shape.last(2);
  for (int64_t i = 0, count = element_count(x.shape); i < count; ++i) {
    const int64_t diagonal = i % matrix[1] - i / matrix[1] % matrix[0];
    store_bits(call.outputs[0], i, (is_upper ? diagonal >= k : diagonal <= k) ? load_bits(x, i) : 0);
  }
}

Dim depth_of(const Inference& in) {
  if (in.elements(1)) return in.elements(1)->front();
  const auto depth = in.numbers(1);
  if (!depth) return Dim::unknown();
  int64_t truncated = 0;
  narrow<double>(*depth, DType::int64, &truncated);
  return truncated;
}

void infer_one_hot(Inference& in) {
  check_single_element(in, 1, "The depth");
  require_shape("The values", in.shape(2), {2});
  const Dim depth = depth_of(in);
  check_sizes({&depth, 1}, "The depth");
  Dims shape = in.shape(0);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape.size() + 1);
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), depth);
  in.set_shape(std::move(shape));
}

void one_hot(const KernelCall& call) {
  const TensorView& y = call.outputs[0];
  const Ints indices = read_as<int64_t>(call.inputs[0]);
  const size_t axis = resolve_axis(call.attributes.integer("axis"), y.rank());
  const int64_t depth = y.shape[axis];
  const int64_t inner = element_count(y.shape.subspan(axis + 1));
  for (int64_t i = 0, count = element_count(y.shape); i < count; ++i) {
    const int64_t index = indices[i / inner / depth * inner + i % inner];
    const int64_t position = i / inner % depth;
    store_bits(y, i, load_bits(call.inputs[2], index == position || index == position - depth ? 1 : 0));
  }
}

}  // namespace

void define_masks(OpDefs& ops) {
  ops.emplace_back("Trilu",
                   "Keeps each matrix's elements from diagonal k upward, or downward, and zeroes the rest.")
      .since(14)
      .input("input", dtypes::unpacked)
      .rank(2, max_rank)
      .destroyable()
      .input("k", DType::int64)
      .optional()
      .output("output", Like{"input"})
      .integer("upper", 1)
      .infer(infer_trilu)
      .reference(trilu);

  ops.emplace_back("OneHot", "A new axis that holds the second value at each index, and the first elsewhere.")
      .since(9)
      .input("indices", dtypes::numbers)
      .input("depth", dtypes::numbers)
      .rank(0, 1)
      .decides_shape()
      .input("values", dtypes::unpacked)
      .output("output", Like{"values"})
      .integer("axis", -1)
      .infer(infer_one_hot)
      .reference(one_hot);
}

}  // namespace firecrest
