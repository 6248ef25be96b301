#include "core/kernels/ranking.h"

#include <bit>

#include "core/base/convert.h"

namespace firecrest {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;

uint64_t key_of(int64_t value) { return static_cast<uint64_t>(value) ^ sign_bit; }

uint64_t key_of(double value) {
  if (value != value) return UINT64_MAX;  // NOLINT(misc-redundant-expression)
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return bits & sign_bit ? ~bits : bits | sign_bit;
}

uint64_t key_at(const RankedLine& line, size_t index) {
  const size_t at = index * line.stride;
  if (line.dtype == DType::float32) return key_of(double{static_cast<const float*>(line.first)[at]});
  return key_of(line.dtype == DType::int32 ? int64_t{static_cast<const int32_t*>(line.first)[at]}
                                           : static_cast<const int64_t*>(line.first)[at]);
}

/// Puts `item` at `hole` or below it, in a heap whose root comes last. Unlike a pop and a push of the
/// standard library, it replaces the root in one pass.
[[gnu::noinline]] void sift_down(std::span<Ranked> heap, size_t hole, Ranked item) {
  for (size_t child = 2 * hole + 1; child < heap.size(); child = 2 * hole + 1) {
    if (child + 1 < heap.size() && heap[child] < heap[child + 1]) ++child;
    if (heap[child] < item) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = item;
}

}  // namespace

uint64_t ranking_key(double value) { return key_of(value); }

std::vector<uint64_t> ranking_keys(const TensorView& tensor) {
  const bool is_float = dtypes::floats.contains(tensor.dtype);
  std::vector<uint64_t> keys = read_as<uint64_t>(tensor);
  const std::vector<double> reals = is_float ? read_as<double>(tensor) : std::vector<double>();
  const bool is_signed = dtypes::signed_integers.contains(tensor.dtype);
#pragma GCC unroll 1
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = is_float ? key_of(reals[i]) : keys[i] ^ (is_signed ? sign_bit : 0);
  return keys;
}

void select_best(const RankedLine& line, bool largest, std::span<Ranked> best) {
  const uint64_t flip = largest ? 0 : UINT64_MAX;
  for (uint32_t index = best.size(); index-- > 0;)
    sift_down(best, index, {key_at(line, index) ^ flip, index});
  for (uint32_t index = best.size(); index < line.length; ++index) {
    const uint64_t key = key_at(line, index) ^ flip;
    if (key > best[0].key) sift_down(best, 0, {key, index});
  }
  for (size_t size = best.size() - 1; size > 0; --size) {
    const Ranked displaced = best[size];
    best[size] = best[0];
    sift_down(best.first(size), 0, displaced);
  }
}

}  // namespace firecrest
