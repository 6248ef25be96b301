#include "core/cpu/cpu_backend.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(GeneratorStep, FillsElementsOfEveryWidth) {
  for (const DType dtype : {DType::boolean, DType::float16, DType::float32, DType::int64}) {
    const Attributes value = {{"value", Constant(tensor_of(dtype, {1}, {-3}))}};
    EXPECT_TRUE(tuned_matches_reference({"ConstantOfShape", {int64s({3, 5})}, value}, exact,
                                        {{int64s({1, 1})}, {int64s({0, 4})}, {int64s({7, 10001})}}));
  }
  EXPECT_TRUE(tuned_matches_reference({"ConstantOfShape", {int64s({9})}}, exact));
}

TEST(GeneratorStep, CountsUpAndDown) {
  for (const DType dtype : {DType::int16, DType::int32, DType::int64, DType::float32, DType::float64}) {
    const auto scalar = [&](double value) { return tensor_of(dtype, {}, {value}); };
    EXPECT_TRUE(tuned_matches_reference(
        {"Range", {scalar(2), scalar(900), scalar(3.1)}}, exact,
        {{scalar(30000), scalar(-30000), scalar(-1)}, {scalar(1), scalar(1), scalar(1)}}));
  }
}

TEST(GeneratorStep, AnswersShapeQueriesThatOnlyARunCanSettle) {
  Graph graph;
  Builder b(graph);
  Variable& zeros = b.add("ConstantOfShape", {&input(graph, {2}, DType::int64)});
  graph.add_output("shape", b.add("Shape", {&zeros}));
  graph.add_output("size", b.add("Size", {&zeros}));
  Session session(std::move(graph), make_cpu_backend(1), true);
  EXPECT_EQ(session.stats().reference_steps, 0);
  for (const int64_t rows : {2, 5}) {
    const std::vector<Tensor> results = run(session, {int64s({rows, 3})});
    EXPECT_TRUE(is_close(results[0], int64s({rows, 3})));
    EXPECT_TRUE(is_close(results[1], int64s({}, {rows * 3})));
  }
}

}  // namespace
}  // namespace firecrest::test
