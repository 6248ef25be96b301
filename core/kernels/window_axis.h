#pragma once

#include <cstdint>

namespace firecrest {

/// The taps from `begin` up to `end` of a window along one axis.
struct TapRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

/// How the window of a convolution or a pool slides along one spatial axis.
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  int64_t padded_input() const { return pad_before + input + pad_after; }

  /// The input position that a tap reads for this output position.
  int64_t source(int64_t position, int64_t tap) const {
    return position * stride - pad_before + tap * dilation;
  }

  TapRange taps_on_input(int64_t position) const { return taps_between(position, 0, input); }

  /// Fewer than the whole kernel where `ceil_mode` lets the last window hang over the padding's end.
  TapRange taps_on_padded_input(int64_t position) const {
    return taps_between(position, -pad_before, input + pad_after);
  }

  /// The taps that read positions from `low` up to `high`.
  TapRange taps_between(int64_t position, int64_t low, int64_t high) const {
    const int64_t start = source(position, 0);
    const auto taps_before = [&](int64_t limit) {
      if (limit <= start) return int64_t{0};
      return limit > source(position, kernel - 1) ? kernel : (limit - start + dilation - 1) / dilation;
    };
    return {taps_before(low), taps_before(high)};
  }
};

}  // namespace firecrest
