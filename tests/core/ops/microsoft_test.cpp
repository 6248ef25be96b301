#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

Tensor row(const Values& values) { return floats({1, std::ssize(values)}, values); }
Tensor list(const Values& values) { return floats({std::ssize(values)}, values); }
Tensor ids(const Values& values) { return tensor_of(DType::int32, {1, std::ssize(values)}, values); }

void expect_outputs(std::string_view name, std::vector<Operand> operands, Attributes attributes,
                    const std::vector<Tensor>& expected) {
  const std::string type = concat({microsoft_domain, ".", name});
  const std::vector<Tensor> outputs =
      run_reference({type, std::move(operands), std::move(attributes), expected.size()});
  for (size_t index = 0; index < expected.size(); ++index)
    EXPECT_TRUE(is_close(outputs[index], expected[index])) << name << ", output " << index;
}

TEST(MicrosoftOperators, ActivationsAddTheirBiasFirst) {
  expect_outputs("Gelu", {row({1})}, {}, {row({0.8413447})});
  expect_outputs("BiasGelu", {row({3}), list({-2})}, {}, {row({0.8413447})});
  expect_outputs("FastGelu", {row({3}), list({-2})}, {}, {row({0.8411920})});
  expect_outputs("QuickGelu", {row({2})}, {{"alpha", 0.5F}}, {row({1.4621172})});
  expect_outputs("BiasAdd", {row({1}), list({2}), row({4})}, {}, {row({7})});
  expect_outputs("BiasSplitGelu", {row({9, 0}), list({1, 1})}, {}, {row({8.413447})});
}

TEST(MicrosoftOperators, BiasSoftmaxRepeatsEachRowOrTheWholeBias) {
  const std::vector<Operand> operands = {floats({4, 2}, Values(8)), floats({2, 2}, {0, 0, 0, std::log(3)})};
  expect_outputs("BiasSoftmax", operands, {{"is_inner_broadcast", 1}},
                 {floats({4, 2}, {0.5, 0.5, 0.5, 0.5, 0.25, 0.75, 0.25, 0.75})});
  expect_outputs("BiasSoftmax", operands, {{"is_inner_broadcast", 0}},
                 {floats({4, 2}, {0.5, 0.5, 0.25, 0.75, 0.5, 0.5, 0.25, 0.75})});
}

TEST(MicrosoftOperators, NormsGiveTheirSumsAndStatistics) {
  expect_outputs("SkipLayerNormalization",
                 {row({0, 1}), row({1, 2}), list({2, 3}), list({10, 10}), list({0, 4})}, {},
                 {row({8, 13}), row({4}), row({1.0 / 3}), row({1, 7})});
  expect_outputs("SkipSimplifiedLayerNormalization", {row({0, 1}), row({1, 2}), list({5, 10}), list({0, 4})},
                 {}, {row({1, 14}), row({0}), row({0.2}), row({1, 7})});
  expect_outputs("SimplifiedLayerNormalization", {row({1, 7}), list({5, 10})}, {{"axis", 1}},
                 {row({1, 14}), row({0.2})});
  expect_outputs("EmbedLayerNormalization",
                 {ids({1, 0}), ids({0, 0}), floats({2, 2}, {0, 5, 5, 0}), floats({3, 2}, {1, 1, 2, 2, 3, 3}),
                  row({10, 10}), list({1, 2}), list({0, 1}), ids({1, 0})},
                 {},
                 {floats({1, 2, 2}, {1, -1, -1, 3}), tensor_of(DType::int32, {1}, {1}),
                  floats({1, 2, 2}, {16, 11, 12, 17})});
}

TEST(MicrosoftOperators, GroupNormsAreChannelsLast) {
  const auto image = [](const Values& values) { return floats({1, 1, 2, 2}, values); };
  const Attributes groups = {{"groups", 2}, {"epsilon", 0.0F}};
  expect_outputs("GroupNorm", {image({1, 8, 3, 4}), list({1, 1}), list({1, 1})},
                 Attributes(groups).set("activation", 1), {image({0, 1.7615942, 1.7615942, 0})});
  expect_outputs("SkipGroupNorm",
                 {image({1, 8, 3, 4}), list({1, 2}), list({0, 0}), row({10, 20}), list({1, 2})},
                 Attributes(groups).set("activation", 0), {image({-1, 2, 1, -2}), image({12, 30, 14, 26})});
}

TEST(MicrosoftOperators, LayersEndInTheirActivation) {
  const auto image = [](const Values& values) { return floats({1, 1, 1, std::ssize(values)}, values); };
  expect_outputs("FusedConv", {image({-4, 1, 9}), image({2}), list({1}), image({0, 1, 0})},
                 {{"activation", "Clip"}, {"activation_params", Floats{0, 6}}}, {image({0, 4, 6})});
  expect_outputs("NhwcConv", {floats({1, 1, 2, 2}, {1, 2, 3, 4}), image({1, 10})}, {},
                 {floats({1, 1, 2, 1}, {21, 43})});
  const std::pair<const char*, Values> activations[] = {
      {"LeakyRelu", {-0.5, 3}},
      {"HardSigmoid", {1, 1}},
      {"Softsign", {-0.5, 0.75}},
      {"ThresholdedRelu", {0, 3}},
      {"ScaledTanh", {0.5 * std::tanh(-2), 0.5 * std::tanh(6)}}};
  for (const auto& [activation, expected] : activations) {
    expect_outputs("FusedGemm", {row({1}), row({-1, 3})},
                   {{"activation", activation}, {"activation_alpha", 0.5F}, {"activation_beta", 2.0F}},
                   {row(expected)});
  }
}

TEST(MicrosoftOperators, ProductsTransposeAndScale) {
  expect_outputs("TransposeMatMul", {row({1, 2}), row({3, 4})}, {{"transB", 1}, {"alpha", 2.0F}},
                 {row({22})});
  expect_outputs("FusedMatMul", {floats({2, 2, 1}, {1, 2, 3, 4}), floats({2, 1, 1}, {1, 10})},
                 {{"transBatchA", 1}}, {floats({2, 2, 1}, {1, 3, 20, 40})});
}

TEST(MicrosoftOperators, LeaveTheirBiasesAndClampsToOurLayers) {
  EXPECT_EQ(rewritten([](Net& net) {
              Variable& x = net.in({batch(), 4});
              Variable& hidden =
                  net.add("com.microsoft.FusedGemm", {&x, &net.weights({4, 6})}, {{"activation", "Relu"}});
              net.out(net.add("com.microsoft.SkipLayerNormalization",
                              {&net("MatMul", hidden, net.weights({6, 4})), &x, &net.weights({4}), nullptr,
                               &net.weights({4})}));
            }),
            "Linear Linear LayerNormalization");
}

}  // namespace
}  // namespace firecrest::test
