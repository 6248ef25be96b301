#include "core/runtime/loop_flow.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/copy_bytes.h"
#include "core/ops/containers.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Where the slice for one trip lies in a tensor: rows of bytes, evenly spaced.
struct SliceRows {
  SliceRows(const TensorView& whole, ScanAxis along, size_t trip) {
    const size_t axis = resolve_axis(along.axis, whole.rank());
    const AxisSplit split = AxisSplit::of(whole.shape, axis, axis + 1);
    bytes = split.inner * bytes_of(whole.dtype);
    count = bytes > 0 ? split.outer : 0;
    stride = split.length * bytes;
    first =
        static_cast<std::byte*>(whole.data) + (along.is_reversed ? split.length - 1 - trip : trip) * bytes;
  }

  std::byte* first;
  size_t count;
  size_t bytes;
  size_t stride;
};

}  // namespace

LoopFlow::LoopFlow(const Operator& op, Backend* backend)
    : layout_(op),
      body_(*op.attributes().graph("body"), backend),
      carried_(layout_.carried),
      captured_(layout_.captures) {
  const auto results = op.attributes().graph("body")->outputs().subspan(layout_.conditions + layout_.carried);
  for (const ScanAxis along : stacking_axes(op.attributes(), results.size())) {
    const GraphOutput& result = results[stacks_.size()];
    const std::optional<Dims>& inferred = result.variable->shape();
    stacks_.push_back({along, inferred ? inferred : result.declared.shape});
  }
}

void LoopFlow::begin(const FlowSite& site) {
  trips_ = 0;
  is_in_trip_ = false;
  if (layout_.scanned.empty()) {
    trip_limit_ = site.op.optional_input(0) ? single_value(site.input(0), "The trip count") : INT64_MAX;
    goes_on_ = !site.op.optional_input(1) || single_value(site.input(1), "The condition") != 0;
  } else {
    trip_limit_ = scan_length(site);
    goes_on_ = true;
  }
  for (size_t index = 0; index < carried_.size(); ++index) {
    const TensorView initial = site.input(layout_.controls + index);
    carried_[index].dtype = initial.dtype;
    carried_[index].shape.assign(initial.shape.begin(), initial.shape.end());
    carried_[index].data = initial.data;
    carried_[index].container = site.take_container(layout_.controls + index);
    carried_[index].is_container = carried_[index].container != nullptr;
  }
  size_t input = layout_.source_of(layout_.first_capture());
  for (SharedContainer& container : captured_) container = site.take_container(input++);
}

int64_t LoopFlow::scan_length(const FlowSite& site) const {
  int64_t length = 0;
  for (size_t index = 0; index < layout_.scanned.size(); ++index) {
    const IntSpan shape = site.input(layout_.carried + index).shape;
    const int64_t size = shape[resolve_axis(layout_.scanned[index].axis, shape.size())];
    if (index > 0 && size != length)
      reject({"The lengths of the scanned inputs are ", length, " and ", size, "; they must be equal."});
    length = size;
  }
  return length;
}

bool LoopFlow::advance(const FlowSite& site, const TimeSlice& slice) {
  while (goes_on_ && trips_ < trip_limit_) {
    if (!is_in_trip_) feed_trip(site);
    is_in_trip_ = !body_.executor().advance(slice);
    if (is_in_trip_) return false;
    end_trip();
    // A body without steps never looks at the clock.
    if (slice.is_over()) return false;
  }
  size_t output = 0;
  for (Carried& value : carried_) {
    if (value.is_container) {
      site.set_output(output++, std::move(value.container));
    } else {
      site.set_output(output++, value.view());
    }
  }
  if (trips_ == 0) shape_empty_stacks(site);
  std::ranges::fill(captured_, nullptr);
  for (const Stack& stack : stacks_) write_stack(site, output++, stack);
  return true;
}

void LoopFlow::feed_trip(const FlowSite& site) {
  Executor& body = body_.executor();
  body.begin();
  for (size_t input = 0; input < layout_.counters; ++input) {
    const std::optional<Dims>& expected = body.graph().inputs()[input]->shape();
    shape_.assign(expected ? expected->size() : 0, 1);
    const TensorView counter = body.feed(input, shape_);
    const int64_t value = input == 0 ? trips_ : 1;
    narrow<int64_t>({&value, 1}, counter.dtype, counter.data);
  }
  size_t input = layout_.counters;
  for (Carried& value : carried_) {
    if (value.is_container) {
      body.feed_container(input++, std::move(value.container));
    } else {
      body.lend(input++, value.view());
    }
  }
  for (const ScanAxis along : layout_.scanned) {
    feed_slice(input, site.input(layout_.source_of(input)), along);
    ++input;
  }
  for (const SharedContainer& container : captured_) {
    if (container) {
      body.feed_container(input, container);
    } else {
      body.lend(input, site.input(layout_.source_of(input)));
    }
    ++input;
  }
}

void LoopFlow::feed_slice(size_t input, const TensorView& whole, ScanAxis along) {
  shape_.assign(whole.shape.begin(), whole.shape.end());
  shape_.erase(shape_.begin() + resolve_axis(along.axis, whole.rank()));
  std::byte* into = body_.executor().feed(input, shape_).bytes().data();
  if (trips_ == trip_limit_) return;
  const SliceRows rows(whole, along, trips_);
  for (size_t row = 0; row < rows.count; ++row)
    copy_bytes(rows.first + row * rows.stride, rows.bytes, into + row * rows.bytes);
}

void LoopFlow::end_trip() {
  Executor& body = body_.executor();
  size_t output = 0;
  // As in ONNX Runtime and ONNX's own evaluator, it counts even for a Loop that was given no condition.
  if (layout_.conditions > 0) goes_on_ = single_value(body.output(output++), "The body's condition") != 0;
  for (Carried& value : carried_) {
    if (value.is_container) {
      value.container = body.take_output_container(output);
      if (!value.container) value.container = wrap(body.output(output));
    } else {
      value.take(body.output(output));
    }
    ++output;
  }
  for (Stack& stack : stacks_) push(stack, body.output(output++));
  ++trips_;
}

void LoopFlow::Carried::take(const TensorView& result) {
  shape.assign(result.shape.begin(), result.shape.end());
  if (result.data == data) return;
  const std::span<std::byte> bytes = result.bytes();
  grow_buffer(spare, bytes.size(), /*keep_contents=*/false);
  copy_bytes(bytes.data(), bytes.size(), spare.data());
  std::swap(current, spare);
  data = current.data();
}

void LoopFlow::push(Stack& stack, const TensorView& item) const {
  if (trips_ == 0) stack.item_shape.assign(item.shape.begin(), item.shape.end());
  if (!std::ranges::equal(item.shape, stack.item_shape)) {
    reject({"A scan output has shape ", to_string(stack.item_shape), " on the first trip and ",
            to_string(item.shape), " on trip ", trips_ + 1, "; the shapes must be equal."});
  }
  const std::span<std::byte> bytes = item.bytes();
  const int64_t total[] = {trips_ + 1, element_count(item.shape)};
  grow_buffer(stack.items, byte_size(item.dtype, total), /*keep_contents=*/trips_ > 0);
  copy_bytes(bytes.data(), bytes.size(), stack.items.data() + trips_ * bytes.size());
}

// The sizes are those that a first trip would have given, as far as they can be told without it, and else 0.
void LoopFlow::shape_empty_stacks(const FlowSite& site) {
  if (stacks_.empty()) return;
  const Bindings* inner = &site.bindings;
  if (body_.can_run()) {
    feed_trip(site);
    inner = &body_.executor().bind_symbols();
  }
  size_t output = carried_.size();
  for (Stack& stack : stacks_) {
    const std::optional<Dims>& planned = site.op.output(output++).shape();
    stack.item_shape.clear();
    if (stack.expected_shape) {
      for (const Dim size : *stack.expected_shape)
        stack.item_shape.push_back(std::max<int64_t>(size.evaluate(*inner).value_or(0), 0));
    }
    if (!planned) continue;
    // The graph around may know more, and has relied on it.
    stack.item_shape.resize(planned->size() - 1);
    const size_t stacked = resolve_axis(stack.along.axis, planned->size());
    for (size_t axis = 0; axis < stack.item_shape.size(); ++axis) {
      const std::optional<int64_t> size =
          (*planned)[axis < stacked ? axis : axis + 1].evaluate(site.bindings);
      if (size >= 0) stack.item_shape[axis] = *size;
    }
  }
}

void LoopFlow::write_stack(const FlowSite& site, size_t output, const Stack& stack) {
  shape_ = stack.item_shape;
  shape_.insert(shape_.begin() + resolve_axis(stack.along.axis, shape_.size() + 1), trips_);
  const TensorView whole = site.allocate_output(output, shape_);
  if (whole.count() == 0) return;
  const std::byte* from = stack.items.data();
  for (int64_t trip = 0; trip < trips_; ++trip) {
    const SliceRows rows(whole, stack.along, trip);
    for (size_t row = 0; row < rows.count; ++row, from += rows.bytes)
      copy_bytes(from, rows.bytes, rows.first + row * rows.stride);
  }
}

void LoopFlow::add_to(SessionStats& stats, bool is_measured) const {
  body_.add_to(stats, is_measured);
  uint64_t bytes = 0;
  for (const Carried& value : carried_) bytes += value.current.size() + value.spare.size();
  for (const Stack& stack : stacks_) bytes += stack.items.size();
  stats.working_bytes += bytes;
  stats.unplanned_bytes += bytes;
}

}  // namespace firecrest
