#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace firecrest {

enum class ScatterReduction : uint8_t { none, add, mul, max, min };

/// NaN on either side wins a maximum or a minimum.
template <typename Value>
Value reduced(ScatterReduction reduction, Value old, Value update) {
  if (reduction == ScatterReduction::add) return old + update;
  if (reduction == ScatterReduction::mul) return old * update;
  if (reduction == ScatterReduction::none || std::isnan(update)) return update;
  return (reduction == ScatterReduction::max ? old < update : update < old) ? update : old;
}

/// Slices that lie end to end, each bound for its own place in the result.
struct ScatteredSlices {
  const std::byte* from;
  /// Which slices of the result, each already known to lie within it.
  std::span<const uint32_t> targets;
  size_t slice_bytes;
  std::byte* into;
};

/// Applies the slices in order. With a reduction, the elements are float32.
void scatter_slices(const ScatteredSlices& slices, ScatterReduction reduction);

}  // namespace firecrest
