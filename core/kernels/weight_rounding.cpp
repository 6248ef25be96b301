#include "core/kernels/weight_rounding.h"

#include <algorithm>
#include <cmath>

namespace firecrest {
namespace {

double level_of(double weight, double scale, double lowest, double highest) {
  return scale == 0 ? 0 : std::clamp(std::nearbyint(weight / scale), lowest, highest);
}

void count_error(RoundedWeights& rounded, double weight, double approximation) {
  rounded.squared_error += (weight - approximation) * (weight - approximation);
  rounded.squared_norm += weight * weight;
}

/// The weight of the largest magnitude gets about the level -8, which has no positive twin. Of a few scales
/// around that one, each refitted to its levels by least squares, the best is taken.
float block_scale(std::span<const float> block) {
  const double extreme = *std::ranges::max_element(block, {}, [](float weight) { return std::abs(weight); });
  double best_scale = 0;
  double most_explained = 0;
  for (const double level : {-8.0, -7.5, -7.0, -8.5}) {
    double correlation = 0;
    double squared_levels = 0;
    for (const float weight : block) {
      const double rounded = level_of(weight, extreme / level, -8, 7);
      correlation += rounded * weight;
      squared_levels += rounded * rounded;
    }
    if (correlation * correlation <= most_explained * squared_levels) continue;
    best_scale = correlation / squared_levels;
    most_explained = best_scale * correlation;
  }
  return static_cast<float>(best_scale);
}

}  // namespace

RoundedWeights round_to_int8(const Tensor& weights, size_t axis) {
  const Ints& shape = weights.shape();
  const size_t channels = shape[axis];
  const size_t run = element_count(IntSpan(shape).subspan(axis + 1));
  RoundedWeights rounded{Tensor(DType::int8, shape), Tensor(DType::float32, {shape[axis]})};
  const std::span<const float> from = weights.elements<float>();
  const std::span<float> scales = rounded.scales.elements<float>();
  std::ranges::fill(scales, 0);
  for (size_t i = 0; i < from.size(); ++i) {
    float& scale = scales[i / run % channels];
    scale = std::max(scale, std::abs(from[i]) / 127);
  }
  // Integer kernels refuse a scale of 0, and any other suits a channel of zeros.
  std::ranges::replace_if(scales, [](float scale) { return !std::isnormal(scale); }, 0x1p-126F);
  const std::span<int8_t> values = rounded.values.elements<int8_t>();
  for (size_t i = 0; i < from.size(); ++i) {
    const double scale = scales[i / run % channels];
    values[i] = static_cast<int8_t>(level_of(from[i], scale, -127, 127));
    count_error(rounded, from[i], values[i] * scale);
  }
  return rounded;
}

RoundedWeights round_to_blocks(const Tensor& matrix, bool down_columns, int64_t block_size) {
  const int64_t lines = matrix.shape()[down_columns ? 1 : 0];
  const int64_t length = matrix.shape()[down_columns ? 0 : 1];
  const int64_t blocks = (length + block_size - 1) / block_size;
  RoundedWeights rounded{
      Tensor(DType::uint8, down_columns ? Ints{lines, blocks, block_size / 2} : Ints{lines, length / 2}),
      Tensor(DType::float32, {lines, blocks})};
  const std::span<const float> from = matrix.elements<float>();
  uint8_t* bytes = rounded.values.elements<uint8_t>().data();
  const std::span<float> scales = rounded.scales.elements<float>();
  std::vector<float> block(block_size);
  for (int64_t index = 0; index < lines * blocks; ++index) {
    const int64_t line = index / blocks;
    for (int64_t i = 0; i < block_size; ++i) {
      const int64_t at = index % blocks * block_size + i;
      block[i] = at < length ? from[down_columns ? at * lines + line : line * length + at] : 0;
    }
    const double scale = scales[index] = block_scale(block);
    const auto nibble_of = [&](float weight) {
      const double level = level_of(weight, scale, -8, 7);
      count_error(rounded, weight, level * scale);
      return static_cast<int>(level) + 8;
    };
    for (int64_t i = 0; i < block_size; i += 2) *bytes++ = nibble_of(block[i]) | nibble_of(block[i + 1]) << 4;
  }
  return rounded;
}

}  // namespace firecrest
