#include "core/kernels/fft.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/kernels/copy_bytes.h"

namespace firecrest {
namespace {

/// Past this, a pass of one radix costs more than Bluestein's algorithm.
constexpr size_t max_radix = 31;

/// 0 where the length has no small factor.
size_t next_radix(size_t length) {
  if (length % 4 == 0) return 4;
#pragma GCC unroll 1
  for (size_t radix = 2; radix <= max_radix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

bool has_only_small_factors(size_t length) {
  while (const size_t radix = next_radix(length)) length /= radix;
  return length == 1;
}

Complex times_minus_i(Complex x) { return Complex{x[1], -x[0]}; }

[[gnu::noinline]] std::vector<Complex> unit_roots(size_t count, size_t turns) {
  std::vector<Complex> roots(count);
  for (size_t turn = 0; turn < count; ++turn) roots[turn] = unit_root(turn, turns);
  return roots;
}

/// Splits `stride` interleaved transforms into `radix` times as many, each that much shorter.
void split(const std::vector<Complex>& roots, size_t radix, size_t stride, const Complex* from,
           Complex* into) {
  const size_t part = roots.size() / radix;
  for (size_t start = 0; start < part; start += stride) {
    const Complex* x = from + start;
    Complex* y = into + start * radix;
    for (size_t i = 0; i < stride; ++i, ++x, ++y) {
      if (radix == 4) {
        const Complex even_sum = x[0] + x[2 * part];
        const Complex even_difference = x[0] - x[2 * part];
        const Complex odd_sum = x[part] + x[3 * part];
        const Complex odd_difference = times_minus_i(x[part] - x[3 * part]);
        y[0] = even_sum + odd_sum;
        y[stride] = times(even_difference + odd_difference, roots[start]);
        y[2 * stride] = times(even_sum - odd_sum, roots[2 * start]);
        y[3 * stride] = times(even_difference - odd_difference, roots[3 * start]);
        continue;
      }
      for (size_t bin = 0; bin < radix; ++bin) {
        Complex sum = x[0];
        for (size_t term = 1, turn = 0; term < radix; ++term) {
          turn += turn + bin < radix ? bin : bin - radix;
          sum += times(x[term * part], roots[turn * part]);
        }
        y[bin * stride] = times(sum, roots[bin * start]);
      }
    }
  }
}

}  // namespace

[[gnu::noinline]] Complex unit_root(uint64_t turn, uint64_t turns) {
  // Whole quarters are turned exactly.
  const uint64_t quarters = 4 * (turn % turns);
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(quarters % turns) / static_cast<double>(turns);
  Complex root = {std::cos(angle), -std::sin(angle)};
  for (uint64_t quarter = 0; quarter < quarters / turns; ++quarter) root = times_minus_i(root);
  return root;
}

Fft::Fft(size_t length, bool is_real) : length_(is_real && length % 2 == 0 ? length / 2 : length) {
  if (length_ != length) half_roots_ = unit_roots(length_, length);
  const size_t size = has_only_small_factors(length_) ? length_ : std::bit_ceil(2 * length_ - 1);
  roots_ = unit_roots(size, size);
  if (size == length_) return;
  chirp_ = std::vector<Complex>(length_);
  chirp_spectrum_ = std::vector<Complex>(work_size());
  for (size_t i = 0; i < length_; ++i) {
    chirp_[i] = unit_root(uint64_t{i} * i, 2 * length_);
    chirp_spectrum_[i] = chirp_spectrum_[(size - i) % size] =
        conjugate(chirp_[i]) / static_cast<double>(size);
  }
  transform_by_radices(chirp_spectrum_.data());
}

[[gnu::noinline]] void Fft::transform_by_radices(Complex* work) const {
  const size_t size = roots_.size();
  Complex* from = work;
  Complex* into = work + size;
  for (size_t stride = 1; stride < size; std::swap(from, into)) {
    const size_t radix = next_radix(size / stride);
    split(roots_, radix, stride, from, into);
    stride *= radix;
  }
  if (from != work)
    copy_bytes(reinterpret_cast<const std::byte*>(from), size * sizeof(Complex),
               reinterpret_cast<std::byte*>(work));
}

void Fft::transform_complex(Complex* work) const {
  if (chirp_.empty()) return transform_by_radices(work);
  for (size_t i = 0; i < roots_.size(); ++i) work[i] = i < length_ ? times(work[i], chirp_[i]) : Complex{};
  transform_by_radices(work);
  // The way back is the forward transform between two conjugations.
  for (size_t i = 0; i < roots_.size(); ++i) work[i] = conjugate(times(work[i], chirp_spectrum_[i]));
  transform_by_radices(work);
  for (size_t i = 0; i < length_; ++i) work[i] = times(conjugate(work[i]), chirp_[i]);
}

void Fft::transform(Complex* work) const {
  const size_t half = half_roots_.size();
  for (size_t i = 0; i < half; ++i) work[i] = Complex{work[2 * i][0], work[2 * i + 1][0]};
  transform_complex(work);
  if (half == 0) return;
  // The spectra of the even and the odd samples are the symmetric and the antisymmetric part of that one.
  for (size_t bin = 0; bin < half; ++bin) {
    const Complex mirrored = conjugate(work[bin == 0 ? 0 : half - bin]);
    const Complex odd = times(times_minus_i(work[bin] - mirrored), half_roots_[bin]);
    work[half + bin] = (work[bin] + mirrored - odd) * 0.5;
  }
  work[0] = Complex{work[0][0] + work[0][1], 0};
  for (size_t bin = 1; bin < half; ++bin) work[bin] = conjugate(work[2 * half - bin]);
}

}  // namespace firecrest
