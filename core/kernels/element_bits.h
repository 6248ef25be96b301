#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/tensor.h"

// One element of any dtype, packed ones too, as its raw bits. Reference kernels move elements with these.

namespace firecrest {

uint64_t load_bits(const TensorView& tensor, size_t index);

/// Takes the low bits of `bits`. A packed tensor's last element also clears the unused bits after it.
void store_bits(const TensorView& tensor, size_t index, uint64_t bits);

}  // namespace firecrest
