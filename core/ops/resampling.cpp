#include "core/ops/resampling.h"

#include <algorithm>
#include <cmath>

namespace firecrest {
namespace {

using Taps = std::vector<FilterTap>;

double unscale(const ResizedAxis& axis, double x) {
  const double original = x * axis.scale.original / axis.scale.resized;
  return axis.scale.is_rounded ? static_cast<float>(original) : original;
}

double half_pixel(const ResizedAxis& axis, double x) { return unscale(axis, x + 0.5) - 0.5; }

/// Measured from the centres, which it aligns.
double half_pixel_symmetric(const ResizedAxis& axis, double x) {
  return (axis.input - 1) * 0.5 + unscale(axis, x - (axis.output - 1) * 0.5);
}

double align_corners(const ResizedAxis& axis, double x) {
  return x == 0 ? 0 : x * (axis.input - 1) / (axis.output - 1);
}

double crop(const ResizedAxis& axis, double x) {
  const double along = axis.output > 1 ? x / (axis.output - 1) : 0.5;
  // Rounding to the precision of the region keeps a border such as 0.2 * 5 on its pixel.
  return static_cast<float>(std::lerp(axis.start, axis.end, along) * (axis.input - 1));
}

struct Transformation {
  std::string_view name;
  double (*original)(const ResizedAxis&, double resized);
};

constexpr Transformation transformations[] = {
    {"half_pixel", half_pixel},
    {"half_pixel_symmetric", half_pixel_symmetric},
    {"pytorch_half_pixel",
     [](const ResizedAxis& axis, double x) { return axis.output > 1 ? half_pixel(axis, x) : 0; }},
    {"align_corners", align_corners},
    {"asymmetric", unscale},
    {"tf_half_pixel_for_nn", [](const ResizedAxis& axis, double x) { return unscale(axis, x + 0.5); }},
    {"tf_crop_and_resize", crop},
};

struct Rounding {
  std::string_view name;
  double (*round)(double);
};

constexpr Rounding roundings[] = {
    {"round_prefer_floor", [](double x) { return std::ceil(x - 0.5); }},
    {"round_prefer_ceil", [](double x) { return std::floor(x + 0.5); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
};

uint32_t within(double position, int64_t size) {
  return static_cast<uint32_t>(std::clamp<double>(position, 0, size - 1));
}

class Interpolator {
 public:
  Interpolator(const ResizedAxis& axis, const Attributes& attributes)
      : size_(axis.input),
        is_cubic_(attributes.text("mode") == "cubic"),
        excludes_outside_(attributes.flag("exclude_outside")),
        a_(attributes.real("cubic_coeff_a")),
        narrowing_(attributes.flag("antialias") ? std::min(axis.scale.value(), 1.0) : 1) {}

  void add_taps(double center, Taps& taps) const {
    const double reach = (is_cubic_ ? 2 : 1) / narrowing_;
    double total = 0;
    for (auto pixel = static_cast<int64_t>(std::ceil(center - reach)); pixel < center + reach; ++pixel) {
      const double weight = weight_at(std::abs(pixel - center) * narrowing_);
      const uint32_t source = within(pixel, size_);
      if (weight == 0 || (excludes_outside_ && source != pixel)) continue;
      if (taps.empty() || taps.back().source != source) taps.push_back({source, 0});
      taps.back().weight += weight;
      total += weight;
    }
    for (FilterTap& tap : taps) tap.weight /= total;
    if (taps.empty()) taps.push_back({within(center, size_), 1});
  }

 private:
  double weight_at(double distance) const {
    if (!is_cubic_) return std::max(1 - distance, 0.0);
    if (distance < 1) return ((a_ + 2) * distance - (a_ + 3)) * distance * distance + 1;
    return distance < 2 ? a_ * (distance - 1) * (distance - 2) * (distance - 2) : 0;
  }

  int64_t size_;
  bool is_cubic_;
  bool excludes_outside_;
  double a_;
  /// Below 1 where antialiasing stretches the filter.
  double narrowing_;
};

}  // namespace

AxisFilter resampling_filter(const ResizedAxis& axis, const Attributes& attributes) {
  const std::string_view transformation = attributes.text("coordinate_transformation_mode");
  const std::string_view rounding = attributes.text("nearest_mode");
  const auto original = std::ranges::find(transformations, transformation, &Transformation::name)->original;
  const auto round = std::ranges::find(roundings, rounding, &Rounding::name)->round;
  const bool is_nearest = attributes.text("mode") == "nearest";
  const Interpolator interpolator(axis, attributes);

  AxisFilter filter(axis.axis);
  Taps taps;
  for (int64_t position = 0; position < axis.output; ++position) {
    const double center = original(axis, position);
    taps.clear();
    if (original != crop || (center >= 0 && center <= axis.input - 1)) {
      if (is_nearest) {
        taps.push_back({within(round(center), axis.input), 1});
      } else {
        interpolator.add_taps(center, taps);
      }
    }
    filter.add_position(taps);
  }
  return filter;
}

}  // namespace firecrest
