#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/kernels/byte_dot.h"
#include "core/kernels/integer_product.h"

namespace firecrest {

/// 8-bit filters, less their zero points, for the products of bytes: in panels of eight, four weights of each
/// in turn. Weights that are too large for a byte, or could saturate the instruction together, are cut down,
/// and the rest of them goes into a few extra steps. So the sums are exact for every input.
class DotFilters {
 public:
  /// Nothing where the extra steps would cost more than the instruction gains. Not for depthwise filters.
  static std::optional<DotFilters> pack(const Filters& filters, const uint8_t* weights,
                                        const ZeroPoints& zero_points, simd::ByteDot form);

  /// Flipping these bits of an unsigned byte gives what the instruction takes.
  int flip() const { return form_ == simd::ByteDot::signed_quads ? 0x80 : 0; }
  /// Takes what the input's zero point, an unsigned one, adds to each filter's sums off its offset.
  void take_off_zero_point(int zero_point, std::span<int32_t> offsets) const;

  /// Writes the sums of the pixels whose windows start at `corners`. It reads up to seven bytes past a run.
  void sum(const uint8_t* image, std::span<const size_t> corners, std::span<const size_t> run_starts,
           size_t panel, PanelSums* into) const;

 private:
  /// Four weights of each filter of half a panel.
  using Quads = std::array<int8_t, 16>;
  struct ExtraStep {
    Quads quads;
    uint32_t run;
    uint32_t offset;
  };

  void pack_half(const Filters& filters, const uint8_t* weights, const ZeroPoints& zero_points, size_t half);
  template <size_t Pixels, bool InPairs>
  void sum_pixels(const uint8_t* image, const size_t* corners, std::span<const size_t> run_starts,
                  size_t panel, PanelSums* into) const;

  simd::ByteDot form_ = simd::ByteDot::none;
  size_t run_steps_ = 0;
  /// Two for each step.
  std::vector<Quads> halves_;
  std::vector<ExtraStep> extras_;
  /// Where the extra steps of each half panel start, and then their number.
  std::vector<size_t> extra_starts_ = {0};
  /// By filter, of the weights. They may wrap, as the sums do.
  std::vector<uint32_t> totals_;
};

}  // namespace firecrest
