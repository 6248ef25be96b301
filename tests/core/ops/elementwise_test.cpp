#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Ints integers_from(const OperatorCase& test_case) { return read_as<int64_t>(result_of(test_case).view()); }

TEST(Elementwise, BroadcastsBothOperands) {
  EXPECT_TRUE(is_close(result_of({"Sub", {floats({2, 1}, {10, 20}), floats({3}, {1, 2, 3})}}),
                       floats({2, 3}, {9, 8, 7, 19, 18, 17}), exact));
  EXPECT_THAT(result_of({"Add", {floats({0, 1}, {}), floats({3}, {1, 2, 3})}}).shape(), ElementsAre(0, 3));
}

TEST(Elementwise, IntegersAreExactAndWrap) {
  EXPECT_THAT(integers_from({"Add", {int64s({(1LL << 60) + 1, INT64_MAX}), int64s({2, 1})}}),
              ElementsAre((1LL << 60) + 3, INT64_MIN));
  EXPECT_THAT(
      integers_from({"Mul", {tensor_of(DType::uint8, {1}, {200}), tensor_of(DType::uint8, {1}, {2})}}),
      ElementsAre(144));
  EXPECT_THAT(integers_from({"Pow", {int64s({3, -1, 2, 1}), int64s({39, -3, -1, -5})}}),
              ElementsAre(4052555153018976267, -1, 0, 1));
  const Tensor huge = make_tensor<uint64_t>(DType::uint64, {1}, {UINT64_MAX});
  EXPECT_THAT(integers_from({"Greater", {huge, tensor_of(DType::uint64, {1}, {1})}}), ElementsAre(1));
}

TEST(Elementwise, IntegerDivisionTruncatesAndRefusesZero) {
  EXPECT_THAT(integers_from({"Div", {int64s({7, -7, INT64_MIN}), int64s({2, 2, -1})}}),
              ElementsAre(3, -3, INT64_MIN));
  EXPECT_THAT(error_of([] { result_of({"Div", {int64s({1}), int64s({0})}}); }), HasSubstr("divided by zero"));
}

TEST(Elementwise, ModTakesTheSignOfTheDivisorUnlessFmod) {
  const std::vector<Operand> operands = {int64s({7, -7, 7, -6}), int64s({3, 3, -3, 3})};
  EXPECT_THAT(integers_from({"Mod", operands}), ElementsAre(1, 2, -2, 0));
  EXPECT_THAT(integers_from({"Mod", operands, {{"fmod", int64_t{1}}}}), ElementsAre(1, -1, 1, 0));
}

TEST(Elementwise, NanPassesThroughReluMaxAndMin) {
  const Tensor a = floats({3}, {NAN, -1, 5});
  const Tensor b = floats({3}, {2, NAN, 2});
  EXPECT_TRUE(is_close(result_of({"Relu", {a}}), floats({3}, {NAN, 0, 5}), exact));
  EXPECT_TRUE(is_close(result_of({"Max", {a, b}}), floats({3}, {NAN, NAN, 5}), exact));
  EXPECT_TRUE(is_close(result_of({"Min", {a, b, floats({}, {3})}}), floats({3}, {NAN, NAN, 2}), exact));
}

TEST(Elementwise, ClipLeavesAMissingBoundOpen) {
  EXPECT_THAT(integers_from({"Clip", {int64s({INT64_MIN, 9}), {}, int64s({}, {4})}}),
              ElementsAre(INT64_MIN, 4));
  const Tensor small = tensor_of(DType::uint64, {2}, {0, 9});
  EXPECT_THAT(integers_from({"Clip", {small, {}, tensor_of(DType::uint64, {}, {4})}}), ElementsAre(0, 4));
}

TEST(Elementwise, ActivationsGiveTheirKnownValues) {
  const Tensor x = floats({2}, {-1, 2});
  EXPECT_TRUE(is_close(result_of({"Gelu", {x}}), floats({2}, {-0.15865525, 1.95449974})));
  EXPECT_TRUE(
      is_close(result_of({"Gelu", {x}, {{"approximate", "tanh"}}}), floats({2}, {-0.15880801, 1.95459769})));
  EXPECT_TRUE(is_close(result_of({"HardSigmoid", {x}, {{"beta", 0.1F}}}), floats({2}, {0, 0.5})));
  EXPECT_TRUE(is_close(result_of({"Softplus", {floats({2}, {0, 1000})}}), floats({2}, {0.69314718, 1000})));
  EXPECT_TRUE(is_close(result_of({"Mean", {x, floats({}, {4}), x}}), floats({2}, {2.0 / 3, 8.0 / 3})));
}

TEST(Elementwise, CarriesShapeArithmetic) {
  Graph graph;
  Builder b(graph);
  const Dim batch = Dim::symbol("batch");
  Variable& shape = b.add("Shape", {&input(graph, {batch, 6})});
  EXPECT_EQ(b.add("Mul", {&shape, &b.ints({2})}).type().elements, (Dims{batch * 2, 12}));
  Variable& is_wildcard = b.add("Equal", {&shape, &b.ints({-1})});
  EXPECT_EQ(b.add("Where", {&is_wildcard, &b.ints({1}), &shape}).type().elements, (Dims{batch, 6}));
  // Whether the batch is 1, and which way a difference that may be negative rounds, depend on the run.
  EXPECT_EQ(b.add("Equal", {&shape, &b.ints({1})}).type().elements, std::nullopt);
  EXPECT_EQ(b.add("Div", {&b.add("Sub", {&shape, &b.ints({3})}), &b.ints({2})}).type().elements,
            std::nullopt);
}

}  // namespace
}  // namespace firecrest::test
