#include <cmath>

#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

const Tensor data = floats({2, 3}, {1, 2, 3, 4, 5, 6});

TEST(ScatterElements, ReducesRepeatedIndicesInOrder) {
  const std::pair<const char*, Values> cases[] = {{"none", {1, 2, -1, 7, 5, 0}},
                                                  {"add", {1, 2, 12, 11, 5, 6}},
                                                  {"mul", {1, 2, -30, 28, 5, 0}},
                                                  {"max", {1, 2, 10, 7, 5, 6}},
                                                  {"min", {1, 2, -1, 4, 5, 0}}};
  for (const auto& [reduction, expected] : cases) {
    const Tensor y = result_of({"ScatterElements",
                                {data, int64s({2, 2}, {2, -1, 0, 2}), floats({2, 2}, {10, -1, 7, 0})},
                                {{"axis", -1}, {"reduction", reduction}}});
    EXPECT_EQ(values_of(y), expected) << reduction;
  }
}

TEST(ScatterND, TuplesOfAnyDepthNameSlices) {
  const auto with = [](const Tensor& indices, const Tensor& updates) {
    return values_of(result_of({"ScatterND", {data, indices, updates}}));
  };
  EXPECT_EQ(with(int64s({2, 2}, {0, -1, 1, 0}), floats({2}, {8, 9})), (Values{1, 2, 8, 9, 5, 6}));
  EXPECT_EQ(with(int64s({-1}), floats({3}, {7, 8, 9})), (Values{1, 2, 3, 7, 8, 9}));
  EXPECT_EQ(with(int64s({}), floats({2, 3}, Values(6, 9))), Values(6, 9));
  EXPECT_EQ(with(int64s({0, 1}, {}), floats({0, 3}, {})), values_of(data));
  EXPECT_THAT(error_of([&] { with(int64s({0, 3}), floats({}, {1})); }), HasSubstr("Index 3 is out of range"));
}

TEST(ScatterND, ReductionsKeepNanAndEveryBitOfAnInteger) {
  const Tensor both = int64s({2, 1}, {0, 1});
  EXPECT_TRUE(is_close(
      result_of({"ScatterND", {floats({2}, {NAN, 1}), both, floats({2}, {1, NAN})}, {{"reduction", "max"}}}),
      floats({2}, {NAN, NAN})));
  const int64_t large = int64_t{1} << 60;
  EXPECT_TRUE(
      is_close(result_of({"ScatterND", {int64s({large, 0}), both, int64s({1, 2})}, {{"reduction", "add"}}}),
               int64s({large + 1, 2})));
}

using Scatters = SymbolicFixture;

TEST_F(Scatters, WorkWhereTheOutputIsTheData) {
  for (const auto& [reduction, expected] : {std::pair("none", 10.0), std::pair("add", 12.0)}) {
    const Tensor x = floats({3}, {1, 2, 3});
    const Tensor indices = int64s({1, 1}, {1});
    const Tensor updates = floats({1}, {10});
    const TensorView views[] = {x.view(), indices.view(), updates.view()};
    const OpDef& def = operator_named("ScatterND");
    def.reference_kernel({def, {{"reduction", reduction}}, views, std::span(views, 1), graph.strings()});
    EXPECT_EQ(test::values_of(x), (Values{1, expected, 3}));
  }
}

TEST_F(Scatters, MisshapenOperandsAreNamed) {
  Variable* x = input({n, 3});
  EXPECT_THAT(refusal("ScatterND", {x, input({2, 1}, DType::int64), input({2, 4})}),
              HasSubstr("shape [2, 3]"));
  EXPECT_THAT(refusal("ScatterND", {x, input({3}, DType::int64), input({})}), HasSubstr("at most 2"));
  EXPECT_THAT(refusal("ScatterElements", {x, input({1, 4}, DType::int64), input({1, 4})}),
              HasSubstr("no larger"));
  EXPECT_THAT(refusal("ScatterElements", {x, input({1, 2}, DType::int64), input({1, 3})}),
              HasSubstr("The updates"));
}

}  // namespace
}  // namespace firecrest::test
