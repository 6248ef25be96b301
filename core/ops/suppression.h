#pragma once

#include <algorithm>
#include <optional>

#include "core/graph/op_def.h"

namespace firecrest {

/// Overlaps are in float32 on every backend, since rounding decides for a pair that is at the threshold.
struct Box {
  float area() const { return (bottom - top) * (right - left); }

  float top;
  float left;
  float bottom;
  float right;
};

/// The operands of one run of NonMaxSuppression.
struct Suppression {
  /// Rejects a threshold that is out of range.
  explicit Suppression(const KernelCall& call);

  Box box(size_t image, size_t index) const;
  bool admits(float score) const { return !score_threshold || score > *score_threshold; }
  /// Gives the result, for these positions among the scores.
  void write(const KernelCall& call, std::span<const uint32_t> selected) const;

  const float* coordinates;
  const float* scores;
  size_t images;
  size_t classes;
  size_t boxes;
  bool has_centers;
  /// For each image and class.
  size_t limit = 0;
  float overlap_threshold = 0;
  std::optional<float> score_threshold;
};

}  // namespace firecrest
