#include "core/ops/rare_movement.h"

#include <cstring>
#include <numeric>

#include "core/base/convert.h"
#include "core/kernels/element_bits.h"
#include "core/ops/builder.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/same_shape.h"
#include "core/ops/size_lists.h"

namespace firecrest {
namespace {

void infer_center_crop_pad(Inference& in) {
  Dims shape = in.shape(0);
  Ints axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (in.attributes().has("axes")) axes = in.attributes().ints("axes");
  resolve_axes(axes, shape.size());
  require_shape("The list of sizes", in.shape(1), {std::ssize(axes)});
  const Dims sizes = listed_sizes(in, 1, "The sizes").value_or(unknown_dims(axes.size()));
  for (size_t i = 0; i < axes.size(); ++i) shape[resolve_axis(axes[i], shape.size())] = sizes[i];
  in.set_shape(std::move(shape));
}

// Negative pads crop. Div truncates, which leaves the odd element at the end either way.
Replacement pad_evenly(const Operator& op, Builder& b) {
  Variable* axes = op.attributes().has("axes") ? &b.ints(op.attributes().ints("axes")) : nullptr;
  Variable& shape = b.add("Shape", {&op.input(0)});
  Variable& growth =
      b.add("Sub", {&b.cast(op.input(1), DType::int64), axes ? &b.add("Gather", {&shape, axes}) : &shape});
  Variable& before = b.add("Div", {&growth, &b.ints({2})});
  return b.add("Pad",
               {&op.input(0), &b.concat({&before, &b.add("Sub", {&growth, &before})}, 0), nullptr, axes});
}

DType eye_dtype(const Operator& op, size_t /*output*/) {
  return op.attributes().has("dtype") ? dtype_numbered(op.attributes().integer("dtype"))
                                      : op.input(0).dtype();
}

Replacement keep_one_diagonal(const Operator& op, Builder& b) {
  Variable& ones = b.add("Expand", {&b.scalar(1, op.output().dtype()), &b.add("Shape", {&op.input(0)})});
  Variable& k = b.squeeze(b.ints({op.attributes().integer("k")}), {0});
  return b.add("Trilu", {&b.add("Trilu", {&ones, &k}), &k}, {{"upper", int64_t{0}}});
}

void infer_reverse_sequence(Inference& in) {
  const int64_t batch = in.attributes().integer("batch_axis");
  const int64_t time = in.attributes().integer("time_axis");
  if ((batch != 0 && batch != 1) || time != 1 - batch)
    reject({"One of batch_axis and time_axis must be 0 and the other 1; got ", batch, " and ", time, "."});
  require_shape("sequence_lens", in.shape(1), {in.shape(0)[batch]});
  infer_same_shape(in);
}

void reverse_sequence(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  const bool is_time_first = call.attributes.integer("time_axis") == 0;
  const int64_t steps = x.shape[is_time_first ? 0 : 1];
  const Ints lengths = read_as<int64_t>(call.inputs[1]);
  const size_t size = byte_size(x.dtype, x.shape.subspan(2));
  for (int64_t sample = 0; sample < std::ssize(lengths); ++sample) {
    const int64_t length = lengths[sample];
    if (length < 0 || length > steps)
      reject({"A sequence length must be from 0 to ", steps, "; got ", length, "."});
    const auto offset = [&](int64_t step) {
      return (is_time_first ? step * x.shape[1] + sample : sample * steps + step) * size;
    };
    for (int64_t step = 0; step < steps; ++step) {
      std::memcpy(&call.outputs[0].bytes()[offset(step)],
                  &x.bytes()[offset(step < length ? length - 1 - step : step)], size);
    }
  }
}

void infer_tensor_scatter(Inference& in) {
  Dims shape = in.shape(0);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape.size());
  if (axis == 0) reject({"The axis must not be 0, which is the batch's."});
  if (in.has(2)) require_shape("write_indices", in.shape(2), {shape[0]});
  const Dim capacity = shape[axis];
  if (in.shape(1).size() == shape.size()) shape[axis] = in.shape(1)[axis];
  require_shape("The update", in.shape(1), shape);
  if ((shape[axis] - capacity - 1).is_never_negative())
    reject({"An update of length ", shape[axis].to_string(), " does not fit a cache of ",
            capacity.to_string(), "."});
  infer_same_shape(in);
}

void tensor_scatter(const KernelCall& call) {
  const TensorView& cache = call.outputs[0];
  const TensorView& update = call.inputs[1];
  const size_t axis = resolve_axis(call.attributes.integer("axis"), cache.rank());
  std::memmove(cache.data, call.inputs[0].data, cache.bytes().size());
  if (update.count() == 0) return;
  const AxisGroups from(update.shape, axis, axis + 1);
  const AxisGroups into(cache.shape, axis, axis + 1);
  for (size_t line = 0; line < from.count(); ++line) {
    const size_t sample = line / (from.count() / cache.shape[0]);
    const int64_t start = cache_write_start(call, sample, cache.shape[axis], update.shape[axis]);
    for (size_t i = 0; i < from.group_size(); ++i)
      store_bits(cache, into.offset(line, (start + i) % into.group_size()),
                 load_bits(update, from.offset(line, i)));
  }
}

}  // namespace

int64_t cache_write_start(const KernelCall& call, size_t sample, int64_t capacity, int64_t length) {
  const int64_t start = call.inputs[2].present() ? call.inputs[2].elements<int64_t>()[sample] : 0;
  if (call.attributes.text("mode") == "circular") return (start % capacity + capacity) % capacity;
  if (start < 0 || start > capacity - length)
    reject({"An update of length ", length, " at index ", start, " does not fit a cache of ", capacity, "."});
  return start;
}

void define_rare_movement(OpDefs& ops) {
  ops.emplace_back("CenterCropPad", "Crops, or pads with zeros, evenly on both sides to the given sizes.")
      .since(18)
      .input("input_data", dtypes::unpacked)
      .input("shape", dtypes::indices)
      .rank(1)
      .decides_shape()
      .output("output_data", Like{"input_data"})
      .optional_attribute("axes", AttributeKind::integers)
      .infer(infer_center_crop_pad)
      .decompose(pad_evenly);

  ops.emplace_back("EyeLike",
                   "A matrix in the shape of the input, with ones on diagonal k and zeros elsewhere.")
      .since(9)
      .input("input", dtypes::numbers | DType::boolean)
      .rank(2)
      .shape_only()
      .output("output", dtypes::numbers | DType::boolean)
      .optional_attribute("dtype", AttributeKind::integer)
      .integer("k", 0)
      .output_dtype(eye_dtype)
      .infer(infer_same_shape)
      .decompose(keep_one_diagonal);

  ops.emplace_back("ReverseSequence", "Reverses the first steps of each sample, as many as its length says.")
      .since(10)
      .input("input", dtypes::unpacked)
      .rank(2, max_rank)
      .input("sequence_lens", DType::int64)
      .output("Y", Like{"input"})
      .integer("batch_axis", 1)
      .integer("time_axis", 0)
      .infer(infer_reverse_sequence)
      .reference(reverse_sequence);

  ops.emplace_back("TensorScatter",
                   "Writes an update into a cache along one axis, from each sample's index on.")
      .since(24)
      .input("past_cache", dtypes::all)
      .rank(2, max_rank)
      .destroyable()
      .input("update", Like{"past_cache"})
      .input("write_indices", DType::int64)
      .optional()
      .output("present_cache", Like{"past_cache"})
      .integer("axis", -2)
      .choice("mode", {"linear", "circular"})
      .infer(infer_tensor_scatter)
      .reference(tensor_scatter);
}

}  // namespace firecrest
