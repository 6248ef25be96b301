#include <gmock/gmock.h>

#include <cmath>

#include "core/cpu/cpu_backend.h"
#include "core/ops/registry.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

/// Operands for any elementwise operator, with `dtype` wherever the port allows it.
std::vector<Operand> operands_for(const OpDef& def, DType dtype, const std::function<Tensor(DType)>& make) {
  std::vector<Operand> operands;
  operands.reserve(def.inputs.size() + 1);
  for (const Port& port : def.inputs) operands.emplace_back(make(port.dtypes.only().value_or(dtype)));
  if (def.inputs[0].arity == Arity::variadic) operands.emplace_back(make(dtype));
  return operands;
}

TEST(ElementwiseStep, EveryFormulaMatchesInEveryDtype) {
  Random random;
  for (const OpDef& def : all_operators()) {
    for (const DType dtype :
         {DType::float32, DType::float64, DType::int8, DType::int64, DType::uint64, DType::boolean}) {
      if (!def.emit || !def.inputs[def.name == "Where" ? 1 : 0].dtypes.contains(dtype)) continue;
      const auto make = [&](DType type) {
        const bool is_float = dtypes::floats.contains(type);
        return type == DType::boolean ? random.tensor({3, 7}, type, 0, 1)
                                      : random.tensor({3, 7}, type, is_float ? -6 : 1, 6);
      };
      EXPECT_TRUE(tuned_matches_reference({def.name, operands_for(def, dtype, make)}, {1e-6, 2e-6}))
          << dtype_name(dtype);
    }
  }
}

TEST(ElementwiseStep, EveryFormulaMatchesOnSpecialValues) {
  const Values special = {NAN, INFINITY, -INFINITY, 0,     -0.0, 1,    -1,   0.5,
                          2.5, 1e-30,    88.5,      -88.5, 200,  -200, 1e30, -1e30};
  for (const OpDef& def : all_operators()) {
    if (!def.emit || !def.inputs.back().dtypes.contains(DType::float32)) continue;
    // Each operand runs along an axis of its own, which tries every combination.
    Ints shape = {std::ssize(special)};
    const auto make = [&](DType type) {
      const Tensor operand = tensor_of(type, shape, special);
      shape.push_back(1);
      return operand;
    };
    EXPECT_TRUE(tuned_matches_reference({def.name, operands_for(def, DType::float32, make)}, {1e-6, 2e-6}));
  }
}

TEST(ElementwiseStep, TranscendentalsKeepTheirRelativeAccuracy) {
  Random random;
  for (const std::string_view type : {"Exp", "Erf", "Tanh", "Sigmoid", "Elu", "Softplus", "Sin", "Cos"}) {
    for (const double range : {1e-4, 1.0, 5.0, 80.0}) {
      EXPECT_TRUE(
          tuned_matches_reference({type, {random.tensor({4000}, DType::float32, -range, range)}}, {0, 6e-7}))
          << range;
    }
  }
}

TEST(ElementwiseStep, SinesOfLargeAnglesKeepTheirRelativeAccuracy) {
  Random random;
  for (const std::string_view type : {"Sin", "Cos"}) {
    for (const double range : {8000.0, 1e4, 1e9}) {
      EXPECT_TRUE(
          tuned_matches_reference({type, {random.tensor({4000}, DType::float32, -range, range)}}, {0, 6e-7}))
          << range;
    }
  }
}

TEST(ElementwiseStep, LogarithmsKeepTheirRelativeAccuracyFromSubnormalsUp) {
  Random random;
  for (const double size : {1e-42, 1e-38, 1e-3, 1.0, 1e38}) {
    EXPECT_TRUE(tuned_matches_reference({"Log", {random.tensor({4000}, DType::float32, size / 2, size * 2)}},
                                        {0, 6e-7}))
        << size;
  }
}

TEST(ElementwiseStep, AttributesAndAbsentInputsAreOperands) {
  Random random;
  const Tensor x = random.tensor({1500}, DType::float32, -4, 4);
  EXPECT_TRUE(tuned_matches_reference({"Gelu", {x}, {{"approximate", "tanh"}}}, {1e-6, 1e-6}));
  EXPECT_TRUE(tuned_matches_reference({"HardSigmoid", {x}, {{"alpha", 0.4F}, {"beta", 0.1F}}}, {1e-6, 1e-6}));
  EXPECT_TRUE(tuned_matches_reference({"Clip", {x, {}, floats({}, {1})}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"Pow", {x, int64s({}, {3})}}, exact));
}

TEST(ElementwiseStep, RandomBroadcastsMatch) {
  Random random(3);
  for (int trial = 0; trial < 150; ++trial) {
    Ints full(random.integer(0, 4));
    for (int64_t& size : full) size = random.integer(trial % 10 == 0 ? 0 : 1, 5);
    if (!full.empty() && trial % 3 == 0)
      full[random.integer(0, std::ssize(full) - 1)] = random.integer(500, 1100);
    const auto part = [&] {
      Ints shape(full.begin() + random.integer(0, std::ssize(full) / 2), full.end());
      for (int64_t& size : shape) size = random.integer(0, 2) == 0 ? 1 : size;
      return shape;
    };
    const DType dtype = trial % 2 == 0 ? DType::float32 : DType::int32;
    const Tensor condition = random.tensor(part(), DType::boolean, 0, 1);
    const Tensor a = random.tensor(part(), dtype, -99, 99);
    const Tensor b = random.tensor(part(), dtype, -99, 99);
    EXPECT_TRUE(tuned_matches_reference({"Where", {condition, a, b}}, exact)) << "trial " << trial;
    EXPECT_TRUE(tuned_matches_reference({"Less", {a, b}}, exact)) << "trial " << trial;
  }
}

TEST(ElementwiseStep, RebindsToNewShapesOnThreads) {
  Random random;
  EXPECT_TRUE(tuned_matches_reference({"Sub", {random.tensor({2, 3}), random.tensor({3})}}, exact,
                                      {{random.tensor({300, 1}), random.tensor({700})}}));
}

TEST(ElementwiseStep, DivisionByZeroRejectsTheRunAndLeavesTheSessionUsable) {
  const Tensor many = Random().tensor({100000}, DType::int32, 1, 9);
  const OperatorCase by_zero = {"Div", {many, tensor_of(DType::int32, {}, {0})}};
  Session session(graph_of(by_zero, true), make_cpu_backend(2), true);
  EXPECT_THAT(error_of([&] { run(session, feeds_of(by_zero)); }), testing::HasSubstr("divided by zero"));
  EXPECT_TRUE(is_close(run(session, {many, tensor_of(DType::int32, {}, {1})})[0], many));
}

}  // namespace
}  // namespace firecrest::test
