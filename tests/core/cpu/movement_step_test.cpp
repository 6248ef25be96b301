#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

class MovementStep : public testing::Test {
 protected:
  static constexpr int rounds = 60;

  Tensor data(Ints shape, DType dtype) {
    return random.tensor(std::move(shape), dtype, 0, dtype == DType::boolean ? 1 : 100);
  }

  /// A tensor of any element width, whose sizes start at `least`.
  Tensor any_data(int64_t min_rank, int64_t least = 1) {
    constexpr DType widths[] = {DType::boolean, DType::uint8,   DType::float16,
                                DType::float32, DType::float32, DType::int64};
    const DType dtype = widths[random.integer(0, std::ssize(widths) - 1)];
    return data(any_ints(random.integer(min_rank, 4), least, 6), dtype);
  }

  Ints any_ints(size_t count, int64_t low, int64_t high) {
    Ints values(count);
    for (int64_t& value : values) value = random.integer(low, high);
    return values;
  }

  Random random;
};

TEST_F(MovementStep, TransposesAttentionHeadsAndImages) {
  const std::pair<Ints, Ints> cases[] = {
      {{1, 128, 12, 32}, {0, 2, 1, 3}}, {{1, 128, 12, 32}, {0, 2, 3, 1}}, {{2, 3, 61, 67}, {0, 2, 3, 1}},
      {{2, 61, 67, 3}, {0, 3, 1, 2}},   {{1, 70, 9, 9}, {0, 2, 3, 1}},    {{131, 257}, {1, 0}},
  };
  for (const auto& [shape, perm] : cases) {
    EXPECT_TRUE(tuned_matches_reference({"Transpose", {random.tensor(shape)}, {{"perm", perm}}}, exact,
                                        {{random.tensor(Ints(shape.size(), 5))}}))
        << to_string(shape);
  }
}

TEST_F(MovementStep, TransposesByAnyPermutation) {
  for (int round = 0; round < rounds; ++round) {
    const Tensor x = any_data(0);
    Ints perm;
    for (int64_t axis = 0; axis < std::ssize(x.shape()); ++axis)
      perm.insert(perm.begin() + random.integer(0, axis), axis);
    EXPECT_TRUE(tuned_matches_reference({"Transpose", {x}, {{"perm", perm}}}, exact)) << round;
  }
}

TEST_F(MovementStep, SlicesInBothDirections) {
  for (int round = 0; round < rounds; ++round) {
    const Tensor x = any_data(1);
    Ints starts = any_ints(x.shape().size(), -8, 1);
    Ints ends = any_ints(starts.size(), 3, 8);
    Ints steps = any_ints(starts.size(), 1, 2);
    for (size_t axis = 0; axis < starts.size(); ++axis) {
      if (random.integer(0, 2) != 0) continue;
      std::swap(starts[axis], ends[axis]);
      steps[axis] = -steps[axis];
    }
    EXPECT_TRUE(
        tuned_matches_reference({"Slice", {x, int64s(starts), int64s(ends), {}, int64s(steps)}}, exact))
        << round;
  }
}

TEST_F(MovementStep, SliceFollowsBoundsThatMoveWhileShapesStay) {
  const Tensor x = random.tensor({9, 4});
  EXPECT_TRUE(tuned_matches_reference({"Slice", {x, int64s({0}), int64s({3})}}, exact,
                                      {{x, int64s({5}), int64s({8})}}));
}

TEST_F(MovementStep, ExpandsAndTiles) {
  for (int round = 0; round < rounds; ++round) {
    const Tensor full = any_data(0);
    Ints shape = full.shape();
    for (int64_t& size : shape) size = random.integer(0, 1) == 0 ? 1 : size;
    const Tensor x = data(shape, full.dtype());
    Ints wanted = full.shape();
    wanted.insert(wanted.begin(), 2);
    EXPECT_TRUE(tuned_matches_reference({"Expand", {x, int64s(wanted)}}, exact)) << round;
    EXPECT_TRUE(tuned_matches_reference({"Tile", {x, int64s(any_ints(shape.size(), 1, 3))}}, exact)) << round;
  }
  EXPECT_TRUE(
      tuned_matches_reference({"Expand", {data({2, 1, 130}, DType::boolean), int64s({2, 300, 130})}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"Expand", {data({3, 1}, DType::int64), int64s({3, 20001})}}, exact));
}

TEST_F(MovementStep, JoinsAndSplitsPartsSomeOfWhichAreEmpty) {
  for (int round = 0; round < rounds; ++round) {
    const Tensor first = any_data(1);
    Ints shape = first.shape();
    const int64_t axis = random.integer(0, std::ssize(shape) - 1);
    const Ints parts = any_ints(3, 0, 5);
    OperatorCase concat = {"Concat", {first}, {{"axis", axis}}};
    for (const int64_t part : parts) {
      shape[axis] = part;
      concat.operands.emplace_back(data(shape, first.dtype()));
    }
    EXPECT_TRUE(tuned_matches_reference(concat, exact)) << round;
    shape[axis] = parts[0] + parts[1] + parts[2];
    EXPECT_TRUE(tuned_matches_reference(
        {"Split", {data(shape, first.dtype()), int64s(parts)}, {{"axis", axis}}, 3}, exact))
        << round;
  }
}

TEST_F(MovementStep, PadsAndCropsInEveryMode) {
  for (const char* mode : {"constant", "edge", "reflect", "wrap"}) {
    for (int round = 0; round < rounds / 3; ++round) {
      const Tensor x = any_data(0, 3);
      const Operand value = round % 2 == 0 ? Operand() : data({}, x.dtype());
      const Ints pads = any_ints(2 * x.shape().size(), -1, x.shape().size() > 2 ? 2 : 15);
      EXPECT_TRUE(tuned_matches_reference({"Pad", {x, int64s(pads), value}, {{"mode", mode}}}, exact))
          << mode << round;
    }
    EXPECT_TRUE(tuned_matches_reference(
        {"Pad", {random.tensor({1, 2}), int64s({3, 900, 4, 901})}, {{"mode", mode}}}, exact))
        << mode;
  }
}

TEST_F(MovementStep, PadFillsAnOutputThatKeepsNoneOfItsInput) {
  const Tensor value = floats({}, {7});
  EXPECT_TRUE(tuned_matches_reference({"Pad", {random.tensor({0, 3}), int64s({1, 1, 2, 0}), value}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"Pad", {random.tensor({2, 3}), int64s({1, -5, 0, 4}), value}}, exact));
  EXPECT_TRUE(tuned_matches_reference({"Pad", {random.tensor({2, 3}), int64s({4, 1, -5, 1}), value}}, exact));
}

}  // namespace
}  // namespace firecrest::test
