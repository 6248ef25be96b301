#pragma once

#include <string>
#include <vector>

#include "core/base/byte_source.h"
#include "core/runtime/signature.h"

namespace firecrest::cli {

/// The structure of a graph, which can be had even from a model that cannot be imported.
struct Sketch {
  struct Node {
    std::string op_type;
    std::string name;
    /// Positions in `values`.
    std::vector<size_t> reads;
    std::vector<size_t> writes;
    std::vector<Sketch> bodies;
  };
  struct End {
    Signature signature;
    size_t value;
  };

  /// Of a body: its attribute or function.
  std::string name;
  /// The type of each value as text, or nothing where it is not known.
  std::vector<std::string> values;
  std::vector<End> inputs;
  std::vector<End> outputs;
  std::vector<Node> nodes;
  /// The model's own, where they have not been inlined.
  std::vector<Sketch> functions;
  /// The elements and bytes of the constants, those of bodies and functions included.
  uint64_t parameters = 0;
  uint64_t parameter_bytes = 0;
};

Sketch sketch_graph(const Graph& graph);
/// An ONNX file as it is written. A type that firecrest lacks has no dtype.
Sketch sketch_onnx_file(std::shared_ptr<const ByteSource> source);

}  // namespace firecrest::cli
