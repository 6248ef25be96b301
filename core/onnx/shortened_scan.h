#pragma once

#include "core/onnx/draft.h"

namespace firecrest::onnx {

/// What `sequence_lens` of opset 8 does to the Scan over one sample: it ends early, and zeros fill its
/// outputs.
class ShortenedScan {
 public:
  /// Takes the length off the end of the Scan's inputs, and cuts the scanned ones to it.
  explicit ShortenedScan(Draft& scan);

  /// For the same Scan, once it is in the graph.
  void pad_outputs(Draft& scan) const;

 private:
  size_t state_count_;
  Variable* skipped_steps_;
};

}  // namespace firecrest::onnx
