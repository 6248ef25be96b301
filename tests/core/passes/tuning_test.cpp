// The rewrites of `tune_graph`. Natively their results run as decompositions, and in WebAssembly on their
// steps.

#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>

#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string tuned(const std::function<void(Net&)>& build) { return rewritten(build, Layout::tuned); }

constexpr int64_t tokens = 9;
constexpr int64_t keys = 11;

/// [batch, heads, tokens, 6], from a projection that has the tokens first.
Variable& heads_of(Net& n, int64_t count, int64_t heads = 2) {
  return n.transpose(n.in({batch(), count, heads, 6}), {0, 2, 1, 3});
}

Variable& products(Net& n, Variable& q, Variable& k) { return n("MatMul", q, n.transpose(k, {0, 1, 3, 2})); }
Variable& products(Net& n) {
  Variable& q = heads_of(n, tokens);
  return products(n, q, heads_of(n, keys));
}

void attend(Net& n, Variable& weights, Variable& v) {
  n.out(n.transpose(n("MatMul", weights, v), {0, 2, 1, 3}));
}

TEST(FuseAttention, TakesTheTransposesTheScaleAndAMaskThatIsAdded) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable& scores = n("Div", products(n), n.number(2.5));
              Variable& weights = n("Softmax", n("Add", n.in({batch(), 1, 1, keys}), scores));
              attend(n, weights, heads_of(n, keys));
            }),
            "StridedAttention");
}

TEST(FuseAttention, TakesAMaskThatReplacesScoresBeforeOrAfterABias) {
  for (const bool fills_where_set : {false, true}) {
    EXPECT_EQ(tuned([&](Net& n) {
                Variable* scores = &products(n);
                if (fills_where_set) scores = &n("Add", *scores, n.weights({2, tokens, keys}));
                std::vector<Variable*> choices = {&n.in({tokens, keys}, DType::boolean), scores,
                                                  &n.number(-3)};
                if (fills_where_set) std::swap(choices[1], choices[2]);
                scores = &n.add("Where", choices);
                if (!fills_where_set) scores = &n("Add", *scores, n.weights({tokens, 1}));
                Variable& weights = n("Softmax", *scores);
                attend(n, weights, heads_of(n, keys));
              }),
              "StridedAttention");
  }
}

TEST(FuseAttention, AQueryThatSeesNoKeyGivesWhatTheOperatorsGive) {
  for (const double hidden : {-HUGE_VAL, double{-FLT_MAX}}) {
    for (const bool zeroes_nan : {false, true}) {
      EXPECT_EQ(tuned([&](Net& n) {
                  Values mask(tokens);
                  mask[4] = hidden;
                  Variable* weights =
                      &n("Softmax", n("Add", products(n), n.constant(Constant(floats({tokens, 1}, mask)))));
                  if (zeroes_nan) weights = &n.add("Where", {&n("IsNaN", *weights), &n.number(0), weights});
                  attend(n, *weights, heads_of(n, keys));
                }),
                "StridedAttention");
    }
  }
}

TEST(FuseAttention, TakesTheDynamoExportersKeysAndScales) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable& q = n("Mul", heads_of(n, tokens), n.number(0.6));
              Variable& flat = n.transpose(n.reshape(heads_of(n, keys), {-1, keys, 6}), {0, 2, 1});
              Variable& k = n("Mul", n.reshape(flat, {-1, 2, 6, keys}), n.number(0.6));
              Variable& weights = n("Softmax", n("MatMul", q, k));
              attend(n, weights, heads_of(n, keys));
            }),
            "StridedAttention");
}

TEST(FuseAttention, SharesHeadsThatAreRepeatedOrBroadcast) {
  const auto repeated = [](Net& n) -> Variable& {
    Variable& heads = n.unsqueeze(n.in({batch(), 2, keys, 6}), {2});
    return n.reshape(n("Expand", heads, n.ints({1, 1, 3, 1, 1})), {0, 6, keys, 6});
  };
  for (const int64_t count : {int64_t{1}, tokens}) {
    EXPECT_EQ(tuned([&](Net& n) {
                Variable& q = heads_of(n, count, 6);
                Variable& weights = n("Softmax", products(n, q, repeated(n)));
                attend(n, weights, repeated(n));
              }),
              "StridedAttention");
  }
  EXPECT_THAT(tuned([&](Net& n) {
                Variable& q = heads_of(n, tokens, 6);
                Variable& weights = n("Softmax", products(n, q, repeated(n)));
                attend(n, weights, heads_of(n, keys, 1));
              }),
              Not(HasSubstr("Softmax")));
}

TEST(FuseAttention, AMaskMayEnlargeTheScores) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable& q = n.in({1, 1, 1, 6});
              Variable& scores = products(n, q, n.in({1, 1, 1, 6}));
              Variable& weights = n("Softmax", n("Add", scores, n.in({batch(), 2, tokens, keys})));
              attend(n, weights, n.in({1, 1, keys, 5}));
            }),
            "StridedAttention");
}

TEST(FuseAttention, TakesThreeAxesAndKeysThatAreStoredTransposed) {
  EXPECT_THAT(tuned([](Net& n) {
                Variable& q = n.transpose(n.in({tokens, batch(), 6}), {1, 0, 2});
                Variable& weights = n("Softmax", n("MatMul", q, n.in({batch(), 6, keys})));
                n.out(n("MatMul", weights, n.in({batch(), keys, 4})));
              }),
              Not(HasSubstr("Softmax")));
}

TEST(FuseAttention, LeavesWeightsThatAreReadElsewhereOrNormalisedOverAnotherAxis) {
  for (const int64_t axis : {-1, 2}) {
    EXPECT_THAT(tuned([&](Net& n) {
                  Variable& weights = n.add("Softmax", {&products(n)}, {{"axis", axis}});
                  attend(n, weights, heads_of(n, keys));
                  if (axis == -1) n.out(weights);
                }),
                HasSubstr("Softmax"));
  }
}

TEST(FuseRotation, TakesOnlyHalvesThatChangePlaces) {
  for (const int64_t negated_start : {3, 0}) {
    const std::string types = tuned([&](Net& n) {
      Variable& x = heads_of(n, tokens);
      Variable& negated = n("Neg", n.slice(x, -1, negated_start, negated_start + 3));
      Variable& turned = n.concat({&negated, &n.slice(x, 3, 3 - negated_start, 6 - negated_start)}, -1);
      Variable& straight = n("Mul", x, n.in({batch(), 1, tokens, 6}));
      n.out(n("Add", straight, n("Mul", n.in({tokens, 6}), turned)));
    });
    EXPECT_EQ(types.find("RotateHalves") != std::string::npos, negated_start == 3) << types;
  }
}

TEST(FuseChain, JoinsFormulasWithAttributesBoundsAndConditions) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable& x = n.in({batch(), 101, 7});
              Variable& shifted = n("Add", n("Mul", x, n.weights({7})), n.in({101, 1}));
              Variable& gelu = n.add("Gelu", {&shifted}, {{"approximate", "tanh"}});
              Variable& clipped = n.add("Clip", {&shifted, nullptr, &n.number(0.25)});
              n.out(n.add("Where", {&n("Less", x, n.number(0.5)), &gelu, &clipped}));
            }),
            "FormulaChain");
}

TEST(FuseChain, StopsAtAValueThatIsReadElsewhereOrBroadcast) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable& shared = n("Tanh", n.in({batch(), 80}));
              n.out(n("Sigmoid", shared));
              n.out(shared);
            }),
            "Tanh Sigmoid");
  EXPECT_EQ(tuned([](Net& n) {
              Variable& gate = n("Sigmoid", n.in({batch(), 1, 80}));
              n.out(n("Mul", gate, n.in({batch(), 5, 80})));
            }),
            "Sigmoid Mul");
}

TEST(FuseChain, CutsAChainThatIsTooLong) {
  EXPECT_EQ(tuned([](Net& n) {
              Variable* x = &n.in({batch(), 600});
              for (int i = 0; i < 6; ++i) x = &n("Tanh", n("Add", *x, n.in({600})));
              n.out(*x);
            }),
            "FormulaChain FormulaChain");
}

TEST(FormulaChain, RefusesSourcesThatAreNotThereYet) {
  for (const Ints& sources : {Ints{0, 1}, Ints{-1, 0}, Ints{0}}) {
    const Attributes chain = {{"operators", Strings{"Add"}}, {"sources", sources}, {"scalars", Floats()}};
    EXPECT_THAT(error_of([&] { result_of({"FormulaChain", {floats({1}, {1})}, chain}); }),
                HasSubstr("do not make a chain"));
  }
}

#ifdef __EMSCRIPTEN__
TEST(FormulaChainStep, MatchesOnSeededBroadcasts) {
  const Attributes chain = {{"operators", Strings{"Mul", "Add", "LeakyRelu"}},
                            {"sources", Ints{0, 1, 4, 2, 5, 3}},
                            {"scalars", Floats{0.5F}}};
  Random random;
  for (int trial = 0; trial < 60; ++trial) {
    const int64_t widths[] = {1, 3, 16, 300, 515};
    const Ints shape = {random.integer(1, 3), random.integer(1, 90), widths[trial % 5]};
    const auto operand = [&] {
      Ints own = shape;
      for (int64_t& size : own) size = random.integer(0, 2) ? size : 1;
      return random.tensor(own);
    };
    ASSERT_TRUE(tuned_matches_reference({"FormulaChain", {operand(), operand(), operand()}, chain})) << trial;
  }
}
#endif

}  // namespace
}  // namespace firecrest::test
