#include "core/ops/indexing.h"

#include <algorithm>
#include <cstring>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Copies a run of `length` elements from the data to the output. Positions count such runs.
void copy_slice(const KernelCall& call, int64_t from, int64_t to, int64_t length) {
  const size_t size = length * bytes_of(call.inputs[0].dtype);
  std::memcpy(static_cast<std::byte*>(call.outputs[0].data) + to * size,
              static_cast<const std::byte*>(call.inputs[0].data) + from * size, size);
}

void infer_gather(Inference& in) {
  Dims shape = in.shape(0);
  const auto axis = static_cast<ptrdiff_t>(resolve_axis(in.attributes().integer("axis"), shape.size()));
  shape.insert(shape.erase(shape.begin() + axis), in.shape(1).begin(), in.shape(1).end());
  in.set_shape(std::move(shape));
  const Dims* data = in.elements(0);
  const std::optional<Ints> indices = data ? in.ints(1) : std::nullopt;
  if (!indices) return;
  Dims& elements = in.output().elements.emplace();
  for (const int64_t index : *indices) elements.push_back((*data)[resolve_index(index, std::ssize(*data))]);
}

void gather(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const size_t axis = resolve_axis(call.attributes.integer("axis"), shape.size());
  const Ints indices = read_as<int64_t>(call.inputs[1]);
  const int64_t blocks = element_count(shape.first(axis));
  const int64_t length = element_count(shape.subspan(axis + 1));
  int64_t written = 0;
  for (int64_t block = 0; block < blocks; ++block) {
    for (const int64_t index : indices) {
      copy_slice(call, block * shape[axis] + resolve_index(index, shape[axis]), written++, length);
    }
  }
}

void infer_gather_elements(Inference& in) {
  check_element_indices(in);
  in.set_shape(in.shape(1));
}

void gather_elements(const KernelCall& call) {
  int64_t written = 0;
  for (const int64_t element : indexed_elements(call)) copy_slice(call, element, written++, 1);
}

void infer_gather_nd(Inference& in) {
  const Dims& data = in.shape(0);
  Dims shape = in.shape(1);
  const int64_t batch_rank = in.attributes().integer("batch_dims");
  if (batch_rank < 0 || batch_rank >= std::min(std::ssize(data), std::ssize(shape))) {
    reject({"The batch_dims must be from 0 to below both ranks, ", data.size(), " and ", shape.size(),
            "; got ", batch_rank, "."});
  }
  const Dim depth = shape.back();
  shape.pop_back();
  if (!depth.is_static()) return;
  const int64_t deepest = std::ssize(data) - batch_rank;
  if (depth.value() < 1 || depth.value() > deepest) {
    reject({"The last size of the indices must be from 1 to ", deepest, "; got ", depth.value(), "."});
  }
  for (int64_t axis = 0; axis < batch_rank; ++axis) {
    shape[axis] = unify(data[axis], shape[axis], "The batch sizes of the data and the indices");
  }
  shape.insert(shape.end(), data.begin() + static_cast<ptrdiff_t>(batch_rank + depth.value()), data.end());
  in.set_shape(std::move(shape));
}

void gather_nd(const KernelCall& call) {
  const auto batch_rank = static_cast<size_t>(call.attributes.integer("batch_dims"));
  const int64_t length =
      element_count(call.inputs[0].shape.subspan(batch_rank + call.inputs[1].shape.back()));
  int64_t written = 0;
  for (const int64_t slice : indexed_slices(call, batch_rank)) copy_slice(call, slice, written++, length);
}

}  // namespace

void reject_index(int64_t index, int64_t size) {
  reject({"Index ", index, " is out of range for an axis of size ", size, "."});
}

void check_element_indices(const Inference& in) {
  const Dims& data = in.shape(0);
  const Dims& indices = in.shape(1);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), data.size());
  bool fits = indices.size() == data.size();
  for (size_t i = 0; fits && i < data.size(); ++i)
    fits = i == axis || !(indices[i] - data[i] - 1).is_never_negative();
  if (!fits) {
    reject({"The indices must have the rank of the data, ", to_string(data),
            ", and be no larger except on axis ", axis, "; got shape ", to_string(indices), "."});
  }
}

Ints indexed_elements(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const IntSpan index_shape = call.inputs[1].shape;
  const size_t indexed_axis = resolve_axis(call.attributes.integer("axis"), shape.size());
  Ints indices = read_as<int64_t>(call.inputs[1]);
  for (int64_t element = 0; element < std::ssize(indices); ++element) {
    int64_t rest = element;
    int64_t source = 0;
    int64_t stride = 1;
    for (size_t axis = shape.size(); axis-- > 0;) {
      source += stride * (axis == indexed_axis ? resolve_index(indices[element], shape[axis])
                                               : rest % index_shape[axis]);
      stride *= shape[axis];
      rest /= index_shape[axis];
    }
    indices[element] = source;
  }
  return indices;
}

Ints indexed_slices(const KernelCall& call, size_t batch_rank) {
  const IntSpan shape = call.inputs[0].shape.subspan(batch_rank);
  const Ints indices = read_as<int64_t>(call.inputs[1]);
  const int64_t depth = call.inputs[1].shape.back();
  const IntSpan tuples = call.inputs[1].shape.first(call.inputs[1].rank() - 1);
  const int64_t tuples_per_batch = element_count(tuples.subspan(batch_rank));
  Ints slices(element_count(tuples));
  for (int64_t tuple = 0; tuple < std::ssize(slices); ++tuple) {
    int64_t& slice = slices[tuple];
    slice = tuple / tuples_per_batch;
    for (int64_t axis = 0; axis < depth; ++axis)
      slice = slice * shape[axis] + resolve_index(indices[tuple * depth + axis], shape[axis]);
  }
  return slices;
}

void define_indexing(OpDefs& ops) {
  ops.emplace_back("Gather", "Picks whole slices along one axis.")
      .input("data", dtypes::unpacked)
      .rank(1, max_rank)
      .input("indices", dtypes::indices)
      .output("output", Like{"data"})
      .integer("axis", 0)
      .infer(infer_gather)
      .reference(gather);

  ops.emplace_back("GatherElements",
                   "Picks one element for each index, from its own position on the other axes.")
      .since(11)
      .input("data", dtypes::unpacked)
      .rank(1, max_rank)
      .input("indices", dtypes::indices)
      .output("output", Like{"data"})
      .integer("axis", 0)
      .infer(infer_gather_elements)
      .reference(gather_elements);

  ops.emplace_back("GatherND", "Picks slices by tuples of indices into the axes after the batch axes.")
      .since(11)
      .input("data", dtypes::unpacked)
      .rank(1, max_rank)
      .input("indices", DType::int64)
      .rank(1, max_rank)
      .output("output", Like{"data"})
      .integer("batch_dims", 0)
      .infer(infer_gather_nd)
      .reference(gather_nd);
}

}  // namespace firecrest
