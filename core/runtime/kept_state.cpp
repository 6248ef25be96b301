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
  return {dtype, value.shape, value.buffer.data()};
}

void KeptState::reset() {
  for (Value& value : values_) value.place = Place::nowhere;
}

void KeptState::add_wanted(std::vector<size_t>& outputs) const {
  for (const Value& value : values_) outputs.push_back(value.link.kept_output);
}

// Only the first dynamic axis that does not grow can be the batch. Any other starts empty.
Ints KeptState::initial_shape(const Value& value) const {
  const std::span<Variable* const> inputs = executor_.graph().inputs();
  const auto batch_size = [&](Dim dim) {
    std::optional<int64_t> leading;
    for (size_t index = 0; index < inputs.size(); ++index) {
      const auto is_state = [&](const Value& other) {
        return other.link.input == index || other.link.kept_input == index;
      };
      const Variable& fed = *inputs[index];
      if (std::ranges::any_of(values_, is_state) || !fed.type().is_tensor() || !fed.shape()) continue;
      const Ints& sizes = executor_.program().values().shape(fed);
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        const Dim own = (*fed.shape())[axis];
        if (!own.is_static() && own.to_string() == dim.to_string()) return sizes[axis];
        if (!leading) leading = own.is_static() ? 0 : sizes[axis];
      }
    }
    return leading.value_or(0);
  };
  Ints shape;
  bool has_batch = false;
  for (const Dim dim : *input_of(value).shape()) {
    const bool grows = !value.link.order.empty() && value.link.order[0] == std::ssize(shape);
    shape.push_back(dim.is_static()                           ? dim.value()
                    : grows || std::exchange(has_batch, true) ? 0
                                                              : batch_size(dim));
  }
  return shape;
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
    if (is_unset) std::ranges::fill(replace(value.link.input, initial_shape(value)).bytes(), std::byte{});
    if (value.place == Place::given) bring_into_order(value);
    value.place = is_unset ? Place::nowhere : Place::kept;
    const DType dtype = input_of(value).dtype();
    executor_.lend(value.link.input, {dtype, value.shape});
    executor_.lend(value.link.kept_input, {dtype, value.kept_shape, value.buffer.data()});
  }
}

void KeptState::end_run() {
  // First all that can fail.
  for (Value& value : values_) {
    const TensorView result = executor_.output(value.link.kept_output);
    check_shape(input_of(value).name(), *executor_.graph().inputs()[value.link.kept_input]->shape(),
                result.count() > 0 ? result.shape : value.kept_shape);
    if (!value.grows_in_place) grow_buffer(value.spare, result.bytes().size(), false);
  }
  for (Value& value : values_) {
    const TensorView result = executor_.output(value.link.kept_output);
    // Merged decoders give an empty tensor for a cache that has not changed.
    if (result.count() == 0) continue;
    value.kept_shape.assign(result.shape.begin(), result.shape.end());
    for (size_t axis = 0; axis < result.rank(); ++axis)
      value.shape[value.link.order.empty() ? axis : value.link.order[axis]] = result.shape[axis];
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
