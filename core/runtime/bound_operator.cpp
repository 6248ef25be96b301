#include "core/runtime/bound_operator.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/convert.h"
#include "core/base/random_source.h"
#include "core/graph/inference.h"
#include "core/kernels/copy_bytes.h"
#include "core/ops/containers.h"
#include "core/shape/passing_unknowns.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

std::shared_ptr<RandomSource> random_source_for(const Operator& op) {
  if (!op.def().is_random) return nullptr;
  const bool has_seed = op.attributes().has("seed");
  return std::make_shared<RandomSource>(has_seed ? std::bit_cast<uint32_t>(op.attributes().real("seed"))
                                                 : std::random_device()());
}

/// Rewrites and in-place steps have relied on the symbolic shape, so a run in which it is wrong must stop.
void check_against_symbolic(const Variable& value, IntSpan shape, const Bindings& bindings) {
  if (!value.shape()) return;
  const auto agrees = [&](Dim dim, int64_t size) { return dim.evaluate(bindings).value_or(size) == size; };
  if (!std::ranges::equal(*value.shape(), shape, agrees)) {
    reject({"The result has shape ", to_string(shape), ", but the model was planned for ",
            to_string(*value.shape()), "."});
  }
}

class StoredLateValues final : public LateValues {
 public:
  StoredLateValues(const Operator& op, ValueStore& values, const Bindings& bindings)
      : op_(op), values_(values), bindings_(bindings) {}

  TensorView allocate_output(size_t index, IntSpan shape) override {
    if (index >= op_.outputs().size() || !op_.outputs()[index]) return {};
    return allocate_late(op_.output(index), shape, values_, bindings_);
  }

  SharedContainer take_container(size_t input) override {
    const Variable* value = op_.optional_input(input);
    return value && !value->type().is_tensor() ? values_.take_container(*value) : nullptr;
  }

  void set_container(size_t output, SharedContainer value) override {
    set_from_container(op_.output(output), std::move(value), values_, bindings_);
  }

 private:
  const Operator& op_;
  ValueStore& values_;
  const Bindings& bindings_;
};

}  // namespace

TensorView allocate_late(const Variable& value, IntSpan shape, ValueStore& values, const Bindings& bindings) {
  check_against_symbolic(value, shape, bindings);
  byte_size(value.dtype(), shape);  // Refuses an impossible shape before it is kept.
  values.set_shape(value, shape);
  return values.allocate(value);
}

void set_from_container(const Variable& result, SharedContainer value, ValueStore& values,
                        const Bindings& bindings) {
  if (!value->present && !result.type().is_optional)
    reject({"The result is an empty optional; expected ", result.type().to_string(), "."});
  if (!result.type().is_tensor()) return values.set_container(result, std::move(value));
  const TensorView item = value->items[0].view();
  const std::span<std::byte> into = allocate_late(result, item.shape, values, bindings).bytes();
  copy_bytes(item.bytes().data(), into.size(), into.data());
}

BoundOperator::BoundOperator(PlannedOperator planned, std::unique_ptr<Step> tuned, StringTable& strings)
    : planned_(planned),
      tuned_(std::move(tuned)),
      strings_(strings),
      random_(random_source_for(op())),
      inputs_(std::max(op().inputs().size(), op().def().inputs.size())),
      outputs_(std::max(op().outputs().size(), op().def().outputs.size())),
      bound_inputs_(op().inputs().size()),
      output_bytes_(op().outputs().size()) {}

uint64_t BoundOperator::output_bytes() const {
  return std::accumulate(output_bytes_.begin(), output_bytes_.end(), uint64_t{0});
}

bool BoundOperator::binds_on_data(size_t input) const {
  if (has_absorbed(input)) return false;
  return role() == Role::shape_arithmetic ? reads_data(op(), input) : decides_shape(op(), input);
}

void BoundOperator::bind(ValueStore& values, const Bindings& bindings) {
  if (handles_containers(op())) return;
  if (!is_bound_to(values)) rebind(values, bindings);
  if (op().is("Sizes")) evaluate_sizes(values, bindings);
  if (role() != Role::step) return;
  // What a device computes takes memory here only if it is fetched.
  const bool is_here = !device_step();
  for (size_t index = 0; index < output_bytes_.size(); ++index) {
    if (const Variable* output = op().outputs()[index])
      values.require(*output, is_here ? output_bytes_[index] : 0);
  }
  values.require_scratch(scratch_bytes_);
}

bool BoundOperator::is_bound_to(const ValueStore& values) const {
  if (!is_bound_) return false;
  for (size_t index = 0; index < bound_inputs_.size(); ++index) {
    const Variable* input = op().optional_input(index);
    if (!input) continue;
    if (values.shape(*input) != bound_inputs_[index].shape) return false;
    if (binds_on_data(index) && !std::ranges::equal(values.view(*input).bytes(), bound_inputs_[index].data))
      return false;
  }
  return true;
}

void BoundOperator::rebind(ValueStore& values, const Bindings& bindings) {
  is_bound_ = false;
  infer_shapes(values, bindings);
  if (role() == Role::shape_arithmetic) {
    for (const Variable* output : op().outputs()) {
      if (output) values.allocate(*output);
    }
    if (!op().is("Sizes")) run(values, bindings);
  } else if (tuned_ && has_work()) {
    refresh_views(values);
    scratch_bytes_ = tuned_->reshape(call());
  }
  for (size_t index = 0; index < bound_inputs_.size(); ++index) {
    if (!inputs_[index].present()) continue;
    const TensorView input = values.view(op().input(index));
    bound_inputs_[index].shape.assign(input.shape.begin(), input.shape.end());
    if (binds_on_data(index)) bound_inputs_[index].data.assign(input.bytes().begin(), input.bytes().end());
  }
  is_bound_ = true;
}

void BoundOperator::infer_shapes(ValueStore& values, const Bindings& bindings) {
  refresh_views(values);
  std::vector<ValueType> types(op().inputs().size());
  std::vector<const ValueType*> present(types.size());
  for (size_t index = 0; index < types.size(); ++index) {
    TensorView& input = inputs_[index];
    if (!input.present()) continue;
    types[index] = {input.dtype, to_dims(input.shape)};
    present[index] = &types[index];
    if (!decides_shape(op(), index)) {
      input.data = nullptr;
    } else if (input.rank() <= 1 && dtypes::integers.contains(input.dtype)) {
      types[index].elements = to_dims(read_as<int64_t>(input));
    }
  }
  const PassingUnknowns passing;
  const std::vector<ValueType> results = infer_outputs(op(), present, inputs_);
  if (op().def().has_shapes_from_running) return;
  for (size_t index = 0; index < output_bytes_.size(); ++index) {
    const Variable* output = op().outputs()[index];
    if (!output) continue;
    const std::optional<Ints> shape =
        results[index].shape ? static_sizes(*results[index].shape) : std::nullopt;
    if (!shape) fail(ErrorCode::internal, {"The shape of its result cannot be told from its inputs."});
    check_against_symbolic(*output, *shape, bindings);
    values.set_shape(*output, *shape);
    output_bytes_[index] = byte_size(output->dtype(), *shape);
  }
}

void BoundOperator::evaluate_sizes(const ValueStore& values, const Bindings& bindings) const {
  const TensorView output = values.view(op().output());
  auto* into = static_cast<std::byte*>(output.data);
  for (const Dim size : op().attributes().dims("values")) {
    const std::optional<int64_t> value = size.evaluate(bindings);
    if (!value) reject({"The size ", size.to_string(), " divides by zero."});
    narrow<int64_t>({&*value, 1}, output.dtype, into);
    into += bytes_of(output.dtype);
  }
}

void BoundOperator::refresh_views(const ValueStore& values) {
  for (size_t index = 0; index < op().inputs().size(); ++index) {
    if (const Variable* input = op().inputs()[index]) inputs_[index] = values.view(*input);
  }
  for (size_t index = 0; index < op().outputs().size(); ++index) {
    if (const Variable* output = op().outputs()[index]) outputs_[index] = values.view(*output);
  }
}

void BoundOperator::run(ValueStore& values, const Bindings& bindings) {
  if (!has_work()) return;
  refresh_views(values);
  StoredLateValues late(op(), values, bindings);
  if (tuned_) {
    tuned_->run(call(&late), values.scratch());
  } else {
    op().def().reference_kernel(call(&late));
  }
}

}  // namespace firecrest
