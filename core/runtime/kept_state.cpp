#include "core/runtime/kept_state.h"

#include <algorithm>
#include <utility>

#include "core/kernels/copy_bytes.h"
#include "core/kernels/strided_copy.h"
#include "core/shape/shape.h"

namespace firecrest {

KeptState::KeptState(std::span<const StateLink> links, Executor& executor) : executor_(executor) {
  values_.reserve(links.size());
  for (const StateLink& link : links) {
    const bool grows_in_place = extends_its_input(executor.graph(), link) &&
                                executor.extend_in_place(link.kept_input, link.kept_output);
    values_.push_back({link, grows_in_place});
  }
}

size_t KeptState::find(size_t input) const {
  return std::ranges::find(values_, input, [](const Value& value) { return value.link.input; }) -
         values_.begin();
}

TensorView KeptState::replace(size_t input, IntSpan shape) {
  Value& value = values_[find(input)];
  const DType dtype = input_of(value).dtype();
  grow_buffer(value.spare, byte_size(dtype, shape), false);
  std::swap(value.buffer, value.spare);
  value.shape.assign(shape.begin(), shape.end());
  value.place = Place::given;
  value.assumed_batch.reset();
  return {dtype, value.shape, value.buffer.data()};
}

void KeptState::reset() {
  for (Value& value : values_) value.place = Place::nowhere;
}

void KeptState::add_wanted(std::vector<size_t>& outputs) const {
  for (const Value& value : values_) outputs.push_back(value.link.kept_output);
}

std::optional<StateBatch> KeptState::batch_of(const Value& value) const {
  const Graph& graph = executor_.graph();
  std::vector<FedAxis> fed;
  for (size_t index = 0; index < graph.inputs().size(); ++index) {
    const auto is_state = [&](const Value& other) {
      return other.link.input == index || other.link.kept_input == index;
    };
    const Variable& input = *graph.inputs()[index];
    if (std::ranges::any_of(values_, is_state) || !input.type().is_tensor() || !input.shape()) continue;
    const Ints& sizes = executor_.program().values().shape(input);
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      fed.push_back({(*input.shape())[axis], sizes[axis], axis == 0});
  }
  const Dims& state = *input_of(value).shape();
  Dims next =
      graph.outputs()[value.link.output].variable->shape().value_or(Dims(state.size(), Dim::unknown()));
  if (!value.link.order.empty()) next[value.link.order[0]] = state[value.link.order[0]] + 1;
  return find_batch(state, next, fed);
}

void KeptState::start_with_zeros(Value& value) {
  Ints shape;
  for (const Dim dim : *input_of(value).shape()) shape.push_back(dim.is_static() ? dim.value() : 0);
  const std::optional<StateBatch> batch = batch_of(value);
  if (batch) shape[batch->axis] = batch->size;
  std::ranges::fill(replace(value.link.input, shape).bytes(), std::byte{});
  value.assumed_batch = batch;
}

void KeptState::refuse_another_batch() const {
  for (const Value& value : values_) {
    const std::optional<StateBatch> batch = batch_of(value);
    if (!batch || !value.assumed_batch || value.shape[batch->axis] == batch->size) continue;
    fail(ErrorCode::invalid_input, {"State \"", input_of(value).name(), "\" has shape ",
                                    to_string(value.shape), ", but the feeds have a batch of ", batch->size,
                                    ". Call reset() to start again, or feed the state too."});
  }
}

void KeptState::bring_into_order(Value& value) {
  const Ints& order = value.link.order;
  value.kept_shape = order.empty() ? value.shape : permute(value.shape, order);
  if (order.empty()) return;
  const DType dtype = input_of(value).dtype();
  Buffer ordered = value.grows_in_place ? Buffer() : Buffer(byte_size(dtype, value.shape));
  void* into =
      value.grows_in_place ? executor_.feed(value.link.kept_input, value.kept_shape).data : ordered.data();
  if (element_count(value.shape) > 0) {
    std::vector<CopyAxis> axes;
    axes.reserve(order.size());
    for (const int64_t axis : order) {
      axes.push_back({value.shape[axis], element_count(IntSpan(value.shape).subspan(axis + 1)),
                      element_count(IntSpan(value.kept_shape).subspan(axes.size() + 1))});
    }
    const StridedCopy copy(axes, bytes_of(dtype));
    copy.run(value.buffer.data(), static_cast<std::byte*>(into), 0, copy.tile_count());
  }
  value.buffer = std::move(ordered);
}

void KeptState::begin_run() {
  for (Value& value : values_) {
    // It stays unset until a run is complete, as the next one may have another batch.
    const bool is_unset = value.place == Place::nowhere;
    if (is_unset) start_with_zeros(value);
    if (value.place == Place::given) bring_into_order(value);
    value.place = is_unset ? Place::nowhere : Place::kept;
    const DType dtype = input_of(value).dtype();
    executor_.lend(value.link.input, {dtype, value.shape});
    executor_.lend(value.link.kept_input, {dtype, value.kept_shape, value.buffer.data()});
  }
}

void KeptState::fetch() {
  for (const Value& value : values_) {
    if (!value.grows_in_place) executor_.fetch_output(value.link.kept_output);
  }
}

Ints KeptState::next_shape(const Value& value) const {
  const IntSpan kept = executor_.output(value.link.kept_output).shape;
  const Ints shape(kept.begin(), kept.end());
  return value.link.order.empty() ? shape : permute(shape, invert_permutation(value.link.order));
}

void KeptState::end_run() {
  // Merged decoders give an empty tensor for a cache that has not changed.
  const auto has_changed = [&](const Value& value) {
    return executor_.output(value.link.kept_output).count() > 0;
  };
  // First all that can fail.
  for (Value& value : values_) {
    if (!has_changed(value)) continue;
    const Ints shape = next_shape(value);
    const std::string& name = input_of(value).name();
    check_shape(name, *input_of(value).shape(), shape);
    const std::optional<StateBatch>& batch = value.assumed_batch;
    if (batch && value.place == Place::nowhere && shape[batch->axis] != batch->size) {
      fail(ErrorCode::invalid_input, {"The model does not tell with which shape state \"", name,
                                      "\" starts. Feed it on the first run, and after each reset."});
    }
    if (!value.grows_in_place) grow_buffer(value.spare, byte_size(input_of(value).dtype(), shape), false);
  }
  for (Value& value : values_) {
    if (!has_changed(value)) continue;
    const TensorView result = executor_.output(value.link.kept_output);
    value.kept_shape.assign(result.shape.begin(), result.shape.end());
    value.shape = next_shape(value);
    value.place = Place::kept;
    if (value.grows_in_place) continue;
    copy_bytes(result.bytes().data(), result.bytes().size(), value.spare.data());
    std::swap(value.buffer, value.spare);
  }
}

uint64_t KeptState::bytes() const {
  uint64_t total = 0;
  for (const Value& value : values_) total += value.buffer.size() + value.spare.size();
  return total;
}

}  // namespace firecrest
