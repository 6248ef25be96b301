#pragma once

#include "core/base/byte_sink.h"
#include "core/base/byte_source.h"
#include "core/base/string_table.h"
#include "core/base/tensor.h"

namespace firecrest::cli {

/// An array as numpy.save writes it. Texts go into `strings`.
Tensor read_npy(const ByteSource& source, StringTable& strings);

/// A dtype that NumPy lacks becomes float32, int8 or uint8, which hold each of its values.
void write_npy(const Tensor& tensor, const StringTable& strings, ByteSink& sink);

}  // namespace firecrest::cli
