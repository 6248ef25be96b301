#pragma once

#include <gmock/gmock.h>

#include <utility>

#include "core/gradients/gradient.h"
#include "core/graph/copy.h"
#include "core/ops/registry.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {

/// Seeded anew in each test, so that they do not depend on which others have run.
inline Tensor reals(Ints shape, double low = -1, double high = 1, DType dtype = DType::float64) {
  static Random random;
  static const testing::TestInfo* test = nullptr;
  const testing::TestInfo* running = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(test, running) != running) random = Random(5);
  return random.tensor(std::move(shape), dtype, low, high);
}
inline Tensor positives(Ints shape) { return reals(std::move(shape), 0.5, 2); }
/// For operators that take no float64.
inline Tensor singles(Ints shape) { return reals(std::move(shape), -1, 1, DType::float32); }
inline Tensor doubles(Ints shape, const Values& values) {
  return tensor_of(DType::float64, std::move(shape), values);
}
inline Operand listed(const Ints& values) { return constant(int64s(values)); }

inline bool is_float(DType dtype) { return dtypes::floats.contains(dtype); }

/// Of every float output, with respect to every float input.
inline GradientRequest whole_request(const Graph& graph) {
  GradientRequest request;
  for (const GraphOutput& output : graph.outputs()) {
    if (is_float(output.variable->dtype())) request.of.push_back({output.name, output.variable});
  }
  for (const Variable* input : graph.inputs()) {
    if (is_float(input->dtype())) request.wrt.push_back({input->name(), input});
  }
  return request;
}

/// The new outputs of the backward graph, where the seeds follow the feeds.
inline std::vector<Tensor> gradients_of(const Graph& graph, const GradientRequest& request,
                                        const std::vector<Tensor>& feeds, bool optimize = false) {
  Graph backward = gradient_graph(graph, request);
  verify(backward);
  Session session(std::move(backward), nullptr, optimize);
  const std::vector<Tensor> outputs = run(session, feeds);
  return {outputs.begin() + std::ssize(graph.outputs()), outputs.end()};
}

/// Central differences of a graph's float outputs, weighted by random seeds, for each float feed.
class Differences {
 public:
  Differences(const Graph& graph, const std::vector<Tensor>& feeds) : feeds_(feeds) {
    Session session(copy_graph(graph), nullptr, false);
    outputs_ = run(session, feeds);
    Random random(11);
    for (const Tensor& output : outputs_) {
      if (!is_float(output.dtype())) continue;
      seeds_.push_back(random.tensor(output.shape(), output.dtype()));
      is_coarse_ |= output.dtype() != DType::float64;
    }
    for (size_t index = 0; index < feeds.size(); ++index) {
      if (is_float(feeds[index].dtype())) expected_.push_back(differentiate(session, index));
    }
  }

  /// Compares the backward graph of `graph`, which is the original or one like it in other dtypes. Its
  /// forward outputs must be right too, since they may come from decompositions.
  void check(const Graph& graph, bool optimize, const std::string& label) const {
    Graph backward = gradient_graph(graph, whole_request(graph));
    verify(backward);
    std::vector<Tensor> feeds = feeds_;
    feeds.insert(feeds.end(), seeds_.begin(), seeds_.end());
    for (size_t index = 0; index < feeds.size(); ++index)
      feeds[index] = as(backward.inputs()[index]->dtype(), feeds[index]);
    Session session(std::move(backward), nullptr, optimize);
    const std::vector<Tensor> actual = run(session, feeds);
    ASSERT_EQ(actual.size(), outputs_.size() + expected_.size()) << label;
    for (size_t index = 0; index < actual.size(); ++index) {
      const bool is_gradient = index >= outputs_.size();
      const Tensor& expected = is_gradient ? expected_[index - outputs_.size()] : outputs_[index];
      const double error = is_gradient && is_coarse_                 ? 1e-3
                           : actual[index].dtype() == DType::float64 ? 1e-7
                                                                     : 2e-5;
      EXPECT_TRUE(is_close(actual[index], as(actual[index].dtype(), expected), {error, error}))
          << session.outputs()[index].name << " of " << label << (optimize ? ", optimised" : "");
    }
  }

  static Tensor as(DType dtype, const Tensor& tensor) {
    return tensor.dtype() == dtype ? tensor : make_tensor(dtype, tensor.shape(), values_of(tensor));
  }

 private:
  double weighted_sum(Session& session, const std::vector<Tensor>& feeds) const {
    double sum = 0;
    auto seed = seeds_.begin();
    for (const Tensor& output : run(session, feeds)) {
      if (!is_float(output.dtype())) continue;
      const Values weights = values_of(*seed++);
      const Values values = values_of(output);
      for (size_t i = 0; i < values.size(); ++i) sum += weights[i] * values[i];
    }
    return sum;
  }

  Tensor differentiate(Session& session, size_t index) const {
    // About the cube root of the precision, which balances rounding against curvature.
    const double step = is_coarse_ ? 0x1p-8 : 0x1p-18;
    const Tensor& feed = feeds_[index];
    const Values values = values_of(feed);
    Values slopes(values.size());
    std::vector<Tensor> feeds = feeds_;
    for (size_t i = 0; i < values.size(); ++i) {
      for (const double side : {1, -1}) {
        Values moved = values;
        moved[i] += side * step;
        feeds[index] = make_tensor(feed.dtype(), feed.shape(), moved);
        slopes[i] += side * weighted_sum(session, feeds) / (2 * step);
      }
    }
    return make_tensor(feed.dtype(), feed.shape(), slopes);
  }

  std::vector<Tensor> feeds_;
  std::vector<Tensor> outputs_;
  std::vector<Tensor> seeds_;
  std::vector<Tensor> expected_;
  bool is_coarse_ = false;
};

/// Checks the gradient of each float operand that is no constant: with static and with symbolic shapes, as
/// built and optimised, and in float32, which is what the passes fuse.
inline void expect_gradients(const std::vector<OperatorCase>& cases) {
  for (size_t row = 0; row < cases.size(); ++row) {
    const OperatorCase& test_case = cases[row];
    const std::string label = concat({test_case.type, " in row ", row});
    OperatorCase narrow = test_case;
    for (Operand& operand : narrow.operands) {
      if (operand.value.dtype() == DType::float64)
        operand.value = Differences::as(DType::float32, operand.value);
    }
    const std::string error = error_of([&] {
      const Differences differences(graph_of(test_case, true), feeds_of(test_case));
      for (const bool is_static : {true, false}) {
        const std::string form = label + (is_static ? "" : ", symbolic");
        differences.check(graph_of(test_case, is_static), false, form);
        differences.check(graph_of(test_case, is_static), true, form);
        differences.check(graph_of(narrow, is_static), true, form + ", float32");
      }
    });
    EXPECT_EQ(error, "no error") << label;
  }
}

/// The gradients of an operator for a given seed.
inline std::vector<Values> gradients_at(const OperatorCase& test_case, const Tensor& seed) {
  const Graph graph = graph_of(test_case, true);
  std::vector<Tensor> feeds = feeds_of(test_case);
  feeds.push_back(seed);
  std::vector<Values> gradients;
  for (const Tensor& gradient : gradients_of(graph, whole_request(graph), feeds))
    gradients.push_back(values_of(gradient));
  return gradients;
}

/// The error for an operator's whole gradient.
inline std::string refusal_of(const OperatorCase& test_case) {
  const Graph graph = graph_of(test_case, true);
  return error_of([&] { gradient_graph(graph, whole_request(graph)); });
}

}  // namespace firecrest::test
