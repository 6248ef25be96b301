#include <gmock/gmock.h>

#include <cmath>

#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

TEST(Dim, EqualPolynomialsAreTheSameDim) {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  EXPECT_EQ((a + b) * (a - b), a * a - b * b);
  EXPECT_EQ(a + 3 - a, 3);
  EXPECT_EQ(floor_div(a * b * 384, b * 32), a * 12);
  EXPECT_EQ((a * 2 + 1).to_string(), "1 + 2*a");
}

TEST(Dim, SymbolsOfOneNameAreDistinct) { EXPECT_NE(Dim::symbol("batch"), Dim::symbol("batch")); }

TEST(Dim, BroadcastingAgainChangesNothing) {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  EXPECT_EQ(broadcast_dim(broadcast_dim(a, b), a), broadcast_dim(b, a));
  EXPECT_EQ(broadcast_dim(a, b).evaluate({{a, 1}, {b, 0}}), 0);
  EXPECT_EQ(broadcast_dim(a, 5), 5);
}

TEST(Dim, SlicesExtremeBoundsDoNotWrap) {
  const Dim size = Dim::symbol("size") + 2;
  EXPECT_EQ(min(size, INT64_MAX), size);
  EXPECT_EQ(max(size, INT64_MIN), size);
}

TEST(Dim, AnUnknownIsNeverBound) {
  const Dim sum = Dim::unknown() + 1;
  EXPECT_FALSE(sum.is_bindable());
  EXPECT_EQ(sum.evaluate({}), std::nullopt);
}

TEST(Dim, AnEverGrowingExpressionBecomesUnknown) {
  Dim size = Dim::symbol("size");
  for (int i = 0; i < 5000; ++i) size = floor_div(size * size + 1, 3);
  EXPECT_FALSE(size.is_bindable());
}

TEST(Dim, RandomExpressionsEvaluateAsIntegersDo) {
  Random random(7);
  for (int trial = 0; trial < 500; ++trial) {
    Bindings bindings;
    for (int i = 0; i < 3; ++i) bindings.emplace_back(Dim::symbol("s"), random.integer(0, 6));
    Bindings known = bindings;
    for (const int64_t value : {random.integer(-3, 3), random.integer(1, 4)})
      known.emplace_back(value, value);
    for (int step = 0; step < 5; ++step) {
      const auto [a, x] = known[random.integer(0, std::ssize(known) - 1)];
      const auto [b, y] = known[random.integer(0, std::ssize(known) - 1)];
      Bindings results = {{a + b, x + y},
                          {a - b, x - y},
                          {a * b, x * y},
                          {min(a, b), std::min(x, y)},
                          {max(a, b), std::max(x, y)}};
      if (y != 0) {
        const double quotient = static_cast<double>(x) / static_cast<double>(y);
        results.emplace_back(floor_div(a, b), std::floor(quotient));
        results.emplace_back(ceil_div(a, b), std::ceil(quotient));
      }
      for (const auto& [dim, value] : results) {
        ASSERT_EQ(dim.evaluate(bindings), value) << dim.to_string();
        ASSERT_TRUE(value >= 0 || !dim.is_never_negative()) << dim.to_string();
      }
      ASSERT_TRUE(x != y || !never_equal(a, b)) << a.to_string() << " and " << b.to_string();
      known.push_back(results[random.integer(0, std::ssize(results) - 1)]);
    }
  }
}

TEST(Shape, BroadcastAlignsTrailingAxes) {
  const Dim batch = Dim::symbol("batch");
  EXPECT_EQ(broadcast_shapes(Dims{batch, 1, 3}, Dims{4, 1}), (Dims{batch, 4, 3}));
  EXPECT_EQ(error_of([] { broadcast_shapes(Dims{2, 3}, Dims{2}); }),
            "Shapes [2, 3] and [2] cannot be broadcast.");
}

}  // namespace
}  // namespace firecrest::test
