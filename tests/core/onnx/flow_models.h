#pragma once

#include "tests/core/onnx/importing.h"
#include "tests/support/harness.h"

// Models with If, Loop and Scan.

namespace firecrest::onnx_test {

/// A graph attribute whose inputs and outputs declare no types.
inline Message body(std::string_view attribute, const Strings& inputs, const Messages& nodes,
                    const Strings& outputs, const Messages& initializers = {}) {
  Model graph{.initializers = initializers, .nodes = nodes, .outputs = {}};
  for (const std::string& name : inputs) graph.inputs.push_back(untyped(name));
  for (const std::string& name : outputs) graph.outputs.push_back(untyped(name));
  return graph_attribute(attribute, graph.graph());
}

struct Branch {
  Messages nodes;
  Strings outputs;
};

inline Message if_node(const std::string& condition, const Strings& outputs, const Branch& then,
                       const Branch& otherwise) {
  return node("If", {condition}, outputs,
              {body("then_branch", {}, then.nodes, then.outputs),
               body("else_branch", {}, otherwise.nodes, otherwise.outputs)});
}

inline Message scalar_input(std::string_view name, DType dtype) {
  return typed(name, tensor_type(dtype, {}));
}
inline Message condition_input(std::string_view name = "c") { return scalar_input(name, DType::boolean); }
inline Message count_input(std::string_view name = "n") { return scalar_input(name, DType::int64); }
/// Of shape [rows, 2].
inline Message rows_input(std::string_view name = "x") {
  return typed(name, tensor_type(DType::float32, {named_axis("rows"), fixed_axis(2)}));
}
inline Message truth_tensor(std::string_view name, bool value) {
  return tensor_header(name, DType::boolean, {}).text(9, std::string(1, static_cast<char>(value)));
}

inline Values truth(bool value) { return {{}, {value ? 1.0 : 0.0}, DType::boolean}; }
inline Values count(double value) { return {{}, {value}, DType::int64}; }

inline std::vector<Tensor> tensors_of(const std::vector<Values>& values) {
  std::vector<Tensor> tensors;
  tensors.reserve(values.size());
  for (const Values& value : values)
    tensors.push_back(test::tensor_of(value.dtype, value.shape, value.elements));
  return tensors;
}

/// Checks the results with and without the passes, on a first run and on a warm one.
inline void expect_results(const Model& model, const std::vector<Values>& feeds,
                           const std::vector<Values>& expected) {
  for (const bool optimize : {false, true}) {
    Session session(import_model(model), nullptr, optimize);
    for (int run = 0; run < 2; ++run) {
      const std::vector<Tensor> results = test::run(session, tensors_of(feeds));
      ASSERT_EQ(results.size(), expected.size());
      for (size_t index = 0; index < results.size(); ++index) {
        EXPECT_TRUE(test::is_close(results[index], tensors_of(expected)[index]))
            << "output " << index << (optimize ? ", optimised" : "");
      }
    }
  }
}

/// The message of a run's failure, once the model has loaded with the passes.
inline std::string run_error(const Model& model, const std::vector<Values>& feeds) {
  Session session(import_model(model), nullptr, true);
  return test::error_of([&] { test::run(session, tensors_of(feeds)); });
}

}  // namespace firecrest::onnx_test
