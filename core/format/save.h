#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/base/byte_sink.h"
#include "core/graph/graph.h"

namespace firecrest {

struct SaveOptions {
  /// The main file's name, without a folder. The names of further files start with it, and it records them.
  std::string file_name;
  /// No file will be larger; 0 for no limit. Saving throws where the format cannot keep to it.
  uint64_t max_file_bytes = 0;
  /// Stores large float32 weights as float16, except those that would overflow. They load as float32.
  bool float16_weights = false;
  /// Lets `load` skip the passes. ONNX has no place for it.
  bool is_optimized = false;
  /// Called after each weight. The units are arbitrary, and `done` ends at `total`.
  std::function<void(uint64_t done, uint64_t total)> on_progress;
};

/// Opens a file beside the main one, or the main one, which comes first. Each is opened once and written from
/// front to back, and its sink is destroyed before the next is opened.
using OpenSink = std::function<std::unique_ptr<ByteSink>(const std::string& file_name)>;

/// Both leave out dead code, store equal tensors once, and hold one weight in memory at a time.
void save_crest(const Graph& graph, const SaveOptions& options, const OpenSink& open);
/// Standard ONNX, at the lowest opset that can hold the graph.
void save_onnx(const Graph& graph, const SaveOptions& options, const OpenSink& open);

}  // namespace firecrest
