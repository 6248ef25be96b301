#include "core/kernels/element_bits.h"

#include <cstring>

namespace firecrest {

uint64_t load_bits(const TensorView& tensor, size_t index) {
  const auto* bytes = static_cast<const uint8_t*>(tensor.data);
  const size_t width = bits_of(tensor.dtype);
  if (width < 8) {
    const size_t per_byte = 8 / width;
    return (bytes[index / per_byte] >> (index % per_byte * width)) & ((1U << width) - 1);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes + index * (width / 8), width / 8);
  return bits;
}

void store_bits(const TensorView& tensor, size_t index, uint64_t bits) {
  auto* bytes = static_cast<uint8_t*>(tensor.data);
  const size_t width = bits_of(tensor.dtype);
  if (width >= 8) {
    std::memcpy(bytes + index * (width / 8), &bits, width / 8);
    return;
  }
  const size_t per_byte = 8 / width;
  const size_t shift = index % per_byte * width;
  const unsigned element = (1U << width) - 1;
  const unsigned cleared = index + 1 == tensor.count() ? 0xff : element;
  uint8_t& byte = bytes[index / per_byte];
  byte = static_cast<uint8_t>((byte & ~(cleared << shift)) | (bits & element) << shift);
}

}  // namespace firecrest
