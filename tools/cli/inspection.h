#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/passes/fix_sizes.h"
#include "tools/cli/measures.h"
#include "tools/cli/sketch.h"

namespace firecrest::cli {

/// What `inspect` finds out about a model.
struct Inspection {
  struct OperatorCount {
    std::string op_type;
    uint64_t count;
  };
  /// These need the model to be imported.
  struct Costs {
    Flops flops;
    uint64_t working_bytes;
    bool has_dynamic_sizes;
  };

  bool is_crest = false;
  /// With external data, where the model can be loaded.
  uint64_t file_bytes = 0;
  Sketch sketch;
  /// The most frequent first. Bodies are included.
  std::vector<OperatorCount> operators;
  std::optional<Costs> costs;
  /// A line for each kind of operator.
  std::vector<std::string> unsupported;
  /// Why the model cannot be loaded, or nothing.
  std::string problem;
};

/// Throws only where nothing can be told, as for a file that is no model.
Inspection inspect_model(const std::string& path, const FixedSizes& sizes, bool allows_newer_opsets);

std::string inspection_as_text(const Inspection& inspection);
std::string inspection_as_json(const Inspection& inspection);
/// In Graphviz's language.
std::string inspection_as_dot(const Inspection& inspection);

/// A table of inputs and outputs.
std::string signature_as_text(std::span<const Signature> inputs, std::span<const Signature> outputs);

}  // namespace firecrest::cli
