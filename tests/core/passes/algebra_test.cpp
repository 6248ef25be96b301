#include <gmock/gmock.h>

#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using Formula = std::function<Variable&(Net&, Variable& x)>;

std::string exactly(const Formula& formula, DType dtype = DType::float32) {
  return rewritten([&](Net& n) {
    n.is_exact = true;
    n.feed_range = dtype == DType::boolean ? 1 : 200;
    n.out(formula(n, n.in({batch(), 9}, dtype)));
  });
}

std::string with_constant(std::string_view type, double value, DType dtype = DType::float32) {
  return exactly([&](Net& n, Variable& x) -> Variable& { return n(type, x, n.filled({9}, value, dtype)); },
                 dtype);
}

std::string with_constant_first(std::string_view type, double value) {
  return exactly([&](Net& n, Variable& x) -> Variable& { return n(type, n.number(value), x); });
}

std::string nested(std::string_view outer, std::string_view inner, DType dtype = DType::float32) {
  return exactly([&](Net& n, Variable& x) -> Variable& { return n(outer, n(inner, x)); }, dtype);
}

TEST(Algebra, NeutralOperandsGo) {
  for (const auto& [type, value] : {std::pair{"Mul", 1.0},
                                    {"Div", 1},
                                    {"Pow", 1},
                                    {"Sub", 0},
                                    {"Add", -0.0},
                                    {"Max", -HUGE_VAL},
                                    {"Min", HUGE_VAL}})
    EXPECT_EQ(with_constant(type, value), "") << type;
  for (const auto& [type, value] : {std::pair{"And", 1}, {"Or", 0}, {"Xor", 0}}) {
    EXPECT_EQ(with_constant(type, value, DType::boolean), "");
    EXPECT_EQ(with_constant(type, 1 - value, DType::boolean), type);
  }
  EXPECT_EQ(with_constant_first("Mul", 1), "");
}

TEST(Algebra, AddingZeroStaysForFloatsAsItChangesMinusZero) {
  EXPECT_EQ(with_constant("Add", 0), "Add");
  EXPECT_EQ(with_constant("Sub", -0.0), "Sub");
  EXPECT_EQ(with_constant("Add", 0, DType::int32), "");
}

TEST(Algebra, AConstantOnTheWrongSideIsNotNeutral) {
  EXPECT_EQ(with_constant_first("Sub", 0), "Sub");
  EXPECT_EQ(with_constant_first("Div", 1), "Div");
  EXPECT_EQ(with_constant_first("Pow", 1), "Pow");
}

TEST(Algebra, OnesThatBroadcastOrHaveOthersAmongThemStay) {
  for (const Ints& shape : {Ints{1, 5}, Ints{1, 1, 1}, Ints{0}})
    EXPECT_EQ(rewritten([&](Net& n) { n.out(n("Mul", n.in({batch(), 1}), n.filled(shape, 1))); }), "Mul");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Mul", n.in({batch()}), n.filled({1}, 1))); }), "");
  EXPECT_EQ(rewritten([](Net& n) { n.out(n("Mul", n.in({2}), n.constant(Constant(floats({2}, {1, 2}))))); }),
            "Mul");
}

TEST(Algebra, NothingBecomesAConstantThatNaNWouldContradict) {
  EXPECT_EQ(with_constant("Mul", 0), "Mul");
  for (const auto* type : {"Sub", "Div", "Equal"})
    EXPECT_EQ(exactly([&](Net& n, Variable& x) -> Variable& { return n(type, x, x); }), type);
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n("Max", x, x); }), "");
}

TEST(Algebra, PairsOfFunctionsShrinkOnlyWhereExact) {
  EXPECT_EQ(nested("Neg", "Neg"), "");
  EXPECT_EQ(nested("Neg", "Neg", DType::int8), "");
  EXPECT_EQ(nested("Not", "Not", DType::boolean), "");
  for (const auto* type : {"Relu", "Abs", "Sign", "Floor"}) EXPECT_EQ(nested(type, type), type);
  EXPECT_EQ(nested("Ceil", "Round"), "Round");
  EXPECT_EQ(nested("Relu", "Sigmoid"), "Sigmoid");
  EXPECT_EQ(nested("Abs", "Neg"), "Abs");
  EXPECT_EQ(nested("Abs", "Relu"), "Relu Abs");
  EXPECT_EQ(nested("Reciprocal", "Reciprocal"), "Reciprocal Reciprocal");
  EXPECT_EQ(nested("Exp", "Log"), "Log Exp");
}

TEST(Algebra, ASumTakesInTheNegationOfWhatItAddsOrSubtracts) {
  const auto negating = [](std::string_view type, size_t side) {
    return exactly([&](Net& n, Variable& x) -> Variable& {
      std::vector operands = {&x, &n.in({9})};
      operands[side] = &n("Neg", *operands[side]);
      return n.add(type, operands);
    });
  };
  EXPECT_EQ(negating("Add", 0), "Sub");
  EXPECT_EQ(negating("Add", 1), "Sub");
  EXPECT_EQ(negating("Sub", 1), "Add");
  EXPECT_EQ(negating("Sub", 0), "Neg Sub");
}

TEST(Algebra, ClampsMergeWhereTheirRangesOverlap) {
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n("Min", n("Relu", x), n.number(6)); }),
            "Clip");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n.clip(n("Relu", x), -1, HUGE_VAL); }),
            "Relu");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n.clip(n("Relu", x), -9, -1); }),
            "Relu Clip");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n.clip(n("Relu", x), NAN, 9); }),
            "Relu Clip");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n("Clip", x); }), "");
}

TEST(Algebra, WhereGoesIfOneSideGivesTheWholeResult) {
  const auto chosen = [](double condition, const Dims& x, const Dims& y) {
    return rewritten([&](Net& n) {
      n.out(n.add("Where", {&n.filled({3}, condition, DType::boolean), &n.in(x), &n.in(y)}));
    });
  };
  EXPECT_EQ(chosen(1, {2, 3}, {3}), "");
  EXPECT_EQ(chosen(0, {3}, {2, 3}), "");
  EXPECT_EQ(chosen(0, {2, 3}, {3}), "Where");
  EXPECT_EQ(chosen(1, {1}, {1}), "Where");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& {
              return n.add("Where", {&n.in({9}, DType::boolean), &x, &x});
            }),
            "");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& {
              return n.add("Where", {&n("Not", n.in({9}, DType::boolean)), &x, &n.number(7)});
            }),
            "Where");
}

TEST(Algebra, OnlyExactPowersAndQuotientsBecomeProducts) {
  EXPECT_EQ(with_constant("Pow", -1), "Reciprocal");
  EXPECT_EQ(with_constant("Pow", 0.5), "Pow");
  EXPECT_EQ(with_constant("Div", -8), "Mul");
  EXPECT_EQ(with_constant("Div", 3), "Div");
  EXPECT_EQ(with_constant("Div", 0), "Div");
  EXPECT_EQ(with_constant("Div", 0x1p-140), "Div");
  EXPECT_EQ(with_constant("Div", 0x1p-20, DType::float16), "Cast Mul Cast");
  EXPECT_EQ(with_constant("Div", 2, DType::int32), "Div");
  EXPECT_EQ(exactly([](Net& n, Variable& x) -> Variable& { return n("Pow", x, n.number(2)); }, DType::int64),
            "Pow");
}

}  // namespace
}  // namespace firecrest::test
