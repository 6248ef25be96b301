#pragma once

#include <string_view>

#include "core/base/byte_source.h"

namespace firecrest::onnx {

/// Throws, saying what the file is and what to do about it, if it is one of the things that people load
/// by mistake. A valid model could start like any of them, so this is only for files that failed to parse.
void refuse_if_foreign(const ByteSource& source);

/// Throws for a page or a pointer in the place of external data. That has no format or checksum, so any bytes
/// would pass for weights.
void refuse_if_not_weights(std::string_view location, const ByteSource& source);

}  // namespace firecrest::onnx
