#include <cmath>

#include "tests/core/cpu/step_inputs.h"

namespace firecrest::test {
namespace {

/// Operands over the whole range of their dtypes, each a constant or fed by chance.
struct Operands {
  DType any_dtype() { return random.integer(0, 1) ? DType::int8 : DType::uint8; }
  Tensor bytes(const Ints& shape, DType dtype) { return random.tensor(shape, dtype, 0, 255); }
  Tensor scales(const Ints& shape, double about) {
    return random.tensor(shape, DType::float32, about / 2, about);
  }
  Operand any(Tensor value) {
    return random.integer(0, 2) ? constant(std::move(value)) : Operand(std::move(value));
  }
  Operand maybe(Tensor value) { return random.integer(0, 2) ? any(std::move(value)) : Operand(); }
  Ints one_or(int64_t count) { return random.integer(0, 1) ? Ints{count} : Ints(); }

  /// `fused` adds the scales, and by chance a bias, a clamp and quantising.
  OperatorCase product(std::string_view type, const Ints& x, const Ints& w, int64_t filters, bool fused,
                       Attributes attributes = {}) {
    const DType x_dtype = any_dtype();
    const DType w_dtype = any_dtype();
    std::vector<Operand> inputs = {bytes(x, x_dtype), any(bytes(w, w_dtype)), maybe(bytes({}, x_dtype)),
                                   maybe(bytes(one_or(filters), w_dtype))};
    if (!fused) return {type, inputs, attributes};
    inputs.push_back(any(scales({}, 0.1)));
    inputs.push_back(any(scales(one_or(filters), 0.01)));
    inputs.push_back(maybe(random.integer(0, 1) ? random.tensor({filters}, DType::int32, -9999, 9999)
                                                : random.tensor({filters})));
    if (random.integer(0, 1))
      inputs.insert(inputs.end(), {any(scales({}, 0.5)), maybe(bytes({}, any_dtype()))});
    if (random.integer(0, 1)) attributes.set("min", -3.3F).set("max", 6.0F);
    return {type, inputs, attributes};
  }

  Random random;
};

TEST(IntegerProductStep, MatchesOnMatricesAndBatches) {
  Operands make;
  const std::pair<Ints, Ints> shapes[] = {
      {{1, 33}, {33, 9}}, {{70, 64}, {64, 43}},  {{2, 3, 5}, {5, 8}}, {{2, 1, 6, 7}, {3, 7, 13}},
      {{7}, {7, 3}},      {{4, 0}, {0, 5}},      {{0, 3}, {3, 2}},    {{3, 67, 31}, {3, 31, 17}},
      {{5, 1}, {1, 1}},   {{2, 2, 0}, {2, 0, 3}}};
  for (const auto& [x, w] : shapes) {
    for (int trial = 0; trial < 5; ++trial) {
      EXPECT_TRUE(tuned_matches_reference(
          make.product(trial > 0 ? "QuantizedMatMul" : "MatMulInteger", x, w, w.back(), trial > 0), exact))
          << to_string(x);
    }
  }
}

// Weights over the whole range would need too many extra steps for the products of bytes.
TEST(IntegerProductStep, MatchesOnWeightsThatAreMostlySmall) {
  Operands make;
  for (int trial = 0; trial < 16; ++trial) {
    const int64_t groups = 1 + trial % 4 / 2;
    const Attributes window = random_window(make.random).set("group", groups);
    OperatorCase test_case = trial % 2 == 0 ? make.product("QuantizedConvNhwc", {2, 7, 9, 7 * groups},
                                                           {22, 7, 3, 3}, 22, true, window)
                                            : make.product(trial > 3 ? "QuantizedMatMul" : "MatMulInteger",
                                                           {2, 75, 61}, {61, 22}, 22, trial > 3);
    const Tensor weights = make.random.tensor(test_case.operands[1].value.shape(), DType::int8, -50, 50);
    weights.elements<int8_t>()[trial] = weights.elements<int8_t>()[trial + 22] = 127;
    test_case.operands[1] = constant(weights);
    test_case.operands[3] = constant(make.random.tensor({22}, DType::int8, -9, 9));
    EXPECT_TRUE(tuned_matches_reference(test_case, exact)) << trial;
  }
}

TEST(IntegerProductStep, TakesZeroPointsByRowAndByMatrix) {
  Operands make;
  const Tensor x = make.bytes({2, 5, 9}, DType::uint8);
  const Tensor w = make.bytes({2, 9, 11}, DType::int8);
  for (const auto& [rows, columns] : {std::pair<Ints, Ints>{{5}, {11}}, {{2, 5, 1}, {2, 1, 11}}}) {
    EXPECT_TRUE(tuned_matches_reference(
        {"MatMulInteger", {x, w, make.bytes(rows, DType::uint8), make.bytes(columns, DType::int8)}}));
  }
  const Tensor vector = make.bytes({9}, DType::int8);
  EXPECT_TRUE(tuned_matches_reference({"MatMulInteger", {x, vector}}));
  EXPECT_TRUE(tuned_matches_reference({"MatMulInteger", {x, vector, make.bytes({2, 5, 1}, DType::uint8)}}));
  EXPECT_TRUE(
      tuned_matches_reference({"MatMulInteger", {vector, w, {}, make.bytes({2, 1, 11}, DType::int8)}}));
}

TEST(IntegerProductStep, NeverSaturatesAtTheEndsOfTheRange) {
  const auto filled = [](const Ints& shape, double value) {
    return tensor_of(DType::int8, shape, Values(element_count(shape), value));
  };
  for (const double x : {-128, 127}) {
    for (const double w : {-128, 127}) {
      const Operand weights = constant(filled({512, 9}, w));
      EXPECT_TRUE(tuned_matches_reference({"MatMulInteger", {filled({5, 512}, x), weights}}));
      EXPECT_TRUE(tuned_matches_reference(
          {"MatMulInteger",
           {filled({5, 512}, x), weights, filled({}, -1 - x), constant(filled({}, -1 - w))}}));
    }
  }
}

TEST(IntegerProductStep, MatchesOnDenseGroupedAndDepthwiseConvolutions) {
  Operands make;
  struct Layer {
    int64_t groups, channels, filters;
  };
  for (const Layer layer :
       {Layer{1, 3, 10}, {1, 8, 16}, {3, 3, 2}, {2, 1, 9}, {19, 1, 1}, {1, 1, 1}, {1, 0, 2}}) {
    for (int trial = 0; trial < 8; ++trial) {
      const int64_t filters = layer.groups * layer.filters;
      Ints x = {2, layer.groups * layer.channels, 7, 9};
      Ints w = {filters, layer.channels, make.random.integer(1, 3), make.random.integer(1, 4)};
      Attributes window = random_window(make.random);
      if (trial % 4 == 0) {
        x.pop_back();
        w.pop_back();
        window = {{"pads", Ints{2, 1}}, {"strides", Ints{2}}};
      }
      window.set("group", layer.groups);
      EXPECT_TRUE(tuned_matches_reference(
          make.product(trial > 1 ? "QuantizedConv" : "ConvInteger", x, w, filters, trial > 1, window), exact))
          << to_string(w);
    }
  }
}

TEST(IntegerProductStep, FollowsTheShapeOfItsInput) {
  Operands make;
  const auto image = [&](int64_t size) { return make.bytes({1, 4, size, size + 1}, DType::uint8); };
  EXPECT_TRUE(tuned_matches_reference({"ConvInteger",
                                       {image(6), constant(make.bytes({12, 4, 3, 3}, DType::int8))},
                                       {{"auto_pad", "SAME_LOWER"}, {"strides", Ints{2, 2}}}},
                                      exact, {{image(41)}, {image(1)}}));
}

TEST(BytesStep, QuantizesDynamicallyLikeTheReference) {
  Random random;
  for (const Tensor& x : {random.tensor({301, 257}), random.tensor({13}, DType::float32, 1, 2),
                          random.tensor({70}, DType::float32, -9, -2), floats({2}, {0, 0}), floats({0}, {}),
                          floats({3}, {NAN, -1, 4}), floats({2}, {INFINITY, -1})}) {
    EXPECT_TRUE(tuned_matches_reference({"DynamicQuantizeLinear", {x}, {}, 3}, exact));
  }
}

TEST(BytesStep, AddsLooksUpAndPoolsLikeTheReference) {
  Operands make;
  for (const Ints& shape : {Ints{1, 3, 7, 9}, {2, 37, 21, 23}, {1, 16, 5, 5}, {3, 1, 6, 5}}) {
    const DType a = make.any_dtype();
    const DType b = make.any_dtype();
    EXPECT_TRUE(tuned_matches_reference(
        {"QuantizedAdd",
         {make.bytes(shape, a), make.bytes(shape, b), make.scales({}, 0.1), make.maybe(make.bytes({}, a)),
          make.scales({}, 0.1), make.maybe(make.bytes({}, b)), make.scales({}, 0.2), make.bytes({}, b)},
         {{"min", -4.0F}}}));
    for (const DType dtype : {DType::int8, DType::uint8}) {
      EXPECT_TRUE(tuned_matches_reference({"Lookup", {make.bytes(shape, dtype), make.bytes({256}, b)}}));
      EXPECT_TRUE(tuned_matches_reference({"MaxPool",
                                           {make.bytes(shape, dtype)},
                                           random_window(make.random).set("kernel_shape", Ints{3, 2})}));
    }
  }
}

}  // namespace
}  // namespace firecrest::test
