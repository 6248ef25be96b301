#include <cmath>

#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

constexpr int64_t many = 20000;

/// The mean of each value to that power.
double moment(const Values& values, int power) {
  double sum = 0;
  for (const double value : values) sum += std::pow(value, power);
  return sum / static_cast<double>(values.size());
}

Values drawn(std::string_view type, std::vector<Operand> operands, Attributes attributes) {
  return values_of(result_of({type, std::move(operands), attributes.set("seed", 1.5F)}));
}

TEST(RandomOperators, UniformValuesFillTheirRange) {
  const Values values = drawn("RandomUniform", {}, {{"shape", Ints{many}}, {"low", -1.0F}, {"high", 5.0F}});
  EXPECT_THAT(values, testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(5))));
  EXPECT_NEAR(moment(values, 1), 2, 0.05);
  EXPECT_NEAR(moment(values, 2), 7, 0.25);
}

TEST(RandomOperators, NormalValuesHaveTheMomentsOfTheBellCurve) {
  Values values = drawn("RandomNormalLike", {Random().tensor({many})}, {{"mean", 3.0F}, {"scale", 2.0F}});
  for (double& value : values) value = (value - 3) / 2;
  EXPECT_NEAR(moment(values, 1), 0, 0.03);
  EXPECT_NEAR(moment(values, 2), 1, 0.04);
  EXPECT_NEAR(moment(values, 4), 3, 0.3);
}

TEST(RandomOperators, BernoulliGivesOneWithEachProbability) {
  EXPECT_NEAR(moment(drawn("Bernoulli", {floats({many}, Values(many, 0.2))}, {}), 1), 0.2, 0.012);
  EXPECT_EQ(drawn("Bernoulli", {floats({4}, {0, 1, 1, 0})}, {{"dtype", 9}}), (Values{0, 1, 1, 0}));
}

TEST(RandomOperators, AreNeitherFoldedNorMerged) {
  for (const std::string_view type :
       {"RandomUniform", "RandomNormal", "RandomUniformLike", "RandomNormalLike", "Bernoulli"}) {
    Graph graph;
    Builder b(graph);
    Variable& halves = b.constant(Constant(floats({64}, Values(64, 0.5))));
    for (const char* name : {"first", "second"}) {
      const bool has_input = !operator_named(type).inputs.empty();
      Variable& y = has_input ? b.add(type, {&halves}) : b.add(type, {}, {{"shape", Ints{64}}});
      graph.add_output(name, b.add("Neg", {&y}));
    }
    Session session(std::move(graph), nullptr, true);
    const std::vector<Tensor> outputs = run(session, {});
    EXPECT_NE(values_of(outputs[0]), values_of(outputs[1])) << type;
    EXPECT_NE(values_of(outputs[0]), values_of(run(session, {})[0])) << type;
  }
}

TEST(RandomOperators, ASeedFixesTheSequenceOfRuns) {
  const auto two_runs = [](float seed) {
    Session session(graph_of({"RandomUniform", {}, {{"shape", Ints{4}}, {"seed", seed}}}, true), nullptr,
                    true);
    return std::vector{values_of(run(session, {})[0]), values_of(run(session, {})[0])};
  };
  EXPECT_EQ(two_runs(1), two_runs(1));
  EXPECT_NE(two_runs(1), two_runs(2));
  EXPECT_NE(two_runs(1)[0], two_runs(1)[1]);
}

using RandomShapes = SymbolicFixture;

TEST_F(RandomShapes, TheDtypeIsTheGivenOneOrTheInputs) {
  EXPECT_EQ(add("RandomUniformLike", {input({n}, DType::float16)})->type().to_string(), "float16 [n]");
  EXPECT_EQ(add("RandomNormalLike", {input({n}, DType::int8)}, {{"dtype", 11}})->dtype(), DType::float64);
  EXPECT_THAT(refusal("RandomNormalLike", {input({n}, DType::int8)}), HasSubstr("would be int8"));
  EXPECT_THAT(refusal("RandomNormal", {}, {{"shape", Ints{-1}}}), HasSubstr("negative"));
}

}  // namespace
}  // namespace firecrest::test
