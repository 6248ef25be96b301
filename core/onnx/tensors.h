#pragma once

#include "core/base/constant.h"
#include "core/base/string_table.h"
#include "core/onnx/import.h"
#include "core/onnx/messages.h"
#include "core/onnx/outline.h"

namespace firecrest::onnx {

/// Turns a file's tensors into constants. Its errors leave it to the caller to say which tensor it was.
struct TensorReader {
  /// Lazy where the elements are large or external. Their place is checked now, so loading cannot overrun.
  Constant read(const TensorProto& tensor) const;
  Constant read_sparse(const TensorProto& values, const TensorProto& indices, const Ints& shape) const;

  const Outline& outline;
  const ExternalData& external_data;
  StringTable& strings;
};

}  // namespace firecrest::onnx
