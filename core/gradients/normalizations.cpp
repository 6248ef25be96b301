#include <algorithm>

#include "core/gradients/rules.h"
#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest::gradients {
namespace {

/// A value over its deviation along some axes, or over its root mean square unless it `is_centred`.
class Standardized {
 public:
  Standardized(const Site& s, Value x, Ints axes, bool is_centred = true)
      : axes_(std::move(axes)), is_centred_(is_centred) {
    if (is_centred) x = x - mean(x);
    factor_ = 1 / node("Sqrt", {mean(x * x) + s.real("epsilon")});
    result_ = x * factor_;
  }

  const Value& result() const { return result_; }

  /// From the gradient of the result.
  Value gradient(const Value& g) const {
    return ((is_centred_ ? g - mean(g) : g) - result_ * mean(g * result_)) * factor_;
  }

 private:
  Value mean(const Value& x) const { return reduce("ReduceMean", x, axes_); }

  Ints axes_;
  bool is_centred_;
  Value factor_;
  Value result_;
};

Value layer_normalization(const Site& s) {
  if (s.index == 2) return sum_to(s.g, s.y->shape(), s.x);
  Ints axes;
  const int64_t first = s.integer("axis");
  for (int64_t axis = first < 0 ? first : first - s.y.rank(); axis < 0; ++axis) axes.push_back(axis);
  const Standardized rows(s, s.in(0), axes, s.op.is("LayerNormalization"));
  return s.index == 0 ? rows.gradient(s.g * s.in(1)) : sum_to(s.g * rows.result(), s.y->shape(), s.x);
}

/// A list with an entry for each channel, in a shape that broadcasts along axis 1.
Value by_channel(const Site& s, Value list) {
  for (int64_t axis = 2; axis < s.y.rank(); ++axis) list = list.unsqueeze(1);
  return list;
}

Value group_normalization(const Site& s) {
  if (s.index == 2) return sum_by_channel(s.g);
  const Value x = s.in(0);
  const Value groups = s.attributes().has("num_groups") ? x.ints({s.integer("num_groups")}) : x.size(1);
  const Value shape = list({x.size(0), groups, node("ReduceProd", {x.sizes(1)}) / node("Max", {groups, 1})});
  const Standardized rows(s, x.reshape(shape), {2});
  if (s.index == 1) return sum_by_channel(s.g * rows.result().reshape_like(x));
  return rows.gradient((s.g * by_channel(s, s.in(1))).reshape(shape)).reshape_like(x);
}

Value batch_normalization(const Site& s) {
  if (s.index == 2) return sum_by_channel(s.g);
  const Value scale = s.in(1);
  if (s.integer("training_mode") != 0) {
    if (s.index > 2) return {};
    Ints axes = leading_axes(s.y.rank());
    std::erase(axes, 1);
    const Standardized channels(s, s.in(0), axes);
    return s.index == 0 ? channels.gradient(s.g * by_channel(s, scale))
                        : sum_by_channel(s.g * channels.result());
  }
  const Value factor = 1 / node("Sqrt", {s.in(4) + s.real("epsilon")});
  if (s.index == 0) return s.g * by_channel(s, scale * factor);
  if (s.index == 3) return -(sum_by_channel(s.g) * scale * factor);
  const Value of_scale = sum_by_channel(s.g * (s.in(0) - by_channel(s, s.in(3)))) * factor;
  return s.index == 1 ? of_scale : of_scale * scale * factor * factor * -0.5;
}

Value softmax(const Site& s) {
  // A row with nothing but -inf is NaN, and exporters of attention then replace it by zeros.
  const bool is_guarded =
      std::ranges::any_of(s.op.output().users(), [](Use use) { return use.op->is("IsNaN"); });
  const Value y = is_guarded ? where(node("IsNaN", {s.y}) & equal(s.g, 0), 0, s.y) : s.y;
  return y * (s.g - reduce("ReduceSum", s.g * y, {s.integer("axis")}));
}

Value log_softmax(const Site& s) {
  return s.g - node("Exp", {s.y}) * reduce("ReduceSum", s.g, {s.integer("axis")});
}

constexpr BuiltInRule rules[] = {
    {"LayerNormalization", layer_normalization},
    {"RMSNormalization", layer_normalization},
    {"InstanceNormalization", group_normalization},
    {"GroupNormalization", group_normalization},
    {"BatchNormalization", batch_normalization},
    {"Softmax", softmax},
    {"LogSoftmax", log_softmax},
    {"Hardmax", nullptr},
};

}  // namespace

std::span<const BuiltInRule> normalization_rules() { return rules; }

}  // namespace firecrest::gradients
