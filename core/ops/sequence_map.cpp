#include "core/graph/graph.h"
#include "core/ops/containers.h"
#include "core/ops/families.h"

namespace firecrest {

// Only its descriptor: core/onnx/body_import.cpp builds the Loop.
void define_sequence_map(OpDefs& ops) {
  on_containers(ops.emplace_back("SequenceMap", "Runs a graph on each item of sequences. It becomes a Loop."))
      .since(17)
      .input("input_sequence", dtypes::unpacked)
      .input("additional_inputs", dtypes::unpacked)
      .mixed()
      .output("out_sequence", dtypes::unpacked)
      .mixed()
      .required_attribute("body", AttributeKind::graph)
      .output_dtype([](const Operator& op, size_t) { return op.input(0).dtype(); })
      .infer([](Inference&) { reject({"It can only be read from a file."}); });
}

}  // namespace firecrest
