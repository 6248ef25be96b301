#pragma once

#include <span>
#include <string>

#include "core/passes/quantize_weights.h"

namespace firecrest::cli {

/// The error of all weights together, and of the worst few.
std::string weight_errors_as_text(std::span<const QuantizedWeight> weights);

/// Runs both graphs on seeded inputs. Where those do not suit the model, the text says so.
std::string output_errors_as_text(Graph original, Graph quantized);

}  // namespace firecrest::cli
