#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/builder.h"
#include "core/runtime/session.h"
#include "tests/support/tensors.h"

namespace firecrest::test {

/// An input of the operator under test. A plain tensor is fed at run time, and `{}` leaves one out.
struct Operand {
  Operand() = default;
  Operand(Tensor value) : value(std::move(value)) {}

  Tensor value;
  bool is_constant = false;
};

inline Operand constant(Tensor value) {
  Operand operand(std::move(value));
  operand.is_constant = true;
  return operand;
}

struct OperatorCase {
  std::string_view type;
  std::vector<Operand> operands;
  Attributes attributes;
  size_t output_count = 1;
};

/// A graph of that one operator. Its inputs have a symbol for each size, unless `static_shapes`.
Graph graph_of(const OperatorCase& test_case, bool static_shapes);
std::vector<Tensor> feeds_of(const OperatorCase& test_case);

/// One whole run, with copies of all outputs.
std::vector<Tensor> run(Session& session, const std::vector<Tensor>& feeds);

/// The operator's outputs from its reference kernel or decomposition. It runs with static and with symbolic
/// input shapes, and the test fails if they disagree.
std::vector<Tensor> run_reference(const OperatorCase& test_case);
inline Tensor result_of(const OperatorCase& test_case) { return run_reference(test_case)[0]; }

/// A graph input such as `input(graph, {Dim::symbol("batch"), 3})`, named by its position.
Variable& input(Graph& graph, Dims shape, DType dtype = DType::float32);

/// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

#ifdef __EMSCRIPTEN__
/// Whether the operator has a tuned step that agrees with the reference: on one thread with static shapes,
/// and on three with symbolic ones. That second session goes on to run each of `later_feeds`, and then the
/// first feeds again, which tries rebinding.
testing::AssertionResult tuned_matches_reference(const OperatorCase& test_case, Tolerance tolerance = {},
                                                 const std::vector<std::vector<Tensor>>& later_feeds = {});
#endif

}  // namespace firecrest::test
