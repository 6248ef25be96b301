#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

Values pool_row(std::string_view type, const Values& row, Attributes attributes) {
  return values_of(result_of({type, {floats({1, 1, std::ssize(row)}, row)}, std::move(attributes)}));
}

TEST(MaxPool, PaddingNeverWins) {
  EXPECT_EQ(pool_row("MaxPool", {-3, -1, -2}, {{"kernel_shape", Ints{2}}, {"pads", Ints{1, 1}}}),
            (Values{-3, -1, -1, -2}));
  const Tensor bytes = tensor_of(DType::int8, {1, 1, 2}, {-128, -7});
  EXPECT_TRUE(
      is_close(result_of({"MaxPool", {bytes}, {{"kernel_shape", Ints{2}}, {"pads", Ints{1, 0}}}}), bytes));
}

TEST(MaxPool, NanWinsWhereverItStands) {
  const Tensor y = result_of({"MaxPool", {floats({1, 1, 4}, {1, NAN, 2, 3})}, {{"kernel_shape", Ints{2}}}});
  EXPECT_TRUE(is_close(y, floats({1, 1, 3}, {NAN, NAN, 3})));
}

TEST(MaxPool, CeilModeKeepsALastWindowOnlyIfItStartsInTheImage) {
  const Attributes attributes = {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}, {"ceil_mode", 1}};
  EXPECT_EQ(pool_row("MaxPool", {1, 2, 3}, attributes), (Values{2, 3}));
  EXPECT_EQ(pool_row("MaxPool", {1, 2, 3}, Attributes(attributes).set("pads", Ints{1, 1})), (Values{1, 3}));
}

TEST(MaxPool, IndicesCountAcrossChannelsInEitherStorageOrder) {
  const auto indices = [](int64_t order) {
    const Tensor x = floats({1, 2, 2, 3}, {0, 0, 9, 0, 9, 0, 0, 0, 0, 9, 0, 0});
    return values_of(
        run_reference({"MaxPool", {x}, {{"kernel_shape", Ints{2, 3}}, {"storage_order", order}}, 2})[1]);
  };
  EXPECT_EQ(indices(0), (Values{2, 9}));
  EXPECT_EQ(indices(1), (Values{4, 7}));
}

TEST(AveragePool, CountsPaddingOnRequestButNeverWhatHangsPastIt) {
  Attributes attributes = {
      {"kernel_shape", Ints{3}}, {"strides", Ints{2}}, {"pads", Ints{1, 1}}, {"ceil_mode", 1}};
  EXPECT_EQ(pool_row("AveragePool", {3, 3, 6, 12}, attributes), (Values{3, 7, 12}));
  EXPECT_EQ(pool_row("AveragePool", {3, 3, 6, 12}, attributes.set("count_include_pad", 1)),
            (Values{2, 7, 6}));
}

TEST(AveragePool, Dilates) {
  EXPECT_EQ(pool_row("AveragePool", {1, 2, 5, 8}, {{"kernel_shape", Ints{2}}, {"dilations", Ints{2}}}),
            (Values{3, 5}));
}

TEST(Pooling, SymbolicSizesAgreeWithIntegerOnes) {
  const Dim width = Dim::symbol("width");
  for (const int64_t pad : {0, 1, 4}) {
    const Attributes attributes = {
        {"kernel_shape", Ints{3}}, {"strides", Ints{3}}, {"pads", Ints{pad, pad}}, {"ceil_mode", 1}};
    Graph graph;
    const auto pooled = [&](Dim size) {
      return Builder(graph).add("MaxPool", {&input(graph, {1, 1, size})}, attributes).shape()->back();
    };
    const Dim symbolic = pooled(width);
    for (int64_t size = 1; size < 10; ++size)
      EXPECT_EQ(symbolic.evaluate({{width, size}}), pooled(size).value());
  }
}

TEST(Pooling, RejectsAKernelThatDoesNotFit) {
  const auto refusal = [](const Ints& kernel) {
    return error_of([&] { pool_row("MaxPool", {1, 2}, {{"kernel_shape", kernel}}); });
  };
  EXPECT_THAT(refusal({1, 1}), HasSubstr("one for each spatial axis, not [1, 1]"));
  EXPECT_THAT(refusal({-1}), HasSubstr("kernel size must lie between 1"));
  EXPECT_THAT(refusal({3}), HasSubstr("does not fit"));
}

TEST(GlobalPooling, ReducesEverySpatialAxis) {
  const Tensor x = floats({1, 2, 1, 2}, {1, 3, -8, -2});
  EXPECT_TRUE(is_close(result_of({"GlobalAveragePool", {x}}), floats({1, 2, 1, 1}, {2, -5})));
  EXPECT_TRUE(is_close(result_of({"GlobalMaxPool", {x}}), floats({1, 2, 1, 1}, {3, -2})));
}

TEST(GlobalPooling, WorksWhereOnlyARunTellsTheRank) {
  Graph graph;
  Variable& x = graph.add_input("x", {DType::float32});
  graph.add_output("y", Builder(graph).add("GlobalAveragePool", {&x}));
  Session session(std::move(graph), nullptr, false);
  EXPECT_TRUE(is_close(run(session, {floats({1, 2, 2}, {1, 3, 5, 7})})[0], floats({1, 2, 1}, {2, 6})));
  EXPECT_TRUE(is_close(run(session, {floats({1, 1, 2, 2}, {1, 3, 5, 7})})[0], floats({1, 1, 1, 1}, {4})));
}

TEST(PoolingNhwc, KeepsChannelsApart) {
  const Tensor x = floats({1, 1, 2, 2}, {1, 20, 3, 10});
  const Attributes attributes = {{"kernel_shape", Ints{1, 2}}};
  EXPECT_TRUE(is_close(result_of({"MaxPoolNhwc", {x}, attributes}), floats({1, 1, 1, 2}, {3, 20})));
  EXPECT_TRUE(is_close(result_of({"AveragePoolNhwc", {x}, attributes}), floats({1, 1, 1, 2}, {2, 15})));
}

}  // namespace
}  // namespace firecrest::test
