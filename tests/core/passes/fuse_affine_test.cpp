#include <gmock/gmock.h>

#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

/// Each has 4 channels in and 6 out.
struct LayerCase {
  std::string type;
  Ints weights;
  Attributes attributes;
  std::string fused;

  Dims input_shape() const { return weights.size() == 2 ? Dims{batch(), 4} : Dims{batch(), 4, 4, 4}; }
  Ints per_channel(int64_t channels) const {
    return weights.size() == 2 ? Ints{channels} : Ints{channels, 1, 1};
  }
  Variable& apply(Net& n, Variable& x) const {
    return n.add(type, {&x, &n.weights(weights), &n.weights({6})}, attributes);
  }
};

const LayerCase plain = {"Conv", {6, 4, 2, 2}, {}, "FusedConv"};
const LayerCase grouped = {
    "Conv", {6, 2, 2, 2}, {{"group", int64_t{2}}, {"strides", Ints{2, 1}}}, "FusedConv"};
const LayerCase padded = {"Conv", {6, 4, 2, 2}, {{"pads", Ints{0, 0, 0, 1}}}, "FusedConv"};
const LayerCase same_size = {"Conv", {6, 4, 2, 2}, {{"auto_pad", "SAME_UPPER"}}, "FusedConv"};
const LayerCase spreading = {"ConvTranspose", {4, 3, 2, 2}, {{"group", int64_t{2}}}, "FusedConvTranspose"};
const LayerCase dense = {"Gemm", {4, 6}, {}, "Linear"};
const LayerCase dense_transposed = {"Gemm", {6, 4}, {{"transB", int64_t{1}}}, "Linear"};
const LayerCase layers[] = {plain, grouped, padded, same_size, spreading, dense, dense_transposed};

enum class Place : uint8_t { first, second };

Variable& with_constant(Net& n, std::string_view type, Variable& x, const Ints& shape, Place position) {
  if (type == "Neg") return n(type, x);
  Variable& constant = n.weights(shape, 0.3);
  return position == Place::first ? n(type, constant, x) : n(type, x, constant);
}

std::string after(const LayerCase& layer, std::string_view type, Place position = Place::second) {
  return rewritten([&](Net& n) {
    n.out(with_constant(n, type, layer.apply(n, n.in(layer.input_shape())), layer.per_channel(6), position));
  });
}

std::string before(const LayerCase& layer, std::string_view type, Place position = Place::second) {
  return rewritten([&](Net& n) {
    n.out(layer.apply(n, with_constant(n, type, n.in(layer.input_shape()), layer.per_channel(4), position)));
  });
}

TEST(FuseAffine, EveryLayerTakesAScaleOrShiftAfterIt) {
  for (const LayerCase& layer : layers) {
    for (const auto* type : {"Mul", "Div", "Add", "Sub", "Neg"})
      EXPECT_EQ(after(layer, type), layer.fused) << type;
    for (const auto* type : {"Mul", "Add", "Sub"})
      EXPECT_EQ(after(layer, type, Place::first), layer.fused) << type;
    EXPECT_THAT(after(layer, "Div", Place::first), testing::EndsWith("Div"));
  }
}

TEST(FuseAffine, EveryLayerTakesAScaleBeforeIt) {
  for (const LayerCase& layer : layers) {
    for (const auto* type : {"Mul", "Div", "Neg"}) EXPECT_EQ(before(layer, type), layer.fused) << type;
    EXPECT_THAT(before(layer, "Div", Place::first), testing::StartsWith("Div"));
  }
}

TEST(FuseAffine, AShiftBeforeALayerFusesOnlyIfEveryResultTakesEveryWeight) {
  for (const auto* type : {"Add", "Sub"}) {
    for (const Place position : {Place::first, Place::second}) {
      for (const LayerCase& layer : {plain, grouped, dense, dense_transposed})
        EXPECT_EQ(before(layer, type, position), layer.fused);
      for (const LayerCase& layer : {padded, same_size, spreading})
        EXPECT_EQ(before(layer, type, position), type + (" " + layer.type));
    }
  }
}

TEST(FuseAffine, AnOperandBeforeALayerMustFollowTheChannelsAndNotBroadcast) {
  const auto scaled = [](const Dims& image, const Ints& scales) {
    return rewritten([&](Net& n) { n.out(plain.apply(n, n("Mul", n.in(image), n.weights(scales)))); });
  };
  EXPECT_EQ(scaled({1, 4, 4, 4}, {1, 4, 1, 1}), "FusedConv");
  EXPECT_EQ(scaled({1, 4, 4, 4}, {4}), "Mul Conv");
  EXPECT_EQ(scaled({4, 4, 4, 4}, {4, 1, 1, 1}), "Mul Conv");
  EXPECT_EQ(scaled({1, 1, 4, 4}, {4, 1, 1}), "Mul Conv");
  EXPECT_EQ(scaled({4, 4, 4}, {1, 4, 1, 1}), "Mul Conv");
}

TEST(FuseAffine, AScaledInputThatIsAlsoTheResidualStays) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& scaled = n("Mul", n.in({1, 2, 3, 3}), n.number(3));
              n.out(n("Add", n.conv(scaled, 2), scaled));
            }),
            "Mul FusedConv");
}

std::string scaled_product(double weight, double scale) {
  return rewritten(
      [&](Net& n) { n.out(n("Mul", n("MatMul", n.in({2, 1}), n.filled({1, 3}, weight)), n.number(scale))); });
}

TEST(FuseAffine, AScaleThatTakesWeightsOutOfRangeStays) {
  EXPECT_EQ(scaled_product(1e20, 1e-20), "Linear");
  EXPECT_EQ(scaled_product(1e20, 1e20), "Linear Mul");
  EXPECT_EQ(scaled_product(1e-30, 1e-30), "Linear Mul");
  EXPECT_EQ(scaled_product(1, 0), "Linear Mul");
  EXPECT_EQ(scaled_product(1, NAN), "Linear Mul");
}

TEST(FuseAffine, ShiftsThatCancelLargeNumbersStay) {
  EXPECT_EQ(
      rewritten([](Net& n) { n.out(n("MatMul", n("Sub", n.in({2, 3}), n.number(1e6)), n.weights({3, 3}))); }),
      "Sub Linear");
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& rounder = n.number(0x1.8p23);
              n.out(n("Sub", n("Add", n("MatMul", n.in({2, 3}), n.weights({3, 3})), rounder), rounder));
            }),
            "Linear Sub");
}

TEST(FuseAffine, LargeWeightsAreNotReadForAModerateScale) {
  for (const auto& [scale, expected_loads] : {std::pair{3.0, 0}, {1e9, 1}}) {
    Graph graph;
    Net n(graph);
    int loads = 0;
    const auto fill = [&](const TensorView& into) {
      ++loads;
      std::ranges::fill(into.elements<float>(), 2.0F);
    };
    Variable& weights = n.constant(Constant(DType::float32, {100, 100}, fill));
    n.out(n("Mul", n("MatMul", n.in({1, 100}), weights), n.number(scale)));
    optimize_graph(graph);
    EXPECT_EQ(graph.operator_count(), 1U);
    EXPECT_EQ(loads, expected_loads);
  }
}

}  // namespace
}  // namespace firecrest::test
