#pragma once

#include <optional>
#include <string>

#include "core/passes/cut.h"
#include "core/passes/fix_sizes.h"
#include "core/passes/quantize_weights.h"

namespace firecrest::cli {

struct ConvertOptions {
  std::string input;
  std::string output;
  /// "crest" or "onnx". Without it, the output's extension decides.
  std::string format;
  FixedSizes sizes;
  Cut cut;
  /// Names of passes and rules.
  Strings skipped;
  size_t max_rewrites = SIZE_MAX;
  std::optional<WeightQuantization> quantization;
  /// Whether to run the model before and after quantising, for the summary.
  bool measures_outputs = true;
  bool float16_weights = false;
  /// 0 for no limit.
  uint64_t max_file_bytes = 0;
  bool allows_newer_opsets = false;
  bool shows_progress = false;
};

/// Writes the output, and returns a summary for the user.
std::string convert_model(const ConvertOptions& options);

/// The passes and their rules, for a terminal.
std::string passes_as_text();

}  // namespace firecrest::cli
