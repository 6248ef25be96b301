#include "core/base/tensor.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace firecrest {

int64_t element_count(IntSpan shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

size_t byte_size(DType dtype, IntSpan shape) {
  if (shape.size() > max_rank) {
    fail(ErrorCode::unsupported_model,
         {"A tensor has rank ", shape.size(), "; the limit is ", max_rank, "."});
  }
  // Empty axes count as 1 here, so that strides of an empty tensor cannot overflow either.
  auto bits = static_cast<int64_t>(bits_of(dtype));
  bool overflow = false;
  for (const int64_t size : shape) {
    if (size < 0) fail(ErrorCode::invalid_model, {"The shape ", to_string(shape), " has a negative size."});
    overflow |= __builtin_mul_overflow(bits, std::max<int64_t>(size, 1), &bits);
  }
  if (!overflow && std::ranges::find(shape, 0) != shape.end()) return 0;
  if (overflow || bits > max_tensor_bytes * 8) {
    fail(ErrorCode::out_of_memory, {"A ", dtype_name(dtype), " tensor of shape ", to_string(shape),
                                    " is past the limit of 2 GiB for one tensor."});
  }
  return static_cast<size_t>((bits + 7) / 8);
}

std::string to_string(IntSpan shape) {
  return concat({"[", join(shape, ", ", [](int64_t size) { return size; }), "]"});
}

void normalize_bools(const TensorView& tensor) {
  if (tensor.dtype != DType::boolean) return;
  for (uint8_t& element : tensor.elements<uint8_t>()) element = element != 0;
}

Tensor::Tensor(DType dtype, Ints shape)
    : dtype_(dtype), shape_(std::move(shape)), buffer_(std::make_shared<Buffer>(byte_size(dtype, shape_))) {}

}  // namespace firecrest
