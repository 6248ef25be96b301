#include "core/kernels/strided_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace firecrest {
namespace {

using Bytes = std::vector<std::byte>;

/// Copies with buffers that have no slack, so that the sanitizers see any access outside the layouts.
void expect_plain_copy(const std::vector<CopyAxis>& axes, size_t width) {
  int64_t count = 1;
  int64_t from_origin = 0;
  int64_t from_count = 1;
  int64_t to_count = 1;
  for (const CopyAxis& axis : axes) {
    count *= axis.size;
    from_origin += (axis.size - 1) * std::max<int64_t>(-axis.from_stride, 0);
    from_count += (axis.size - 1) * std::abs(axis.from_stride);
    to_count += (axis.size - 1) * axis.to_stride;
  }
  Bytes from(from_count * width);
  std::minstd_rand random;
  for (std::byte& byte : from) byte = static_cast<std::byte>(random());

  Bytes expected(to_count * width);
  for (int64_t element = 0; element < count; ++element) {
    int64_t source = from_origin;
    int64_t target = 0;
    int64_t rest = element;
    for (const CopyAxis& axis : axes) {
      source += rest % axis.size * axis.from_stride;
      target += rest % axis.size * axis.to_stride;
      rest /= axis.size;
    }
    std::memcpy(&expected[target * width], &from[source * width], width);
  }

  Bytes actual(expected.size());
  const StridedCopy copy(axes, width);
  const size_t middle = copy.tile_count() * 2 / 3;
  copy.run(&from[from_origin * width], actual.data(), middle, copy.tile_count());
  copy.run(&from[from_origin * width], actual.data(), 0, middle);
  EXPECT_TRUE(actual == expected);
}

TEST(StridedCopy, CopiesAndFillsRunsOfEveryShortLength) {
  for (const size_t width : {1, 2, 4, 8}) {
    for (int64_t length = 1; length <= 70; ++length) {
      SCOPED_TRACE(testing::Message() << length << " elements of " << width << " bytes");
      expect_plain_copy({{3, length + 1, length + 2}, {length, 1, 1}}, width);
      expect_plain_copy({{3, 1, length + 2}, {length, 0, 1}}, width);
    }
  }
}

TEST(StridedCopy, TransposesMatricesThatEndInsideAVectorOrATile) {
  for (const int64_t rows : {2, 3, 4, 7, 64, 69}) {
    for (const int64_t columns : {2, 3, 5, 8, 67, 130}) {
      SCOPED_TRACE(testing::Message() << rows << " by " << columns);
      expect_plain_copy({{rows, 1, columns}, {columns, rows, 1}}, 4);
    }
  }
}

TEST(StridedCopy, InterleavesAndSeparatesThreePlanesOverSeveralTiles) {
  constexpr int64_t pixels = 2735;
  expect_plain_copy({{2, 3 * pixels, 3 * pixels}, {pixels, 1, 3}, {3, pixels, 1}}, 4);
  expect_plain_copy({{2, 3 * pixels, 3 * pixels}, {3, 1, pixels}, {pixels, 3, 1}}, 4);
}

TEST(StridedCopy, FollowsPermutedReversedRepeatedAndGappedAxes) {
  std::minstd_rand random;
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    std::vector<CopyAxis> axes(random() % 5);
    int64_t stride = 1;
    for (CopyAxis& axis : axes) {
      constexpr int64_t steps[] = {1, 1, 1, 1, 0, -1, 2};
      const int64_t step = steps[random() % std::size(steps)];
      axis = {static_cast<int64_t>(1 + random() % 7), stride * step};
      stride *= std::max<int64_t>(axis.size * std::abs(step), 1);
    }
    std::shuffle(axes.begin(), axes.end(), random);
    stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      axis->to_stride = stride;
      stride *= axis->size + (random() % 4 == 0 ? 1 : 0);
    }
    expect_plain_copy(axes, size_t{1} << random() % 4);
  }
}

}  // namespace
}  // namespace firecrest
