#include "core/cpu/cpu_backend.h"
#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

Ints random_shape(Random& random, int64_t lowest_rank) {
  Ints shape(random.integer(lowest_rank, 4));
  for (int64_t& size : shape) size = random.integer(0, 15) == 0 ? 0 : random.integer(1, 5);
  if (!shape.empty() && random.integer(0, 2) == 0) shape[random.integer(0, std::ssize(shape) - 1)] = 70;
  return shape;
}

constexpr DType tried_dtypes[] = {DType::float32, DType::int32, DType::int64, DType::uint8};

TEST(LongTailSteps, MovesMatch) {
  Random random;
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const auto make = [&](Ints shape) {
      return random.tensor(std::move(shape), tried_dtypes[trial % 4], 1, 99);
    };
    Ints shape = random_shape(random, 2);
    const Tensor x = make(shape);
    const int64_t k = trial < 4 ? (trial % 2 == 0 ? INT64_MIN : INT64_MAX) : random.integer(-6, 6);
    EXPECT_TRUE(tuned_matches_reference({"Trilu", {x, int64s({}, {k})}, {{"upper", trial / 2 % 2}}}, exact));
    const int64_t axis = random.integer(1, std::ssize(shape) - 1);
    EXPECT_TRUE(tuned_matches_reference(
        {"OneHot",
         {random.tensor(shape, tried_dtypes[trial % 3], -5, 5), int64s({4}), make({2})},
         {{"axis", trial % 3 - 1}}},
        exact));

    const int64_t room = random.integer(0, shape[axis]);
    shape[axis] -= room;
    const bool wraps = trial % 3 == 0;
    const Tensor starts = random.tensor({shape[0]}, DType::int64, 0, wraps ? 99 : static_cast<double>(room));
    EXPECT_TRUE(tuned_matches_reference({"TensorScatter",
                                         {x, make(shape), starts},
                                         {{"axis", axis}, {"mode", wraps ? "circular" : "linear"}}},
                                        exact));

    const int64_t block = random.integer(1, 3);
    const int64_t size = random.integer(0, 9);
    EXPECT_TRUE(tuned_matches_reference({"DepthToSpace",
                                         {make({2, 3 * block * block, 2, size})},
                                         {{"blocksize", block}, {"mode", wraps ? "CRD" : "DCR"}}},
                                        exact));
    EXPECT_TRUE(tuned_matches_reference(
        {"SpaceToDepth", {make({2, 3, 2 * block, size * block})}, {{"blocksize", block}}}, exact));
  }
}

TEST(LongTailSteps, SumsAndNormsMatch) {
  Random random;
  for (int trial = 0; trial < 36; ++trial) {
    SCOPED_TRACE(trial);
    Ints shape = random_shape(random, 2);
    const Tensor axis = int64s({}, {random.integer(-1, std::ssize(shape) - 1)});
    EXPECT_TRUE(tuned_matches_reference({"CumSum",
                                         {random.tensor(shape, tried_dtypes[trial % 3], -99, 99), axis},
                                         {{"exclusive", trial % 2}, {"reverse", trial / 2 % 2}}},
                                        exact));
    const int64_t groups = random.integer(1, 3);
    shape[1] *= groups;
    const std::vector<Operand> operands = {random.tensor(shape, DType::float32, 99, 101),
                                           random.tensor({shape[1]}), random.tensor({shape[1]})};
    EXPECT_TRUE(tuned_matches_reference({"InstanceNormalization", operands}));
    EXPECT_TRUE(tuned_matches_reference({"GroupNormalization", operands, {{"num_groups", groups}}}));
    EXPECT_TRUE(tuned_matches_reference(
        {"LRN",
         {random.tensor(shape)},
         {{"size", random.integer(1, 6)}, {"alpha", 3.0F}, {"beta", static_cast<float>(trial % 4) / 4}}}));
  }
  EXPECT_TRUE(tuned_matches_reference({"LpNormalization", {random.tensor({3, 50})}}));
  EXPECT_TRUE(tuned_matches_reference({"GlobalLpPool", {random.tensor({2, 3, 5, 5})}}));
}

TEST(LongTailSteps, RandomDrawsAreThoseOfTheReference) {
  for (const std::string_view type : {"RandomNormalLike", "RandomUniformLike"}) {
    const bool is_normal = type == "RandomNormalLike";
    const OperatorCase drawing = {
        type,
        {Random().tensor({3, 7000})},
        {{"seed", 2.0F}, {is_normal ? "scale" : "high", 3.0F}, {is_normal ? "mean" : "low", -1.0F}}};
    Session reference(graph_of(drawing, false), nullptr, false);
    Session tuned(graph_of(drawing, false), make_cpu_backend(3), true);
    EXPECT_EQ(tuned.stats().reference_steps, 0U);
    for (int turn = 0; turn < 2; ++turn)
      EXPECT_TRUE(is_close(run(tuned, feeds_of(drawing))[0], run(reference, feeds_of(drawing))[0], exact))
          << type;
  }
}

/// Checks with static and with symbolic shapes that the passes leave no reference kernel, and the same
/// result.
void expect_tuned_after_passes(const OperatorCase& test_case) {
  const Tensor expected = result_of(test_case);
  for (const bool is_static : {true, false}) {
    Session tuned(graph_of(test_case, is_static), make_cpu_backend(1), true);
    if (expected.dtype() == DType::float32) {
      EXPECT_EQ(tuned.stats().reference_steps, 0U);
    }
    EXPECT_TRUE(is_close(run(tuned, feeds_of(test_case))[0], expected, {1e-4, 1e-5}));
  }
}

TEST(LongTailSteps, LpPoolEndsOnTunedKernels) {
  expect_tuned_after_passes({"LpPool",
                             {Random().tensor({1, 5, 8, 8})},
                             {{"kernel_shape", Ints{3, 3}}, {"strides", Ints{2, 2}}, {"ceil_mode", 1}}});
}

TEST(LongTailSteps, EinsumTakesSeveralDiagonalsOfOneInput) {
  expect_tuned_after_passes({"Einsum", {Random().tensor({2, 3, 2, 3, 3})}, {{"equation", "ababb->ba"}}});
}

TEST(LongTailSteps, RandomEinsumsBecomeTunedProducts) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    const Ints sizes = {2, 3, trial % 10 == 0 ? 0 : 4, 2};
    std::string equation;
    std::vector<Operand> operands(random.integer(1, 3));
    for (Operand& operand : operands) {
      const int64_t broadcast_label = random.integer(0, 9);
      Ints shape(random.integer(0, 3));
      if (&operand != operands.data()) equation += ',';
      for (int64_t& size : shape) {
        const int64_t label = random.integer(0, 3);
        equation += static_cast<char>('a' + label);
        size = label == broadcast_label ? 1 : sizes[label];
      }
      equation += "...";
      if (random.integer(0, 3) == 0) shape.push_back(random.integer(0, 1) * 2 + 1);
      operand = trial % 7 == 0 ? random.tensor(shape, DType::int8, -99, 99) : random.tensor(shape);
      operand.is_constant = &operand == operands.data() && operands.size() > 1 && trial % 4 == 0;
    }
    std::string output = "->...";
    for (const char label : {'c', 'a', 'd', 'b'}) {
      if (equation.find(label) != std::string::npos && random.integer(0, 1) == 0) output += label;
    }
    if (trial % 5 != 0) equation += output;
    SCOPED_TRACE(equation);
    expect_tuned_after_passes({"Einsum", operands, {{"equation", equation}}});
  }
}

}  // namespace
}  // namespace firecrest::test
