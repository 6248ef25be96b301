#include <algorithm>

#include "core/graph/inference.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// The sizes from Shape's `start` up to its `end`, which are clamped like a Python slice's.
template <typename Size>
std::span<const Size> selected_sizes(std::span<const Size> shape, const Attributes& attributes) {
  const int64_t rank = std::ssize(shape);
  const auto position = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = position(attributes.integer("start"));
  const int64_t end = attributes.has("end") ? position(attributes.integer("end")) : rank;
  return shape.subspan(start, std::max<int64_t>(end - start, 0));
}

void infer_shape(Inference& in) {
  const DimSpan sizes = selected_sizes<Dim>(in.shape(0), in.attributes());
  in.set_shape({std::ssize(sizes)});
  in.output().elements = Dims(sizes.begin(), sizes.end());
}

void infer_size(Inference& in) {
  in.set_shape({});
  in.output().elements = Dims{product(in.shape(0))};
}

}  // namespace

void define_shape_queries(OpDefs& ops) {
  ops.emplace_back("Shape", "The sizes of the axes from `start` up to `end`.")
      .input("data", dtypes::all)
      .shape_only()
      .output("shape", DType::int64)
      .integer("start", 0)
      .optional_attribute("end", AttributeKind::integer)
      .infer(infer_shape)
      .reference([](const KernelCall& call) {
        std::ranges::copy(selected_sizes(call.inputs[0].shape, call.attributes),
                          call.outputs[0].elements<int64_t>().begin());
      });

  ops.emplace_back("Size", "The number of elements.")
      .input("data", dtypes::all)
      .shape_only()
      .output("size", DType::int64)
      .infer(infer_size)
      .reference([](const KernelCall& call) {
        call.outputs[0].elements<int64_t>()[0] = element_count(call.inputs[0].shape);
      });
}

}  // namespace firecrest
