#include <algorithm>

#include "core/base/convert.h"
#include "core/cpu/steps.h"
#include "core/ops/encoders.h"
#include "core/ops/key_index.h"

namespace firecrest {
namespace {

// The tables are made at the first binding, when the graph's strings are at hand.

class LabelStep final : public Step {
 public:
  size_t reshape(const KernelCall& call) override {
    if (keys_) return 0;
    values_.emplace(encoder_values(call.attributes), call.strings);
    fallback_.emplace(encoder_default(call.attributes), call.strings);
    keys_.emplace(encoder_keys(call).view(), call.strings);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const size_t count = call.inputs[0].count();
    for (size_t index = 0; index < count; ++index) {
      const size_t position = keys_->find(call.inputs[0], index, call.strings);
      const bool is_listed = position < keys_->size();
      (is_listed ? values_ : fallback_)
          ->write(is_listed ? position : 0, call.outputs[0], index, call.strings);
    }
  }

 private:
  std::optional<KeyIndex> keys_;
  std::optional<ValueList> values_;
  std::optional<ValueList> fallback_;
};

class OneHotStep final : public Step {
 public:
  size_t reshape(const KernelCall& call) override {
    if (!keys_) keys_.emplace(encoder_keys(call).view(), call.strings);
    return byte_size(DType::int64, call.inputs[0].shape);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    TensorView x = call.inputs[0];
    const size_t count = x.count();
    if (dtypes::floats.contains(x.dtype)) {
      widen<int64_t>(x.dtype, x.data, {reinterpret_cast<int64_t*>(scratch), count});
      x = {DType::int64, x.shape, scratch};
    }
    const std::span<float> y = call.outputs[0].elements<float>();
    std::ranges::fill(y, 0);
    for (size_t index = 0; index < count; ++index) {
      if (const size_t position = keys_->find(x, index, call.strings); position < keys_->size()) {
        y[index * keys_->size() + position] = 1;
      } else if (!call.attributes.flag("zeros")) {
        reject_unknown_category(index);
      }
    }
  }

 private:
  std::optional<KeyIndex> keys_;
};

}  // namespace

StepPointer make_encoder_step(const Operator& op, const ThreadPool& /*pool*/) {
  if (op.is("LabelEncoder")) return std::make_unique<LabelStep>();
  if (op.is("OneHotEncoder")) return std::make_unique<OneHotStep>();
  return nullptr;
}

}  // namespace firecrest
