#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace firecrest {

/// The real and the imaginary part. In double, one number fills a vector register, and the small bins of a
/// float32 spectrum are not lost in the rounding of the large ones.
using Complex = double __attribute__((vector_size(16)));

/// e^(-2 pi i * turn / turns).
Complex unit_root(uint64_t turn, uint64_t turns);

inline Complex conjugate(Complex x) { return Complex{x[0], -x[1]}; }
inline Complex times(Complex a, Complex b) { return a * b[0] + Complex{-a[1], a[0]} * b[1]; }

/// The forward Fourier transform of any length, in O(n log n): Stockham's mixed-radix algorithm, inside
/// Bluestein's convolution where the length has a large prime factor.
class Fft {
 public:
  /// Where `is_real`, the signal's imaginary parts are all zero, which halves the work at an even length.
  Fft(size_t length, bool is_real);

  /// The elements that `transform` needs, which is at least the length.
  size_t work_size() const { return 2 * roots_.size(); }
  /// Turns the signal at the start of `work` into its spectrum.
  void transform(Complex* work) const;

 private:
  void transform_complex(Complex* work) const;
  void transform_by_radices(Complex* work) const;

  /// Of the complex transform.
  size_t length_;
  /// As many as the radices multiply to.
  std::vector<Complex> roots_;
  /// Only for Bluestein's algorithm.
  std::vector<Complex> chirp_;
  std::vector<Complex> chirp_spectrum_;
  /// Only where pairs of real numbers are transformed as complex ones.
  std::vector<Complex> half_roots_;
};

}  // namespace firecrest
