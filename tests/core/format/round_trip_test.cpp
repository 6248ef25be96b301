// What holds for both formats.

#include <cmath>

#include "core/ops/registry.h"
#include "tests/core/format/saving.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

class RoundTrip : public testing::TestWithParam<Save> {
 protected:
  static Saved saved(const Graph& graph, SaveOptions options = {}) {
    return {GetParam(), graph, std::move(options)};
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, RoundTrip, testing::Values(save_crest, save_onnx),
                         [](const auto& info) { return info.param == save_crest ? "Crest" : "Onnx"; });

TEST_P(RoundTrip, FusedOperatorsGiveTheSameResults) {
  const Graph graph = optimized(built([](Net& n) {
    Variable& x = n.in({batch(), 8, 4, 4});
    Variable& features = n("Relu", n("Add", n.conv(x, 8), x));
    Variable& rows = n.add("Flatten", {&features});
    n.out(n.add("Gemm", {&rows, &n.weights({5, 128}), &n.weights({5})}, {{"transB", int64_t{1}}}));
  }));
  ASSERT_EQ(types_in(graph), "FusedConv Flatten Linear");
  const Graph loaded = saved(graph).import();
  EXPECT_EQ(types_in(loaded),
            GetParam() == save_crest ? "FusedConv Flatten Linear" : "Conv Add Relu Flatten MatMul Add");
  expect_same_results(loaded, graph);
}

TEST(StandardOnnx, FusionsThatOnlyRecentOpsetsHaveAreSpelledOut) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({batch(), 3, 4});
    for (const float alpha : {1.0F, 1.702F}) n.out(n.add("Swish", {&x}, {{"alpha", alpha}}));
    n.out(n.add("RMSNormalization", {&x, &n.weights({3, 4})}, {{"axis", int64_t{-2}}, {"epsilon", 0.5F}}));
  });
  const Graph written = Saved(save_onnx, graph).import();
  EXPECT_EQ(types_in(written), "Sigmoid Mul Mul Sigmoid Mul Pow ReduceMean Add Sqrt Div Mul");
  expect_same_results(written, graph, {});
}

TEST_P(RoundTrip, EveryKindOfSizeExpressionKeepsItsValue) {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  const Graph graph = built([&](Net& n) {
    n.in({3, a});
    n.in({b});
    const auto out = [&](Dims values, DType dtype, int64_t scalar) {
      n.out(
          n.add("Sizes", {},
                {{"values", std::move(values)}, {"dtype", static_cast<int64_t>(dtype)}, {"scalar", scalar}}));
    };
    out({7, a, 3 * a * b - 2, floor_div(a, 2), floor_div(a - 4, 3), floor_div(a, b - 8), min(a, 3), max(b, 2),
         broadcast_dim(min(a, 1), b + 1)},
        DType::int64, 0);
    out({a + b}, DType::int32, 1);
  });
  expect_same_results(saved(graph).import(), graph);
}

TEST_P(RoundTrip, OutputsKeepTheirNamesWhateverTheirValuesAre) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.graph().add_input("x", {DType::float32, Dims{batch()}});
    Variable& inner = n("Neg", x);
    Variable& y = n("Exp", inner);
    Variable& fixed = n.weights({2});
    inner.rename("first");
    fixed.rename("x");
    for (const auto& [name, value] :
         {std::pair("x", &x), {"copy", &x}, {"first", &y}, {"second", &y}, {"fixed", &fixed}}) {
      n.graph().add_output(name, *value, {DType::float32, Dims{Dim::symbol("rows")}});
    }
  });
  const Graph loaded = saved(graph).import();
  expect_same_results(loaded, graph);
  EXPECT_EQ(loaded.inputs()[0]->type().to_string(), "float32 [batch]");
  EXPECT_EQ(
      join(loaded.outputs(), ", ",
           [](const GraphOutput& output) { return output.name + " " + to_string(*output.declared.shape); }),
      "x [rows], copy [rows], first [rows], second [rows], fixed [2]");
}

TEST_P(RoundTrip, TwoValuesCannotShareAnOutputName) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({2});
    n.graph().add_output(x.name(), n("Neg", x));
  });
  EXPECT_THAT(error_of([&] { saved(graph); }), HasSubstr("has the name of another input or output"));
}

TEST_P(RoundTrip, ConstantsOfAnyDTypeAndSizeKeepTheirBytes) {
  for (const DType dtype : {DType::uint8, DType::int64, DType::float16, DType::float8e5m2, DType::int4}) {
    for (const int64_t count : {0, 3, 5001}) {
      const Tensor tensor(dtype, {count});
      size_t position = 0;
      for (std::byte& byte : tensor.view().bytes()) byte = static_cast<std::byte>(position++ % 13);
      const Graph loaded = saved(built([&](Net& n) { n.out(n.constant(Constant(tensor))); })).import();
      const Tensor back = loaded.outputs()[0].variable->producer()->input(0).constant()->load();
      EXPECT_EQ(back.dtype(), dtype);
      EXPECT_TRUE(std::ranges::equal(back.view().bytes(), tensor.view().bytes()));
    }
  }
}

TEST_P(RoundTrip, StringsKeepTheirText) {
  const Graph graph = built([](Net& n) {
    const Tensor texts(DType::string, {400});
    for (size_t index = 0; index < 400; ++index)
      texts.elements<uint32_t>()[index] = n.graph().strings().intern(concat({"é", 400 - index}));
    n.out(n.constant(Constant(texts)));
  });
  const Graph loaded = saved(graph).import();
  const Tensor back = loaded.outputs()[0].variable->producer()->input(0).constant()->load();
  EXPECT_EQ(loaded.strings().text(back.elements<uint32_t>()[399]), "é1");
}

TEST_P(RoundTrip, EqualTensorsAreStoredOnceAndDeadOnesNotAtAll) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({64, 64});
    const auto weights = [&](uint32_t seed) -> Variable& {
      return n.constant(Constant(Random(seed).tensor({64, 64})));
    };
    n.out(n("Mul", n("Sub", n("Add", x, weights(1)), weights(2)), weights(1)));
    n("Add", x, weights(3));
  });
  const Saved files = saved(graph);
  EXPECT_EQ(files.size() / (16 << 10), 2);
  expect_same_results(files.import(), graph);
}

TEST_P(RoundTrip, Float16HalvesLargeWeightsThatFitIt) {
  const Graph graph = built(three_layers);
  const Saved files = saved(graph, {.float16_weights = true});
  EXPECT_EQ(files.size() / (8 << 10), 3);
  EXPECT_EQ(types_in(optimized(files.import())), "Linear Linear Linear");
  expect_same_results(files.import(), graph, {.absolute = 0.1});
}

TEST_P(RoundTrip, Float16LeavesWeightsThatAreSmallOrOutOfItsRange) {
  const Graph graph = built([](Net& n) {
    n.out(n.weights({1000}));
    for (const double bound : {7e4, 1e-6})
      n.out(n.constant(Constant(n.random.tensor({2000}, DType::float32, -bound, bound))));
  });
  expect_same_results(saved(graph, {.float16_weights = true}).import(), graph);
}

TEST_P(RoundTrip, NoFileIsOverTheLimitThoughATensorIs) {
  const Graph graph = built(three_layers);
  for (const bool halves : {false, true}) {
    const Graph whole = saved(graph, {.float16_weights = halves}).import();
    for (const uint64_t limit : {3001, 16384, 20000}) {
      const Saved files = saved(graph, {.max_file_bytes = limit, .float16_weights = halves});
      EXPECT_GT(files.files.size(), 1);
      for (const auto& [name, bytes] : files.files) EXPECT_LE(bytes.size(), limit) << name;
      expect_same_results(files.import(), whole);
    }
  }
}

TEST_P(RoundTrip, AModelThatFitsTheLimitStaysInOneFile) {
  const Graph graph = built(three_layers);
  const Saved whole = saved(graph);
  EXPECT_EQ(saved(graph, {.max_file_bytes = whole.size()}).files, whole.files);
  EXPECT_GT(saved(graph, {.max_file_bytes = whole.size() - 1}).files.size(), 1);
}

TEST_P(RoundTrip, ALimitBelowTheGraphsSizeIsRefused) {
  EXPECT_THAT(error_of([] { saved(built(three_layers), {.max_file_bytes = 128}); }),
              HasSubstr("must fit in one file of 128"));
}

TEST_P(RoundTrip, ProgressRisesToItsTotal) {
  std::vector<double> shares;
  saved(built(three_layers), {.on_progress = [&](uint64_t done, uint64_t total) {
          shares.push_back(static_cast<double>(done) / static_cast<double>(total));
        }});
  ASSERT_GE(shares.size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST(SavingOnnx, NamesAnOperatorThatHasNoStandardForm) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({1, 1, 2, 4});
    n.out(n.add("AppendingAttention", {&x, &x, &x}));
  });
  EXPECT_THAT(error_of([&] { Saved(save_onnx, graph); }),
              HasSubstr("AppendingAttention node has no form in ONNX"));
}

}  // namespace
}  // namespace firecrest::test
