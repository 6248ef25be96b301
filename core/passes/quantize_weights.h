#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace firecrest {

enum class QuantizationScheme : uint8_t {
  /// A scale for each output channel, or row of a table. Layers still compute in float32.
  int8,
  /// The same, but matrix products also quantise their inputs, on each run, and multiply integers.
  int8_dynamic,
  /// Blocks of 4-bit weights with a scale each. Convolutions, which suffer more from that, get `int8`.
  int4,
};

struct WeightQuantization {
  QuantizationScheme scheme = QuantizationScheme::int8;
  /// A power of two from 16 on.
  int64_t block_size = 32;
};

/// What rounding did to one tensor.
struct QuantizedWeight {
  /// The first operator that reads it.
  std::string reader;
  uint64_t count = 0;
  double squared_error = 0;
  double squared_norm = 0;
};

/// Rounds the large float32 weights of products, convolutions and tables, in bodies too. Those with a NaN or
/// an infinity stay. It takes fused layers apart, so the passes should run again.
std::vector<QuantizedWeight> quantize_weights(Graph& graph, const WeightQuantization& quantization);

}  // namespace firecrest
