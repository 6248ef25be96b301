#include "tests/core/ops/symbolic_fixture.h"

namespace firecrest {
namespace {

using testing::HasSubstr;
using Indexing = SymbolicFixture;

TEST_F(Indexing, GatherPutsTheShapeOfTheIndicesInPlaceOfTheAxis) {
  EXPECT_EQ(shape_of(add("Gather", {input({100, 8}), input({m, n}, DType::int64)})), "[m, n, 8]");
  EXPECT_EQ(values_of(add("Gather", {counting({2, 3}), ints({-1, 0})}, {{"axis", 1}})), (Ints{3, 1, 6, 4}));
}

TEST_F(Indexing, GatherPicksSymbolicElementsOnlyByKnownIndices) {
  EXPECT_EQ(elements_of(add("Gather", {sizes({m, n, 4}), scalar(-2)})), "[n]");
  EXPECT_EQ(elements_of(add("Gather", {sizes({m, n, 4}), size(n)})), "unknown");
  EXPECT_THAT(refusal("Gather", {sizes({m, n}), scalar(2)}), HasSubstr("Index 2"));
}

TEST_F(Indexing, GatherElementsTakesIndicesSmallerThanTheData) {
  Variable* indices = constant(DType::int32, {2, 2}, {2, 0, -2, 2});
  EXPECT_EQ(values_of(add("GatherElements", {counting({3, 3}), indices})), (Ints{7, 2, 4, 8}));
  EXPECT_THAT(refusal("GatherElements", {counting({3, 1}), indices}),
              HasSubstr("no larger except on axis 0"));
  EXPECT_THAT(refusal("GatherElements", {counting({3}), indices}), HasSubstr("the rank of the data"));
}

TEST_F(Indexing, GatherNdIndexesWithinEachBatch) {
  Variable* indices = constant(DType::int64, {2, 1}, {1, -2});
  EXPECT_EQ(values_of(add("GatherND", {counting({2, 2, 2}), indices}, {{"batch_dims", 1}})),
            (Ints{3, 4, 5, 6}));
  EXPECT_THAT(refusal("GatherND", {counting({3, 2}), indices}, {{"batch_dims", 1}}), HasSubstr("3 and 2"));
  EXPECT_THAT(refusal("GatherND", {counting({3}), ints({0, 0})}), HasSubstr("from 1 to 1; got 2"));
  EXPECT_THAT(refusal("GatherND", {counting({3}), indices}, {{"batch_dims", 1}}), HasSubstr("batch_dims"));
}

TEST_F(Indexing, AnIndexOutOfRangeIsNamedWithTheSize) {
  for (const char* type : {"Gather", "GatherElements", "GatherND"}) {
    const Variable* result = add(type, {counting({3}), ints({-4})});
    EXPECT_THAT([&] { compute(result); },
                testing::ThrowsMessage<Error>(HasSubstr("Index -4 is out of range for an axis of size 3")));
  }
}

}  // namespace
}  // namespace firecrest
