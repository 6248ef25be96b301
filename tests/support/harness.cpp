#include "tests/support/harness.h"

#include <algorithm>
#include <numeric>

#include "core/ops/registry.h"
#include "core/shape/shape.h"
#include "tests/support/fuzz_seeds.h"

#ifdef __EMSCRIPTEN__
#include "core/cpu/cpu_backend.h"
#endif

namespace firecrest::test {

namespace {

/// A fuzzer's feeds would be no valid axes, sizes or scales, so small operands after the first are stored.
void keep_case_as_seed(OperatorCase test_case) {
  if (!keeps_seeds()) return;
  for (size_t index = 1; index < test_case.operands.size(); ++index) {
    Operand& operand = test_case.operands[index];
    operand.is_constant |=
        operand.value.dtype() != DType::float32 || element_count(operand.value.shape()) <= 5;
  }
  keep_as_seed(graph_of(test_case, true));
}

}  // namespace

Variable& input(Graph& graph, Dims shape, DType dtype) {
  return graph.add_input(concat({"x", graph.inputs().size()}), {dtype, std::move(shape)});
}

Graph graph_of(const OperatorCase& test_case, bool static_shapes) {
  Graph graph;
  std::vector<Variable*> inputs;
  for (const auto& [value, is_constant] : test_case.operands) {
    if (!value.view().present()) {
      inputs.push_back(nullptr);
    } else if (is_constant) {
      inputs.push_back(&graph.add_constant(Constant(value)));
    } else {
      Dims shape = to_dims(value.shape());
      if (!static_shapes) std::ranges::generate(shape, [] { return Dim::symbol("n"); });
      inputs.push_back(&input(graph, shape, value.dtype()));
    }
  }
  const Operator& op = graph.add_operator(operator_named(test_case.type), inputs, test_case.attributes,
                                          std::vector<bool>(test_case.output_count, true));
  for (Variable* output : op.outputs()) graph.add_output(concat({"y", graph.outputs().size()}), *output);
  return graph;
}

std::vector<Tensor> feeds_of(const OperatorCase& test_case) {
  std::vector<Tensor> feeds;
  for (const auto& [value, is_constant] : test_case.operands) {
    if (value.view().present() && !is_constant) feeds.push_back(value);
  }
  return feeds;
}

std::vector<Tensor> run(Session& session, const std::vector<Tensor>& feeds) {
  std::vector<size_t> wanted(session.outputs().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  session.begin(wanted);
  for (size_t index = 0; index < feeds.size(); ++index) {
    const TensorView storage = session.feed(index, feeds[index].dtype(), feeds[index].shape());
    std::ranges::copy(feeds[index].view().bytes(), storage.bytes().begin());
  }
  // No time at all, so that every test also stops and resumes after each step.
  while (!session.advance(0)) {
  }
  std::vector<Tensor> outputs;
  outputs.reserve(wanted.size());
  for (const size_t index : wanted) outputs.push_back(copy_of(session.output(index)));
  return outputs;
}

std::vector<Tensor> run_reference(const OperatorCase& test_case) {
  Session fixed(graph_of(test_case, true), nullptr, false);
  std::vector<Tensor> outputs = run(fixed, feeds_of(test_case));
  Session symbolic(graph_of(test_case, false), nullptr, false);
  const std::vector<Tensor> again = run(symbolic, feeds_of(test_case));
  for (size_t index = 0; index < outputs.size(); ++index) {
    EXPECT_TRUE(is_close(again[index], outputs[index], exact)) << test_case.type << " with symbolic shapes";
  }
  keep_case_as_seed(test_case);
  return outputs;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

#ifdef __EMSCRIPTEN__
testing::AssertionResult tuned_matches_reference(const OperatorCase& test_case, Tolerance tolerance,
                                                 const std::vector<std::vector<Tensor>>& later_feeds) {
  Session reference(graph_of(test_case, false), nullptr, false);
  std::vector<std::vector<Tensor>> runs = {feeds_of(test_case)};
  runs.insert(runs.end(), later_feeds.begin(), later_feeds.end());
  std::vector<std::vector<Tensor>> expected;
  expected.reserve(runs.size());
  for (const std::vector<Tensor>& feeds : runs) expected.push_back(run(reference, feeds));
  keep_case_as_seed(test_case);

  for (const size_t threads : {1, 3}) {
    Session tuned(graph_of(test_case, threads == 1), make_cpu_backend(threads), false);
    if (tuned.stats().reference_steps > 0) {
      return testing::AssertionFailure() << test_case.type << " has a step on a reference kernel";
    }
    for (size_t turn = 0; turn <= (threads == 1 ? 0 : runs.size()); ++turn) {
      const std::vector<Tensor> outputs = run(tuned, runs[turn % runs.size()]);
      for (size_t index = 0; index < outputs.size(); ++index) {
        testing::AssertionResult close =
            is_close(outputs[index], expected[turn % runs.size()][index], tolerance);
        if (!close)
          return close << " in output " << index << " of " << test_case.type << ", run " << turn << " on "
                       << threads << " threads";
      }
    }
  }
  return testing::AssertionSuccess();
}
#endif

}  // namespace firecrest::test
