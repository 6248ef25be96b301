#include "core/kernels/dot_filters.h"

#include "core/kernels/counts.h"

namespace firecrest {
namespace {

using simd::ByteDot;
using simd::I32x4;
using simd::lanes;

constexpr size_t quad = 4;
/// More only fill the registers: the arithmetic is the limit.
constexpr size_t pixels_at_once = 4;

/// In pairs, the products of two steps are added in 16 bits, which spares one instruction in six.
constexpr size_t joined_steps(bool in_pairs) { return in_pairs ? 2 : 1; }

/// What the weights of one 16-bit sum may still add up to. Times bytes of up to 255, 128 is the most.
struct Room {
  int above = 128;
  int below = -128;

  /// Takes as much of a weight as fits.
  int8_t take(int& left) {
    const int taken = std::clamp(left, below, std::min(above, 127));
    (taken > 0 ? above : below) -= taken;
    left -= taken;
    return static_cast<int8_t>(taken);
  }
};
using Rooms = std::array<Room, lanes * quad / 2>;

/// Moves as much of a step's weights as the instruction takes, and returns whether some is left.
[[gnu::noinline]] bool take_step(int* left, Rooms& rooms, ByteDot form, int8_t* taken) {
  bool is_left = false;
#pragma GCC unroll 1
  for (size_t i = 0; i < lanes * quad; ++i) {
    if (form != ByteDot::unsigned_pairs) rooms[i / 2] = {};
    taken[i] = rooms[i / 2].take(left[i]);
    is_left |= left[i] != 0;
  }
  return is_left;
}

template <bool InPairs, size_t Steps>
[[gnu::always_inline]] inline void add_products(const I32x4 (&weights)[Steps], const I32x4 (&bytes)[Steps],
                                                simd::I16x8 ones, ByteDot form, simd::U32x4& sums) {
  if constexpr (InPairs) {
    simd::I16x8 pairs = simd::dot_byte_pairs(weights[0], bytes[0]);
    if constexpr (Steps > 1) pairs += simd::dot_byte_pairs(weights[1], bytes[1]);
    sums += simd::dot_pairs(pairs, ones);
  } else {
    sums = simd::dot_byte_quads(weights[0], bytes[0], sums, form);
  }
  simd::pin(sums);
}

}  // namespace

std::optional<DotFilters> DotFilters::pack(const Filters& filters, const uint8_t* weights,
                                           const ZeroPoints& zero_points, ByteDot form) {
  DotFilters packed;
  packed.form_ = form;
  const bool in_pairs = form == ByteDot::unsigned_pairs;
  packed.run_steps_ = round_up(pieces(filters.taps_per_run * filters.channels, quad), joined_steps(in_pairs));
  packed.halves_.resize(2 * filters.panels() * (filters.taps / filters.taps_per_run) * packed.run_steps_);
  packed.totals_.resize(filters.groups * filters.count);
  // Against widening to 16 bits, pairs take five instructions in place of eight, and quads half or fewer.
  const size_t most_extras = packed.halves_.size() / (in_pairs ? 2 : 1);
  for (size_t half = 0; half < 2 * filters.panels(); ++half) {
    packed.pack_half(filters, weights, zero_points, half);
    if (packed.extras_.size() > most_extras) return std::nullopt;
  }
  return packed;
}

void DotFilters::pack_half(const Filters& filters, const uint8_t* weights, const ZeroPoints& zero_points,
                           size_t half) {
  const size_t first = half % (2 * filters.panels_per_group()) * lanes;
  const size_t width = std::min(first + lanes, std::max(first, filters.count)) - first;
  const size_t first_filter = half / (2 * filters.panels_per_group()) * filters.count + first;
  const size_t runs = filters.taps / filters.taps_per_run;
  const int flip = zero_points.flip();
  int zeros[lanes];
  for (size_t lane = 0; lane < width; ++lane) zeros[lane] = zero_points.at(first_filter + lane);
  size_t into = half / 2 * 2 * runs * run_steps_ + half % 2;
  for (size_t run = 0; run < runs; ++run) {
    size_t tap = run * filters.taps_per_run;
    size_t channel = 0;
    Rooms rooms;
    for (size_t offset = 0; offset < run_steps_ * quad; offset += quad, into += 2) {
      int left[lanes * quad] = {};
      const size_t count =
          std::clamp(filters.taps_per_run * filters.channels, offset, offset + quad) - offset;
#pragma GCC unroll 1
      for (size_t i = 0; i < count; ++i) {
        const size_t from = first_filter * filters.filter_stride + channel * filters.channel_stride + tap;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < width; ++lane)
          totals_[first_filter + lane] += left[lane * quad + i] =
              (weights[from + lane * filters.filter_stride] ^ flip) - zeros[lane];
        if (++channel == filters.channels) channel = 0, ++tap;
      }
      if (offset % (joined_steps(true) * quad) == 0) rooms = {};
      for (bool is_left = take_step(left, rooms, form_, halves_[into].data()); is_left;) {
        extras_.push_back({{}, static_cast<uint32_t>(run), static_cast<uint32_t>(offset)});
        Rooms fresh;
        is_left = take_step(left, fresh, form_, extras_.back().quads.data());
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
  constexpr size_t joined = joined_steps(InPairs);
  const auto ones = reinterpret_cast<simd::I16x8>(simd::hoisted_words(0x10001));
  simd::U32x4 sums[2][Pixels] = {};
  const Quads* halves = halves_.data() + 2 * panel * run_starts.size() * run_steps_;
  for (const size_t start : run_starts) {
    const uint8_t* pixels[Pixels];
    for (size_t i = 0; i < Pixels; ++i) pixels[i] = image + corners[i] + start;
#pragma GCC unroll 1
    for (const Quads* end = halves + 2 * run_steps_; halves != end; halves += 2 * joined) {
      simd::pin(halves);
      I32x4 weights[2][joined];
      for (size_t j = 0; j < 2 * joined; ++j) weights[j % 2][j / 2] = simd::load_as<I32x4>(halves + j);
      for (size_t i = 0; i < Pixels; pixels[i++] += joined * quad) {
        I32x4 bytes[joined];
        for (size_t j = 0; j < joined; ++j) bytes[j] = simd::splat_quad(pixels[i] + j * quad);
        add_products<InPairs>(weights[0], bytes, ones, form_, sums[0][i]);
        add_products<InPairs>(weights[1], bytes, ones, form_, sums[1][i]);
      }
    }
  }
  const ExtraStep* extra = extras_.data() + extra_starts_[2 * panel];
#pragma GCC unroll 2
  for (size_t half = 0; half < 2; ++half) {
#pragma GCC unroll 1
    for (const ExtraStep* end = extras_.data() + extra_starts_[2 * panel + half + 1]; extra != end; ++extra) {
      const uint8_t* from = image + run_starts[extra->run] + extra->offset;
      const auto weights = simd::load_as<I32x4>(&extra->quads);
      for (size_t i = 0; i < Pixels; ++i)
        add_products<InPairs>({weights}, {simd::splat_quad(from + corners[i])}, ones, form_, sums[half][i]);
    }
  }
  for (size_t i = 0; i < Pixels; ++i) into[i] = {sums[0][i], sums[1][i]};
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
