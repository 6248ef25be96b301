#include <algorithm>
#include <cstring>

#include "core/base/convert.h"
#include "core/kernels/scatter.h"
#include "core/ops/families.h"
#include "core/ops/indexing.h"
#include "core/ops/operand_checks.h"

// Updates are applied in order, so the last of several to one place wins.

namespace firecrest {
namespace {

void set_shape_of_data(Inference& in) {
  if (in.dtype(0) == DType::string && scatter_reduction(in.attributes()) != ScatterReduction::none)
    reject({"Strings take no reduction; got \"", in.attributes().text("reduction"), "\"."});
  in.set_shape(in.shape(0));
}

void infer_scatter_elements(Inference& in) {
  check_element_indices(in);
  require_shape("The updates", in.shape(2), in.shape(1));
  set_shape_of_data(in);
}

void infer_scatter_nd(Inference& in) {
  set_shape_of_data(in);
  const Dims& data = in.shape(0);
  Dims updates = in.shape(1);
  const Dim depth = updates.back();
  if (!depth.is_static()) return;
  if (depth.value() > std::ssize(data))
    reject({"The last size of the indices must be at most ", data.size(), "; got ", depth.value(), "."});
  updates.pop_back();
  updates.insert(updates.end(), data.begin() + static_cast<ptrdiff_t>(depth.value()), data.end());
  require_shape("The updates", in.shape(2), updates);
}

template <typename Wide>
void reduce_into(const KernelCall& call, const Ints& targets, size_t length) {
  const ScatterReduction reduction = scatter_reduction(call.attributes);
  std::vector<Wide> data = read_as<Wide>(call.inputs[0]);
  const std::vector<Wide> updates = read_as<Wide>(call.inputs[2]);
  for (size_t i = 0; i < updates.size(); ++i) {
    Wide& value = data[targets[i / length] * length + i % length];
    value = reduced(reduction, value, updates[i]);
  }
  write_from(data, call.outputs[0]);
}

/// `targets` counts slices of `length` elements.
void scatter(const KernelCall& call, const Ints& targets, size_t length) {
  const DType dtype = call.inputs[0].dtype;
  if (scatter_reduction(call.attributes) != ScatterReduction::none) {
    if (dtypes::floats.contains(dtype)) return reduce_into<double>(call, targets, length);
    if (dtype == DType::uint64) return reduce_into<uint64_t>(call, targets, length);
    return reduce_into<int64_t>(call, targets, length);
  }
  const std::span<std::byte> output = call.outputs[0].bytes();
  std::memmove(output.data(), call.inputs[0].data, output.size());
  const size_t size = length * bytes_of(dtype);
  for (size_t i = 0; i < targets.size(); ++i)
    std::memcpy(&output[targets[i] * size], &call.inputs[2].bytes()[i * size], size);
}

void scatter_elements(const KernelCall& call) { scatter(call, indexed_elements(call), 1); }

void scatter_nd(const KernelCall& call) {
  const IntSpan slice = call.inputs[0].shape.subspan(call.inputs[1].shape.back());
  scatter(call, indexed_slices(call, 0), element_count(slice));
}

OpDef& describe_scatter(OpDef& op, DTypeSet index_dtypes) {
  op.since(11)
      .input("data", dtypes::numbers | DType::boolean | DType::string)
      .rank(1, max_rank)
      .destroyable();
  op.input("indices", index_dtypes).rank(1, max_rank);
  op.input("updates", Like{"data"}).output("output", Like{"data"});
  return op.choice("reduction", {"none", "add", "mul", "max", "min"});
}

}  // namespace

ScatterReduction scatter_reduction(const Attributes& attributes) {
  constexpr std::string_view names[] = {"none", "add", "mul", "max", "min"};
  return static_cast<ScatterReduction>(std::ranges::find(names, attributes.text("reduction")) - names);
}

void define_scatters(OpDefs& ops) {
  describe_scatter(
      ops.emplace_back("ScatterElements",
                       "Updates the elements that GatherElements picks. It also serves the older Scatter."),
      dtypes::indices)
      .integer("axis", 0)
      .infer(infer_scatter_elements)
      .reference(scatter_elements);

  describe_scatter(ops.emplace_back("ScatterND", "Updates the slices that GatherND picks."), DType::int64)
      .infer(infer_scatter_nd)
      .reference(scatter_nd);
}

}  // namespace firecrest
