#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest {
namespace {

using testing::HasSubstr;
using Movement = SymbolicFixture;
using Slicing = SymbolicFixture;
using Padding = SymbolicFixture;

TEST_F(Movement, TransposeReversesTheAxesByDefault) {
  EXPECT_EQ(values_of(add("Transpose", {counting({2, 3})})), (Ints{1, 4, 2, 5, 3, 6}));
  EXPECT_THAT(refusal("Transpose", {counting({2, 3})}, {{"perm", Ints{1, 1}}}),
              HasSubstr("once; got [1, 1]"));
}

TEST_F(Movement, TransposeKeepsTrackOfTheChannels) {
  Variable& image =
      graph.add_input("image", {DType::float32, Dims{n, 3, 8, 8}, {}, AxisOrder::channels_first});
  Variable& last = b.transpose(image, to_channels_last(4));
  EXPECT_EQ(last.type().order, AxisOrder::channels_last);
  EXPECT_EQ(b.transpose(last, to_channels_first(4)).type().order, AxisOrder::channels_first);
  EXPECT_EQ(b.transpose(last, to_channels_last(4)).type().order, AxisOrder::unspecified);
}

TEST_F(Movement, TransposeMovesPackedElements) {
  Variable* packed = add("Cast", {counting({3, 3})}, {{"to", static_cast<int64_t>(DType::uint4)}});
  const Tensor result = compute(add("Transpose", {packed}));
  EXPECT_THAT(std::span(static_cast<uint8_t*>(result.view().data), 5),
              testing::ElementsAre(0x41, 0x27, 0x85, 0x63, 0x09));
}

TEST_F(Movement, ExpandBroadcastsBothWays) {
  EXPECT_EQ(shape_of(add("Expand", {input({m, 1}), sizes({2, 1, n})})), "[2, m, n]");
  EXPECT_EQ(elements_of(add("Expand", {size(n), ints({2})})), "[n, n]");
  EXPECT_EQ(values_of(add("Expand", {counting({2, 1}), ints({3})})), (Ints{1, 1, 1, 2, 2, 2}));
  EXPECT_THAT(refusal("Expand", {counting({2}), ints({3})}), HasSubstr("cannot be broadcast"));
  EXPECT_THAT(refusal("Expand", {counting({1}), ints({-1})}), HasSubstr("negative"));
}

TEST_F(Movement, TileRepeatsTheWholeInput) {
  EXPECT_EQ(shape_of(add("Tile", {input({m, 2}), sizes({3, n})})), "[3*m, 2*n]");
  EXPECT_EQ(values_of(add("Tile", {counting({1, 2}), ints({2, 2})})), (Ints{1, 2, 1, 2, 1, 2, 1, 2}));
  EXPECT_THAT(refusal("Tile", {counting({1, 2}), ints({2})}), HasSubstr("an entry for each axis"));
  EXPECT_THAT(refusal("Tile", {counting({4}), ints({(int64_t{1} << 62) + 1})}), HasSubstr("below 2^31"));
}

TEST_F(Slicing, SliceClampsExtremeBoundsAndSteps) {
  const auto slice = [&](int64_t start, int64_t end, int64_t step) {
    return values_of(add("Slice", {counting({5}), ints({start}), ints({end}), nullptr, ints({step})}));
  };
  EXPECT_EQ(slice(INT64_MIN, INT64_MAX, 2), (Ints{1, 3, 5}));
  EXPECT_EQ(slice(INT64_MAX, INT64_MIN, -1), (Ints{5, 4, 3, 2, 1}));
  EXPECT_EQ(slice(-2, 0, -2), (Ints{4, 2}));
  EXPECT_EQ(slice(1, 5, INT64_MAX), Ints{2});
  EXPECT_EQ(slice(-1, -9, INT64_MIN), Ints{5});
  EXPECT_EQ(slice(3, 2, 1), Ints{});
}

TEST_F(Slicing, SymbolicSliceSizesAgreeWithConcreteOnes) {
  const Ints bounds = {INT64_MIN, -4, -1, 0, 1, 3, INT32_MAX};
  for (const int64_t start : bounds) {
    for (const int64_t end : bounds) {
      for (const int64_t step : {-2, -1, 1, 3}) {
        const auto sliced = [&](Dim size) {
          return add("Slice", {input({size}), ints({start}), ints({end}), nullptr, ints({step})})
              ->shape()
              ->front();
        };
        const Dim symbolic = sliced(n);
        for (const int64_t size : {0, 1, 2, 4, 7}) {
          ASSERT_EQ(symbolic.evaluate({{n, size}}), sliced(size).value())
              << start << ":" << end << ":" << step << " of " << size;
        }
      }
    }
  }
}

TEST_F(Slicing, SliceSizesStaySimple) {
  EXPECT_EQ(shape_of(add("Slice", {input({1, 512}), ints({0}), sizes({n}), ints({1})})), "[1, min(512, n)]");
  EXPECT_EQ(shape_of(add("Slice", {input({n}), ints({0}), ints({INT64_MAX})})), "[n]");
  EXPECT_EQ(shape_of(add("Slice", {input({n}), ints({-1}), ints({INT64_MIN}), nullptr, ints({-1})})), "[n]");
}

TEST_F(Slicing, SliceDoesNotGuessTheSignOfABound) {
  EXPECT_EQ(shape_of(add("Slice", {input({8, 2}), sizes({0 - n}), ints({8})})), "[?, 2]");
}

TEST_F(Slicing, SliceRejectsAZeroStepAndListsThatDisagree) {
  Variable* x = counting({2, 2});
  EXPECT_THAT(refusal("Slice", {x, ints({0}), ints({1}), nullptr, ints({0})}), HasSubstr("must not be 0"));
  EXPECT_THAT(refusal("Slice", {x, ints({0}), ints({1, 1})}), HasSubstr("one length; got 1 and 2"));
  EXPECT_THAT(refusal("Slice", {x, ints({0, 0}), ints({1, 1}), ints({1, -1})}), HasSubstr("twice"));
}

TEST_F(Slicing, ElementsPassThroughConcatSliceAndSplit) {
  Variable* joined = add("Concat", {sizes({m, n}), ints({}), ints({-1, 4})}, {{"axis", 0}});
  EXPECT_EQ(elements_of(joined), "[m, n, -1, 4]");
  EXPECT_EQ(elements_of(add("Slice", {joined, ints({-1}), ints({0}), nullptr, ints({-2})})), "[4, n]");
  EXPECT_EQ(elements_of(&add_with_outputs(2, "Split", {joined, ints({1, 3})}).output(1)), "[n, -1, 4]");
}

TEST_F(Slicing, ConcatAddsOneAxisAndMatchesTheOthers) {
  EXPECT_EQ(shape_of(add("Concat", {input({m, n}), input({3, 2})}, {{"axis", -1}})), "[3, 2 + n]");
  EXPECT_EQ(values_of(add("Concat", {counting({2, 1}), counting({2, 0}), counting({2, 2})}, {{"axis", 1}})),
            (Ints{1, 1, 2, 2, 3, 4}));
  EXPECT_THAT(refusal("Concat", {input({2, 1}), input({3, 1})}, {{"axis", 1}}),
              HasSubstr("[2, 1] and [3, 1]"));
}

TEST_F(Slicing, AnUnevenSplitShortensTheLastPart) {
  const Operator& op = add_with_outputs(3, "Split", {counting({7})}, {{"num_outputs", 3}});
  EXPECT_EQ(values_of(&op.output(1)), (Ints{4, 5, 6}));
  EXPECT_EQ(values_of(&op.output(2)), Ints{7});
  EXPECT_EQ(shape_of(&add_with_outputs(3, "Split", {input({n * 3})}, {{"num_outputs", 3}}).output(2)), "[n]");
}

TEST_F(Slicing, SplitRejectsPartsThatDoNotCoverTheAxis) {
  Variable* x = counting({5});
  EXPECT_THAT(refusal("Split", {x, ints({2, 2})}, {}, 2), HasSubstr("add up to 5"));
  EXPECT_THAT(refusal("Split", {x, ints({6, -1})}, {}, 2), HasSubstr("negative"));
  EXPECT_THAT(refusal("Split", {x, ints({5})}, {}, 2), HasSubstr("each of 2 outputs"));
  EXPECT_THAT(refusal("Split", {x}, {{"num_outputs", 4}}, 4), HasSubstr("into 4 parts"));
}

TEST_F(Padding, EachModeContinuesPastTheInputsOwnLength) {
  const auto pad = [&](const char* mode) {
    return values_of(add("Pad", {counting({3}), ints({5, 2})}, {{"mode", mode}}));
  };
  EXPECT_EQ(pad("constant"), (Ints{0, 0, 0, 0, 0, 1, 2, 3, 0, 0}));
  EXPECT_EQ(pad("edge"), (Ints{1, 1, 1, 1, 1, 1, 2, 3, 3, 3}));
  EXPECT_EQ(pad("reflect"), (Ints{2, 1, 2, 3, 2, 1, 2, 3, 2, 1}));
  EXPECT_EQ(pad("wrap"), (Ints{2, 3, 1, 2, 3, 1, 2, 3, 1, 2}));
}

TEST_F(Padding, NegativePadsCropFirst) {
  EXPECT_EQ(values_of(add("Pad", {counting({3}), ints({-1, 2})}, {{"mode", "wrap"}})), (Ints{2, 3, 2, 3}));
  EXPECT_EQ(values_of(add("Pad", {counting({3}), ints({-5, 4}), scalar(9, DType::float32)})), (Ints{9, 9}));
}

TEST_F(Padding, OnlyTheListedAxesGrow) {
  EXPECT_EQ(shape_of(add("Pad", {input({m, 4}), sizes({1, n}), nullptr, ints({-1})})), "[m, 5 + n]");
}

TEST_F(Padding, RejectsPadsThatLeaveNothingToRead) {
  EXPECT_THAT(refusal("Pad", {counting({2}), ints({-2, -1})}), HasSubstr("remove more than a size of 2"));
  EXPECT_THAT(refusal("Pad", {counting({0}), ints({1, 1})}, {{"mode", "edge"}}),
              HasSubstr("an element to repeat"));
  EXPECT_THAT(refusal("Pad", {counting({2}), ints({1})}), HasSubstr("two entries"));
  EXPECT_THAT(refusal("Pad", {counting({2}), ints({INT64_MAX, INT64_MIN})}), HasSubstr("between"));
}

}  // namespace
}  // namespace firecrest
