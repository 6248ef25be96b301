#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest {
namespace {

using testing::HasSubstr;
using Views = SymbolicFixture;
using ShapeQueries = SymbolicFixture;

TEST_F(Views, ReshapeWorksOutMinusOneFromSymbolicSizes) {
  Variable* x = input({m, n, 384});
  EXPECT_EQ(shape_of(add("Reshape", {x, sizes({m, n, -1, 32})})), "[m, n, 12, 32]");
  EXPECT_EQ(shape_of(add("Reshape", {x, ints({-1, 384})})), "[m*n, 384]");
  EXPECT_EQ(shape_of(add("Reshape", {x, ints({0, -1})})), "[m, 384*n]");
}

TEST_F(Views, ReshapeDoesNotTrustASizeThatCouldBeMinusOne) {
  EXPECT_EQ(shape_of(add("Reshape", {input({n, 4}), sizes({n - 2, 2})})), "[?, 2]");
}

TEST_F(Views, ReshapeByUnknownSizesKeepsOnlyTheRank) {
  EXPECT_EQ(shape_of(add("Reshape", {input({6}), input({2}, DType::int64)})), "[?, ?]");
  EXPECT_EQ(shape_of(add("Reshape", {input({6}), input({n}, DType::int64)})), "any");
}

TEST_F(Views, ReshapeHandlesEmptyTensorsAndScalars) {
  EXPECT_EQ(shape_of(add("Reshape", {input({0, 3, 4}), ints({0, -1})})), "[0, 12]");
  EXPECT_EQ(shape_of(add("Reshape", {input({0, 3}), ints({3, 0})}, {{"allowzero", 1}})), "[3, 0]");
  EXPECT_EQ(shape_of(add("Reshape", {input({1, 1}), ints({})})), "[]");
}

TEST_F(Views, ReshapeRejectsShapesThatDoNotFit) {
  Variable* x = input({2, 3});
  EXPECT_THAT(refusal("Reshape", {x, ints({4, -1})}), HasSubstr("[2, 3] cannot be reshaped to [4, -1]"));
  EXPECT_THAT(refusal("Reshape", {x, ints({-1, -1})}), HasSubstr("only one size may be -1"));
  EXPECT_THAT(refusal("Reshape", {x, ints({-2, -3})}), HasSubstr("below -1"));
  EXPECT_THAT(refusal("Reshape", {x, ints({2, 3, 0})}), HasSubstr("an axis that the input lacks"));
  EXPECT_THAT(refusal("Reshape", {x, ints({0, -1})}, {{"allowzero", 1}}), HasSubstr("ambiguous"));
  // The product of these wraps to 6.
  EXPECT_THAT(refusal("Reshape", {x, ints({(int64_t{1} << 62) + 1, 2, 3, (int64_t{1} << 62) + 1})}),
              HasSubstr("limit"));
}

TEST_F(Views, FlattenTakesAnyAxisUpToTheRank) {
  Variable* x = input({n, 3, 4});
  EXPECT_EQ(shape_of(add("Flatten", {x})), "[n, 12]");
  EXPECT_EQ(shape_of(add("Flatten", {x}, {{"axis", 3}})), "[12*n, 1]");
  EXPECT_EQ(shape_of(add("Flatten", {x}, {{"axis", -3}})), "[1, 12*n]");
  EXPECT_THAT(refusal("Flatten", {x}, {{"axis", 4}}), HasSubstr("Axis 4"));
}

TEST_F(Views, SqueezeWithoutAxesHasNoRankWhileASizeCouldBeOne) {
  EXPECT_EQ(shape_of(add("Squeeze", {input({1, 3, 1})})), "[3]");
  EXPECT_EQ(shape_of(add("Squeeze", {input({n, 1})})), "any");
}

TEST_F(Views, SqueezeAndUnsqueezeRejectImpossibleAxes) {
  EXPECT_THAT(refusal("Squeeze", {input({1, 3}), ints({-1})}), HasSubstr("Axis 1 must have size 1"));
  EXPECT_THAT(refusal("Unsqueeze", {input({3}), ints({0, -3})}), HasSubstr("twice"));
}

TEST_F(Views, ElementsPassThroughViews) {
  Variable* list = add("Unsqueeze", {add("Identity", {size(n)}), ints({0})});
  EXPECT_EQ(elements_of(add("Squeeze", {add("Reshape", {list, ints({-1})})})), "[n]");
}

TEST_F(Views, DropoutIsItsInputAndATrueMask) {
  Variable* x = counting({3});
  const Operator& op = add_with_outputs(2, "Dropout", {x, nullptr, scalar(0, DType::boolean)});
  const Replacement parts = op.def().decomposition(op, b);
  EXPECT_EQ(parts.outputs[0], x);
  EXPECT_EQ(parts.outputs[1]->dtype(), DType::boolean);
  EXPECT_EQ(values_of(parts.outputs[1]), (Ints{1, 1, 1}));
}

TEST_F(ShapeQueries, GiveSymbolicElements) {
  Variable* x = input({m, n, 4});
  EXPECT_EQ(elements_of(add("Shape", {x})), "[m, n, 4]");
  EXPECT_EQ(elements_of(add("Size", {x})), "[4*m*n]");
}

TEST_F(ShapeQueries, ShapeClampsItsStartAndEnd) {
  Variable* x = counting({2, 3, 4});
  EXPECT_EQ(values_of(add("Shape", {x}, {{"start", -2}, {"end", 9}})), (Ints{3, 4}));
  EXPECT_EQ(shape_of(add("Shape", {x}, {{"start", 2}, {"end", 1}})), "[0]");
}

}  // namespace
}  // namespace firecrest
