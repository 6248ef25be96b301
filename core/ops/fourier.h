#pragma once

#include "core/graph/op_def.h"

namespace firecrest {

/// DFT and STFT alike, as a number of lines to transform.
struct FourierLines {
  /// Where a tensor keeps the lines, counted in real numbers.
  struct Layout {
    size_t outer_stride;
    size_t inner_stride;
    size_t stride;
    /// The points of a line that are read or written.
    size_t points;
    bool is_complex;
  };

  FourierLines() = default;
  explicit FourierLines(const KernelCall& call);

  size_t offset(const Layout& layout, size_t line, size_t point) const {
    return line / inner * layout.outer_stride + line % inner * layout.inner_stride + point * layout.stride;
  }

  size_t count = 0;
  size_t inner = 1;
  size_t length = 0;
  bool is_inverse = false;
  /// Whether the input is the lower half of a spectrum whose upper half is its conjugate.
  bool is_mirrored = false;
  /// STFT's, as the position of an input.
  std::optional<size_t> window;
  Layout input{};
  Layout output{};
};

}  // namespace firecrest
