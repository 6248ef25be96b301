#include "core/kernels/image_window.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/simd.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// `fold` has `start()`, `add(total, value)` and `divisor(row, column, taps)`.
template <typename Fold>
void fold_windows(const ImageWindow& window, const Fold& fold, const float* x, float* y, size_t begin,
                  size_t end) {
  const auto& [rows, columns, channels] = window;
  const size_t row_size = columns.input * channels;
  const size_t row_step = rows.dilation * row_size;
  const size_t column_step = columns.dilation * channels;
  y += begin * static_cast<size_t>(columns.output) * channels;
  for (size_t line = begin; line < end; ++line) {
    const int64_t row = line % rows.output;
    const TapRange row_taps = rows.taps_on_input(row);
    const size_t first_row = line / rows.output * rows.input + rows.source(row, row_taps.begin);
    for (int64_t column = 0; column < columns.output; ++column, y += channels) {
      const TapRange column_taps = columns.taps_on_input(column);
      const size_t height = row_taps.size();
      const size_t width = column_taps.size();
      const size_t corner = first_row * row_size + columns.source(column, column_taps.begin) * channels;
      const float divisor = fold.divisor(row, column, height * width);
      for (size_t channel = 0; channel < channels; channel += 2 * lanes) {
        F32x4 low = fold.start();
        F32x4 high = fold.start();
        for (size_t i = 0; i < height; ++i) {
          size_t source = corner + i * row_step + channel;
          for (size_t j = 0; j < width; ++j, source += column_step) {
            low = fold.add(low, simd::load(x + source));
            high = fold.add(high, simd::load(x + source + lanes));
          }
        }
        const size_t left = channels - channel;
        if (left >= 2 * lanes) {
          simd::store(y + channel, low / divisor);
          simd::store(y + channel + lanes, high / divisor);
        } else {
          simd::store_first(y + channel, left, low / divisor);
          if (left > lanes) simd::store_first(y + channel + lanes, left - lanes, high / divisor);
        }
      }
    }
  }
}

struct Undivided {
  static float divisor(int64_t /*row*/, int64_t /*column*/, size_t /*taps*/) { return 1; }
};

struct Largest : Undivided {
  static F32x4 start() { return simd::splat(-INFINITY); }
  static F32x4 add(F32x4 total, F32x4 value) {
    // Setting every bit gives a NaN, which `at_least` then keeps.
    const simd::I32x4 is_nan = value != value;  // NOLINT(misc-redundant-expression)
    return simd::from_bits(simd::bits_of(simd::at_least(total, value)) | is_nan);
  }
};

struct Mean {
  const ImageWindow& window;
  bool counts_padding;

  static F32x4 start() { return F32x4{}; }
  static F32x4 add(F32x4 total, F32x4 value) { return total + value; }
  float divisor(int64_t row, int64_t column, size_t taps) const {
    if (!counts_padding) return taps;
    return window.rows.taps_on_padded_input(row).size() * window.columns.taps_on_padded_input(column).size();
  }
};

}  // namespace

size_t ImageWindow::row_cost() const {
  const double taps = static_cast<double>(rows.kernel) * columns.kernel;
  return static_cast<size_t>(std::min<double>(taps * columns.output * channels, INT32_MAX));
}

void max_pool_rows(const ImageWindow& window, const float* x, float* y, size_t begin, size_t end) {
  fold_windows(window, Largest{}, x, y, begin, end);
}

void average_pool_rows(const ImageWindow& window, bool counts_padding, const float* x, float* y, size_t begin,
                       size_t end) {
  fold_windows(window, Mean{window, counts_padding}, x, y, begin, end);
}

}  // namespace firecrest
