#include "core/kernels/progression.h"

#include <algorithm>
#include <array>

#include "core/base/convert.h"

namespace firecrest {
namespace {

template <typename Wide>
void fill_through(const TensorView& start, const TensorView& delta, const TensorView& into, size_t begin,
                  size_t end) {
  Wide first;
  Wide step;
  widen<Wide>(start.dtype, start.data, {&first, 1});
  widen<Wide>(delta.dtype, delta.data, {&step, 1});
  std::array<Wide, 256> buffer;
  for (; begin < end; begin += buffer.size()) {
    const std::span<Wide> values(buffer.data(), std::min(buffer.size(), end - begin));
    for (size_t i = 0; i < values.size(); ++i) values[i] = first + static_cast<Wide>(begin + i) * step;
    narrow<Wide>(values, into.dtype, static_cast<std::byte*>(into.data) + begin * bytes_of(into.dtype));
  }
}

}  // namespace

void fill_progression(const TensorView& start, const TensorView& delta, const TensorView& into, size_t begin,
                      size_t end) {
  if (dtypes::floats.contains(into.dtype)) return fill_through<double>(start, delta, into, begin, end);
  // Unsigned, because i * delta may wrap even where the sum is in range.
  fill_through<uint64_t>(start, delta, into, begin, end);
}

}  // namespace firecrest
