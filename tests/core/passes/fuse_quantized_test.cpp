#include "tests/core/format/saving.h"

// Scales are powers of two, so that the float spelling is exact too and no result is a near tie.

namespace firecrest::test {
namespace {

Variable& quantize(Net& n, Variable& x, double scale = 0x1p-6, double zero = 100,
                   DType dtype = DType::uint8) {
  return n.add("QuantizeLinear", {&x, &n.number(scale), &n.scalar(zero, dtype)});
}

Variable& dequantize(Net& n, Variable& x, double scale = 0x1p-6, double zero = 100) {
  return n.add("DequantizeLinear", {&x, &n.number(scale), &n.scalar(zero, x.dtype())});
}

Variable& round_trip(Net& n, Variable& x) { return dequantize(n, quantize(n, x)); }

Variable& bytes(Net& n, Ints shape, DType dtype = DType::int8, double bound = 127) {
  return n.constant(Constant(n.random.tensor(std::move(shape), dtype, -bound, bound)));
}

Variable& scales(Net& n, int64_t count, double largest = 0x1p-9) {
  Values values(count, largest);
  for (int64_t i = 0; i < count; i += 2) values[i] /= 2;
  return n.constant(Constant(floats({count}, values)));
}

Variable& weights(Net& n, const Ints& shape, int64_t axis = 0) {
  return n.add("DequantizeLinear",
               {&bytes(n, shape), &scales(n, shape[axis]), &bytes(n, {shape[axis]}, DType::int8, 9)},
               {{"axis", axis}});
}

Variable& bias(Net& n, int64_t count, double largest_scale = 0x1p-15) {
  return n.add("DequantizeLinear", {&bytes(n, {count}, DType::int32, 9999), &scales(n, count, largest_scale)},
               {{"axis", 0}});
}

Variable& conv(Net& n, Variable& x) {
  return n.add("Conv", {&x, &weights(n, {4, 4, 3, 3}), &bias(n, 4)}, {{"pads", Ints{1, 1, 1, 1}}});
}

void residual_net(Net& n) {
  Variable& stem = round_trip(n, n("Relu", conv(n, round_trip(n, n.in({batch(), 4, 6, 6})))));
  Variable& pooled = round_trip(n, n.add("MaxPool", {&stem}, {{"kernel_shape", Ints{2, 2}}}));
  Variable& sum = round_trip(n, n("Relu", n("Add", round_trip(n, conv(n, pooled)), pooled)));
  Variable& flat = round_trip(n, n("Flatten", round_trip(n, conv(n, round_trip(n, n("Abs", sum))))));
  n.out(n.add("Gemm", {&flat, &weights(n, {6, 100}), &bias(n, 6)}, {{"transB", 1}}));
}

/// `layer` gives the sums, from the quantised input and its zero point.
Variable& dynamic_layer(Net& n, Variable& x, Variable& weight_scale, Variable& shift,
                        const std::function<Variable&(Variable*, Variable*)>& layer) {
  const auto parts = n.add_with_outputs("DynamicQuantizeLinear", {&x}, {}, {true, true, true});
  Variable& sums = n.cast(layer(parts[0], parts[2]), DType::float32);
  return n("Add", shift, n("Mul", sums, n("Mul", *parts[1], weight_scale)));
}

void dynamic_net(Net& n) {
  Variable& x = n.in({batch(), 3, 40});
  for (int head = 0; head < 2; ++head) {
    n.out(dynamic_layer(
        n, x, scales(n, 30), n.weights({30}), [&](Variable* bytes_in, Variable* zero) -> Variable& {
          return n.add("MatMulInteger", {bytes_in, &bytes(n, {40, 30}), zero, &bytes(n, {30})});
        }));
  }
}

TEST(FuseQuantized, KeepsAStaticNetInBytesAndChannelsLast) {
  EXPECT_EQ(rewritten(residual_net),
            "QuantizeLinear QuantizedConv MaxPool QuantizedConv QuantizedAdd Lookup QuantizedConv Flatten "
            "QuantizedMatMul");
  const std::string types = rewritten(residual_net, Layout::channels_last);
  EXPECT_THAT(types, testing::HasSubstr("QuantizedConvNhwc MaxPoolNhwc QuantizedConvNhwc QuantizedAdd Lookup "
                                        "QuantizedConvNhwc Transpose"));
}

TEST(FuseQuantized, MakesOneProductOfEachDynamicLayer) {
  EXPECT_EQ(rewritten(dynamic_net), "DynamicQuantizeLinear QuantizedMatMul QuantizedMatMul");
  const auto convolutions = [](Net& n) {
    Variable* x = &n.in({batch(), 4, 5, 5});
    for (int layer = 0; layer < 2; ++layer) {
      x = &n("Relu", dynamic_layer(n, *x, n.number(0.01), n.weights({1, 4, 1, 1}),
                                   [&](Variable* image, Variable* zero) -> Variable& {
                                     return n.add("ConvInteger", {image, &bytes(n, {4, 4, 2, 2}), zero});
                                   }));
    }
    n.out(*x);
  };
  EXPECT_THAT(rewritten(convolutions, Layout::channels_last),
              testing::EndsWith("QuantizedConvNhwc DynamicQuantizeLinear QuantizedConvNhwc Transpose"));
}

TEST(FuseQuantized, TakesOnlyWhatKeepsTheResult) {
  const auto x = [](Net& n) -> Variable& { return round_trip(n, n.in({batch(), 8})); };
  const std::pair<const char*, std::function<Variable&(Net&)>> cases[] = {
      // Only the weights are quantised.
      {"Linear", [](Net& n) -> Variable& { return n("MatMul", n.in({batch(), 8}), weights(n, {8, 5}, 1)); }},
      // The scales go along the sum.
      {"QuantizeLinear DequantizeLinear Linear",
       [&](Net& n) -> Variable& { return n("MatMul", x(n), weights(n, {8, 8}, 0)); }},
      {"QuantizeLinear QuantizedMatMul",
       [&](Net& n) -> Variable& { return n("MatMul", x(n), n.transpose(weights(n, {8, 8}, 0), {1, 0})); }},
      // The bias is not in the units of the sums.
      {"QuantizeLinear QuantizedMatMul",
       [&](Net& n) -> Variable& {
         return quantize(n, n.add("Gemm", {&x(n), &weights(n, {8, 4}, 1), &bias(n, 4, 0x1p-13)}));
       }},
      {"QuantizeLinear QuantizedMatMul Add",
       [&](Net& n) -> Variable& {
         return n("Add", n("Relu", n("MatMul", x(n), weights(n, {8, 4}, 1))), n.weights({4}));
       }},
      {"QuantizeLinear", [&](Net& n) -> Variable& { return quantize(n, x(n)); }},
      {"QuantizeLinear Lookup",
       [&](Net& n) -> Variable& { return quantize(n, x(n), 0x1p-6, 100, DType::int8); }},
      {"QuantizeLinear Lookup",
       [&](Net& n) -> Variable& { return quantize(n, n.clip(x(n), -0.3, 0.4), 0.01); }},
      {"QuantizeLinear DequantizeLinear", x},
  };
  for (const auto& [expected, build] : cases)
    EXPECT_EQ(rewritten([&](Net& n) { n.out(build(n)); }), expected);
}

TEST(FuseQuantized, WidensOnlyTheGatheredRowsOfATable) {
  for (const int64_t scale_axis : {-1, 0, 1}) {
    for (const int64_t axis : {0, 1}) {
      const std::string types = rewritten([&](Net& n) {
        n.is_exact = true;
        Variable& table =
            scale_axis < 0 ? dequantize(n, bytes(n, {5, 7}), 0.3) : weights(n, {5, 7}, scale_axis);
        n.out(n.add("Gather", {&table, &n.in({batch(), 3}, DType::int64)}, {{"axis", axis}}));
      });
      EXPECT_THAT(types, testing::StartsWith(scale_axis == axis ? "Gather Cast" : "Gather DequantizeLinear"));
    }
  }
}

TEST(FuseQuantized, SurvivesBothFormatsWithItsWeightsInBytes) {
  for (const auto build : {residual_net, dynamic_net}) {
    Graph graph = built(build);
    RewriteCount count;
    optimize_graph(graph, {}, count);
    EXPECT_FALSE(has_unfolded_weights(graph));
    const Graph crest = Saved(save_crest, graph).import();
    EXPECT_EQ(types_in(crest), types_in(optimized(built(build))));
    expect_same_results(crest, built(build));
    Graph exported = Saved(save_onnx, graph).import();
    EXPECT_THAT(types_in(exported), testing::Not(testing::HasSubstr("ConvInteger")));
    exported = optimized(std::move(exported));
    EXPECT_THAT(types_in(exported), testing::EndsWith("QuantizedMatMul"));
    expect_same_results(exported, built(build));
  }
}

}  // namespace
}  // namespace firecrest::test
