#include "core/kernels/dot_filters.h"

#include "core/kernels/counts.h"

namespace firecrest {
namespace {

using simd::ByteDot;
using simd::I32x4;

constexpr size_t panel_width = Filters::panel_width;
constexpr size_t quad = 4;
/// More only fill the registers: the arithmetic is the limit.
constexpr size_t pixels_at_once = 4;

/// Moves as much of two neighbouring weights as the instruction takes, and returns whether some is left.
bool take_pair(int* left, int8_t* taken, ByteDot form) {
  const int first = std::clamp(left[0], -128, 127);
  // Times bytes of up to 255, weights of one sign stay within 16 bits up to a sum of 128.
  const int used = form == ByteDot::unsigned_pairs ? first : 0;
  const int second = std::clamp(left[1], -128 - std::min(used, 0), std::min(128 - used, 127));
  taken[0] = static_cast<int8_t>(first);
  taken[1] = static_cast<int8_t>(second);
  return ((left[0] -= first) | (left[1] -= second)) != 0;
}

}  // namespace

std::optional<DotFilters> DotFilters::pack(const Filters& filters, const uint8_t* weights,
                                           const ZeroPoints& zero_points, ByteDot form) {
  DotFilters packed;
  packed.form_ = form;
  packed.run_steps_ = pieces(filters.taps_per_run * filters.channels, quad);
  const size_t steps = filters.panels() * (filters.taps / filters.taps_per_run) * packed.run_steps_;
  packed.steps_.reserve(steps);
  packed.totals_.resize(filters.groups * filters.count);
  // Measured against widening to 16 bits, pairs gain a quarter. Quads take half the instructions or fewer.
  const size_t most_extras = form == ByteDot::unsigned_pairs ? steps / 4 : steps;
  for (size_t panel = 0; panel < filters.panels(); ++panel) {
    packed.pack_panel(filters, weights, zero_points, panel);
    if (packed.extras_.size() > most_extras) return std::nullopt;
  }
  return packed;
}

void DotFilters::pack_panel(const Filters& filters, const uint8_t* weights, const ZeroPoints& zero_points,
                            size_t panel) {
  const size_t first = panel % filters.panels_per_group() * panel_width;
  const size_t width = std::min(panel_width, filters.count - first);
  const size_t first_filter = panel / filters.panels_per_group() * filters.count + first;
  const int flip = zero_points.flip();
  int zeros[panel_width];
  for (size_t lane = 0; lane < width; ++lane) zeros[lane] = zero_points.at(first_filter + lane);
  for (size_t run = 0; run < filters.taps / filters.taps_per_run; ++run) {
    size_t tap = run * filters.taps_per_run;
    size_t channel = 0;
    for (size_t offset = 0; offset < run_steps_ * quad; offset += quad) {
      int left[panel_width][quad] = {};
#pragma GCC unroll 1
      for (size_t i = 0; i < std::min(quad, filters.taps_per_run * filters.channels - offset); ++i) {
        const uint8_t* from =
            weights + first_filter * filters.filter_stride + channel * filters.channel_stride + tap;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < width; ++lane)
          totals_[first_filter + lane] += left[lane][i] =
              (from[lane * filters.filter_stride] ^ flip) - zeros[lane];
        if (++channel == filters.channels) channel = 0, ++tap;
      }
      for (Quads* into = &steps_.emplace_back(); into;) {
        bool is_left = false;
#pragma GCC unroll 1
        for (size_t i = 0; i < panel_width * quad; i += 2)
          is_left |= take_pair(&left[i / quad][i % quad], &into->weights[i / quad][i % quad], form_);
        if (is_left) extras_.push_back({{}, static_cast<uint32_t>(run), static_cast<uint32_t>(offset)});
        into = is_left ? &extras_.back().quads : nullptr;
      }
    }
  }
  extra_starts_.push_back(extras_.size());
}

void DotFilters::take_off_zero_point(int zero_point, std::span<int32_t> offsets) const {
  const auto taken = static_cast<uint32_t>(zero_point - flip());
  for (size_t filter = 0; filter < totals_.size(); ++filter)
    offsets[filter] = static_cast<int32_t>(offsets[filter] - taken * totals_[filter]);
}

template <size_t Pixels, bool InPairs>
[[gnu::noinline]] void DotFilters::sum_pixels(const uint8_t* image, const size_t* corners,
                                              std::span<const size_t> run_starts, size_t panel,
                                              PanelSums* into) const {
  const auto ones = reinterpret_cast<simd::I16x8>(simd::hoisted_words(0x10001));
  const auto add = [&](I32x4 weights, I32x4 bytes, simd::U32x4& sums) __attribute__((always_inline)) {
    sums = InPairs ? sums + simd::dot_pairs(simd::dot_byte_pairs(weights, bytes), ones)
                   : simd::dot_byte_quads(weights, bytes, sums, form_);
    simd::pin(sums);
  };
  PanelSums sums[Pixels] = {};
  const auto step = [&](const Quads* quads, const uint8_t*(&pixels)[Pixels]) __attribute__((always_inline)) {
    const auto low = simd::load_as<I32x4>(quads->weights[0]);
    const auto high = simd::load_as<I32x4>(quads->weights[simd::lanes]);
    for (size_t i = 0; i < Pixels; pixels[i++] += quad) {
      const I32x4 bytes = simd::splat_quad(pixels[i]);
      add(low, bytes, sums[i].low);
      add(high, bytes, sums[i].high);
    }
  };
  const uint8_t* pixels[Pixels];
  const Quads* quads = steps_.data() + panel * run_starts.size() * run_steps_;
  for (const size_t start : run_starts) {
    for (size_t i = 0; i < Pixels; ++i) pixels[i] = image + corners[i] + start;
#pragma GCC unroll 1
    for (const Quads* end = quads + run_steps_; quads != end; ++quads) {
      simd::pin(quads);
      step(quads, pixels);
    }
  }
#pragma GCC unroll 1
  for (size_t index = extra_starts_[panel]; index < extra_starts_[panel + 1]; ++index) {
    const ExtraStep& extra = extras_[index];
    for (size_t i = 0; i < Pixels; ++i) pixels[i] = image + corners[i] + run_starts[extra.run] + extra.offset;
    step(&extra.quads, pixels);
  }
  for (size_t i = 0; i < Pixels; ++i) into[i] = sums[i];
}

void DotFilters::sum(const uint8_t* image, std::span<const size_t> corners,
                     std::span<const size_t> run_starts, size_t panel, PanelSums* into) const {
  const bool in_pairs = form_ == ByteDot::unsigned_pairs;
  const auto many = in_pairs ? &DotFilters::sum_pixels<pixels_at_once, true>
                             : &DotFilters::sum_pixels<pixels_at_once, false>;
  const auto one = in_pairs ? &DotFilters::sum_pixels<1, true> : &DotFilters::sum_pixels<1, false>;
  for (size_t i = 0; i < corners.size();) {
    const bool is_whole = i + pixels_at_once <= corners.size();
    (this->*(is_whole ? many : one))(image, &corners[i], run_starts, panel, into + i);
    i += is_whole ? pixels_at_once : 1;
  }
}

}  // namespace firecrest
