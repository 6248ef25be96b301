#pragma once

#include "core/base/byte_source.h"
#include "core/base/string_table.h"
#include "core/base/tensor.h"

namespace firecrest::cli {

/// An array as numpy.save writes it. Texts go into `strings`.
Tensor read_npy(const ByteSource& source, StringTable& strings);

}  // namespace firecrest::cli
