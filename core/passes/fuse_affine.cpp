// Rules that take a constant scale or shift of each channel into the layer before or after it.

#include <algorithm>
#include <cmath>

#include "core/ops/window.h"
#include "core/passes/layer.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

using Numbers = std::vector<double>;

enum class Side : uint8_t { input, output };

/// Which input and output channel each weight belongs to. The first axis of the weights counts all channels
/// of one side, and the second those of the other side within a group.
class WeightLayout {
 public:
  explicit WeightLayout(const Layer& layer) {
    const IntSpan shape = layer.weights->constant()->shape();
    const bool is_linear = layer.kind == Layer::Kind::linear;
    const bool rows_are_outputs =
        is_linear ? layer.attributes.flag("transposed") : layer.kind == Layer::Kind::convolution;
    row_side_ = rows_are_outputs ? Side::output : Side::input;
    rows_ = shape[0];
    columns_ = shape[1];
    taps_ = element_count(shape.subspan(2));
    groups_ = is_linear ? 1 : layer.attributes.integer("group");
  }

  int64_t channels(Side side) const { return side == row_side_ ? rows_ : columns_ * groups_; }

  /// Calls `visit(position, channel on that side, channel on the other)` for each weight.
  template <typename Visit>
  void for_each(Side side, Visit visit) const {
    size_t position = 0;
    for (size_t row = 0; row < rows_; ++row) {
      const size_t first = row / (rows_ / groups_) * columns_;
      for (size_t column = first; column < first + columns_; ++column) {
        for (size_t tap = 0; tap < taps_; ++tap)
          visit(position++, side == row_side_ ? row : column, side == row_side_ ? column : row);
      }
    }
  }

 private:
  Side row_side_;
  size_t rows_;
  size_t columns_;
  size_t taps_;
  size_t groups_;
};

/// An operator that computes value * scale + shift, with one number or one for each channel.
struct Affine {
  Variable* value;
  /// Null for a Neg.
  const Variable* operand;
  const Operator* op;

  static std::optional<Affine> of(const Operator* op) {
    if (op && op->is("Neg")) return Affine{&op->input(0), nullptr, op};
    if (!op || !(op->is("Add") || op->is("Sub") || op->is("Mul") || op->is("Div"))) return std::nullopt;
    if (op->input(1).constant()) return Affine{&op->input(0), &op->input(1), op};
    if (op->input(0).constant() && !op->is("Div")) return Affine{&op->input(1), &op->input(0), op};
    return std::nullopt;
  }
};

/// Either is empty where it changes nothing.
struct ScaleAndShift {
  Numbers scales;
  Numbers shifts;
};

bool fit_float32(const Numbers& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(static_cast<float>(value)); });
}

/// The numbers for each channel on that side of the layer, where they vary along no other axis.
std::optional<ScaleAndShift> per_channel(const Affine& affine, const Layer& layer, Side side) {
  const int64_t channels = WeightLayout(layer).channels(side);
  if (layer.weights->constant()->count() == 0) return std::nullopt;
  if (!affine.operand) return ScaleAndShift{.scales = Numbers(channels, -1)};
  if (!broadcasts_into(*affine.operand, *affine.value)) return std::nullopt;
  const Constant& operand = *affine.operand->constant();
  const size_t from_end = layer.kind == Layer::Kind::linear ? 1 : layer.rank - 1;
  const int64_t size =
      operand.shape().size() < from_end ? 1 : operand.shape()[operand.shape().size() - from_end];
  if (operand.count() != size || (size != 1 && size != channels)) return std::nullopt;
  Numbers numbers = numbers_in(*affine.operand);
  numbers.resize(channels, double{numbers[0]});

  const Operator& op = *affine.op;
  const bool is_minuend = op.is("Sub") && affine.operand == &op.input(0);
  for (double& number : numbers) {
    if (op.is("Div")) number = 1 / number;
    if (op.is("Sub") && !is_minuend) number = -number;
  }
  if (!fit_float32(numbers)) return std::nullopt;
  if (op.is("Mul") || op.is("Div")) return ScaleAndShift{.scales = numbers};
  return ScaleAndShift{Numbers(is_minuend ? channels : 0, -1), numbers};
}

/// Whether no weight overflows, or loses its digits, on being scaled.
bool weights_stay_in_range(const Layer& layer, Side side, const Numbers& scales) {
  const Constant& weights = *layer.weights->constant();
  // Large weights are read for this only if they have been through a lot, or a scale is extreme. Otherwise
  // it would take a weight beyond 2^+-90 to go wrong.
  const auto is_moderate = [](double scale) {
    return std::abs(scale) >= 0x1p-16 && std::abs(scale) <= 0x1p16;
  };
  if (weights.count() > max_inspected_elements && (weights.cost() == 1 || weights.cost() == 2) &&
      std::ranges::all_of(scales, is_moderate)) {
    return true;
  }
  const Tensor loaded = weights.load();
  const std::span<const float> from = loaded.elements<float>();
  bool stays = true;
  WeightLayout(layer).for_each(side, [&](size_t i, size_t channel, size_t /*other*/) {
    const auto scaled = static_cast<float>(from[i] * scales[channel]);
    stays &= std::isnormal(scaled) || std::fpclassify(scaled) == std::fpclassify(from[i]);
  });
  return stays;
}

/// The new weights are lazy, so that they pass through memory one layer at a time.
bool scale_weights(Layer& layer, Side side, const Numbers& scales, Builder& b) {
  if (scales.empty()) return true;
  const Constant& weights = *layer.weights->constant();
  // Each fused scale is one more pass over the weights, and one more level of recursion, on loading them.
  constexpr int max_weight_cost = 16;
  // A zero would hide a sum that overflows, and the sign of one that does not.
  if (weights.cost() > max_weight_cost || std::ranges::count(scales, 0.0) > 0 ||
      !weights_stay_in_range(layer, side, scales)) {
    return false;
  }
  const auto fill = [weights, layout = WeightLayout(layer), side, scales](const TensorView& into) {
    const Tensor original = weights.load();
    const float* from = original.elements<float>().data();
    auto* scaled = static_cast<float*>(into.data);
    layout.for_each(side, [&](size_t i, size_t channel, size_t /*other*/) {
      scaled[i] = static_cast<float>(from[i] * scales[channel]);
    });
  };
  layer.weights = &b.constant(Constant(DType::float32, weights.shape(), fill, {weights}));
  return true;
}

bool change_bias(Layer& layer, const ScaleAndShift& by, Builder& b) {
  if (by.shifts.empty() && (by.scales.empty() || !layer.bias)) return true;
  Numbers bias = layer.bias ? numbers_in(*layer.bias) : Numbers(by.shifts.size());
  for (size_t channel = 0; channel < by.scales.size(); ++channel) bias[channel] *= by.scales[channel];
  for (size_t channel = 0; channel < by.shifts.size(); ++channel) {
    const double sum = bias[channel] + by.shifts[channel];
    // Adding a large number and taking it away again is a way to round.
    if (std::abs(bias[channel]) > 256 * std::max(std::abs(sum), 1.0)) return false;
    bias[channel] = sum;
  }
  layer.bias = &float_constant({std::ssize(bias)}, bias, b);
  return fit_float32(bias);
}

/// Whether each result takes in every weight of its channel. Padding is not shifted, and a transposed
/// convolution reaches its results through different taps.
bool applies_every_weight(const Layer& layer) {
  if (layer.kind != Layer::Kind::convolution) return layer.kind == Layer::Kind::linear;
  const std::optional<Ints> pads = fixed_padding(layer.attributes, DimSpan(*layer.input->shape()).subspan(2),
                                                 DimSpan(*layer.weights->shape()).subspan(2));
  return pads == Ints(2 * (layer.rank - 2));
}

/// What a shift of the input adds to each output channel.
std::optional<Numbers> shifts_through(const Layer& layer, const Numbers& shifts) {
  if (shifts.empty()) return shifts;
  if (!applies_every_weight(layer)) return std::nullopt;
  const WeightLayout layout(layer);
  const Tensor loaded = layer.weights->constant()->load();
  const std::span<const float> weights = loaded.elements<float>();
  Numbers sums(layout.channels(Side::output));
  Numbers magnitudes(sums.size());
  layout.for_each(Side::input, [&](size_t i, size_t input, size_t output) {
    sums[output] += weights[i] * shifts[input];
    magnitudes[output] += std::abs(weights[i] * shifts[input]);
  });
  // A shift often cancels an offset in the data. Done after the product, that would cost this many
  // roundings of 1.
  constexpr double max_magnitude = 32;
  const bool is_small = std::ranges::all_of(magnitudes, [](double sum) { return sum <= max_magnitude; });
  return is_small ? std::optional(sums) : std::nullopt;
}

}  // namespace

// With fixed statistics, BatchNormalization is x * scale + shift, which the rules below can fuse.
Replacement batch_norm_as_scale_and_shift(const Operator& op, Builder& b) {
  if (!op.is("BatchNormalization") || op.attributes().flag("training_mode")) return no_change;
  Variable& x = op.input("X");
  const auto is_constant = [](const Variable* input) { return input->constant() != nullptr; };
  if (x.dtype() != DType::float32 || !x.shape() || x.shape()->size() < 2 || !(*x.shape())[1].is_static() ||
      !std::ranges::all_of(op.inputs().subspan(1), is_constant)) {
    return no_change;
  }
  Numbers scale = numbers_in(op.input(1));
  Numbers shift = numbers_in(op.input(2));
  const Numbers mean = numbers_in(op.input(3));
  const Numbers variance = numbers_in(op.input(4));
  for (size_t channel = 0; channel < scale.size(); ++channel) {
    scale[channel] /= std::sqrt(variance[channel] + op.attributes().real("epsilon"));
    shift[channel] -= mean[channel] * scale[channel];
  }
  if (!fit_float32(scale) || !fit_float32(shift)) return no_change;
  Ints shape(x.shape()->size() - 1, 1);
  shape[0] = std::ssize(scale);
  return b.add("Add",
               {&b.add("Mul", {&x, &float_constant(shape, scale, b)}), &float_constant(shape, shift, b)});
}

// layer(x) * scale + shift.
Replacement fuse_affine_after(const Operator& op, Builder& b) {
  const std::optional<Affine> affine = Affine::of(&op);
  std::optional<Layer> layer = affine ? Layer::behind(*affine->value) : std::nullopt;
  if (!layer || layer->has_clamp()) return no_change;
  const std::optional<ScaleAndShift> by = per_channel(*affine, *layer, Side::output);
  if (!by || (layer->residual && !by->scales.empty())) return no_change;
  const bool fuses = change_bias(*layer, *by, b) && scale_weights(*layer, Side::output, by->scales, b);
  return fuses ? Replacement(layer->build(b)) : no_change;
}

// layer(x * scale + shift).
Replacement fuse_affine_before(const Operator& op, Builder& b) {
  std::optional<Layer> layer = Layer::of(&op);
  if (!layer || !is_read_once(*layer->input)) return no_change;
  const std::optional<Affine> affine = Affine::of(layer->input->producer());
  const std::optional<ScaleAndShift> by = affine ? per_channel(*affine, *layer, Side::input) : std::nullopt;
  const std::optional<Numbers> shifts = by ? shifts_through(*layer, by->shifts) : std::nullopt;
  if (!shifts) return no_change;
  layer->input = affine->value;
  const bool fuses =
      change_bias(*layer, {.shifts = *shifts}, b) && scale_weights(*layer, Side::input, by->scales, b);
  return fuses ? Replacement(layer->build(b)) : no_change;
}

}  // namespace firecrest::rules
