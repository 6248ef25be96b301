#include "core/ops/size_lists.h"

#include "core/shape/shape.h"

namespace firecrest {

std::optional<size_t> axis_count(const Inference& in, size_t input) {
  const Dim count = product(in.shape(input));
  if (!count.is_static()) return std::nullopt;
  if (count.value() > static_cast<int64_t>(max_rank)) {
    fail(ErrorCode::unsupported_model,
         {"An input lists ", count.value(), " axes; the limit is ", max_rank, "."});
  }
  return static_cast<size_t>(count.value());
}

std::optional<Dims> listed_sizes(const Inference& in, size_t input, std::string_view what) {
  const std::optional<size_t> count = axis_count(in, input);
  if (!count) return std::nullopt;
  const Dims* sizes = in.elements(input);
  if (!sizes) return unknown_dims(*count);
  check_sizes(*sizes, what);
  return *sizes;
}

void check_sizes(DimSpan sizes, std::string_view what) {
  for (const Dim size : sizes) {
    if (!size.is_static()) continue;
    if (size.value() < 0) reject({what, " must not be negative; got ", to_string(sizes), "."});
    if (size.value() > INT32_MAX) {
      fail(ErrorCode::out_of_memory, {what, " must be below 2^31; got ", to_string(sizes), "."});
    }
  }
}

void check_single_element(const Inference& in, size_t input, std::string_view what) {
  if (never_equal(product(in.shape(input)), 1)) {
    reject({what, " must have one element; got shape ", to_string(in.shape(input)), "."});
  }
}

}  // namespace firecrest
