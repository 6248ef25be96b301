#include "core/kernels/tap_band.h"

#include <algorithm>
#include <cmath>

namespace firecrest {

void TapBand::locate(std::span<const WindowAxis> window) const {
  for (size_t column = 0; column < size; ++column) {
    int32_t* own = offsets + column;
    own[0] = 0;
    size_t rest = first_position + column;
    size_t located = 1;
    int64_t image_stride = 1;
    // Each axis repeats the taps of those after it. Tap 0 goes last, as it overwrites them.
    for (auto axis = window.rbegin(); axis != window.rend(); ++axis) {
      const auto position = static_cast<int64_t>(rest % static_cast<size_t>(axis->output));
      rest /= static_cast<size_t>(axis->output);
      for (int64_t tap = axis->kernel; tap-- > 0;) {
        const int64_t source = axis->source(position, tap);
        const int32_t step = source >= axis->input + axis->pad_after ? past_padding
                             : source < 0 || source >= axis->input
                                 ? on_padding
                                 : static_cast<int32_t>(source * image_stride);
        for (size_t inner = 0; inner < located; ++inner) {
          const int32_t offset = own[inner * size];
          own[(tap * located + inner) * size] =
              offset < 0 || step < 0 ? std::min(offset, step) : offset + step;
        }
      }
      located *= axis->kernel;
      image_stride *= axis->input;
    }
  }
}

void TapBand::gather(const float* image, float* patches) const {
  for (size_t i = 0; i < taps * size; ++i) patches[i] = offsets[i] < 0 ? 0 : image[offsets[i]];
}

void TapBand::scatter_add(const float* patches, float* image) const {
  for (size_t i = 0; i < taps * size; ++i) {
    if (offsets[i] >= 0) image[offsets[i]] += patches[i];
  }
}

void TapBand::take_maxima(const float* image, float* maxima, int64_t* indices, int64_t first_index) const {
  for (size_t column = 0; column < size; ++column) {
    int32_t best = on_padding;
    for (size_t i = column; i < taps * size; i += size) {
      const int32_t offset = offsets[i];
      if (offset >= 0 && (best < 0 || (!std::isnan(image[best]) && !(image[offset] <= image[best]))))
        best = offset;
    }
    maxima[column] = best < 0 ? -INFINITY : image[best];
    if (indices) indices[column] = best < 0 ? -1 : first_index + best;
  }
}

void TapBand::take_means(const float* image, bool counts_padding, float* means) const {
  for (size_t column = 0; column < size; ++column) {
    float sum = 0;
    size_t count = 0;
    for (size_t i = column; i < taps * size; i += size) {
      if (offsets[i] >= 0) sum += image[offsets[i]];
      count += offsets[i] >= (counts_padding ? on_padding : 0) ? 1 : 0;
    }
    means[column] = sum / static_cast<float>(count);
  }
}

}  // namespace firecrest
