#include <array>
#include <bit>

#include "core/kernels/block_weights.h"
#include "core/kernels/dot_filters.h"
#include "tests/support/tensors.h"

// WebAssembly runs these in the form that this machine has. Natively each form is imitated.

namespace firecrest::test {
namespace {

using simd::ByteDot;

std::vector<ByteDot> forms() {
#ifdef __EMSCRIPTEN__
  if (simd::probe_byte_dot() == ByteDot::none) return {};
  return {simd::probe_byte_dot()};
#else
  return {ByteDot::unsigned_pairs, ByteDot::unsigned_quads, ByteDot::signed_quads};
#endif
}

TEST(DotFilters, SumsAreExactWhereWeightsAndBytesAreExtreme) {
  constexpr size_t depth = 203;
  constexpr size_t columns = 11;
  constexpr size_t rows = 7;
  Random random;
  const Tensor weights = random.tensor({depth, columns}, DType::int8, -40, 40);
  const std::span<int8_t> w = weights.elements<int8_t>();
  std::fill_n(w.begin(), 4 * columns, 127);
  std::fill_n(w.end() - 3 * columns, 3 * columns, -128);
  const Tensor zero_points = random.tensor({columns}, DType::int8, -20, 20);
  const Tensor x = random.tensor({rows, depth}, DType::uint8, 0, 255);
  std::fill_n(x.elements<uint8_t>().begin(), depth, 255);
  constexpr int x_zero = 3;

  for (const ByteDot form : forms()) {
    const std::optional<DotFilters> filters = DotFilters::pack(
        {.count = columns, .channels = depth, .filter_stride = 1, .channel_stride = columns},
        weights.elements<uint8_t>().data(), {true, zero_points.elements<uint8_t>().data(), columns}, form);
    ASSERT_TRUE(filters.has_value());
    const Tensor image = copy_of(x.view());
    for (uint8_t& byte : image.elements<uint8_t>()) byte ^= filters->flip();
    std::vector<int32_t> offsets(columns);
    filters->take_off_zero_point(x_zero, offsets);
    std::vector<size_t> corners(rows);
    for (size_t row = 0; row < rows; ++row) corners[row] = row * depth;
    const size_t run_starts[] = {0};
    for (size_t column = 0; column < columns; ++column) {
      PanelSums sums[rows];
      filters->sum(image.elements<uint8_t>().data(), corners, run_starts, column / 8, sums);
      for (size_t row = 0; row < rows; ++row) {
        int32_t expected = 0;
        for (size_t k = 0; k < depth; ++k) {
          expected += (x.elements<uint8_t>()[row * depth + k] - x_zero) *
                      (w[k * columns + column] - zero_points.elements<int8_t>()[column]);
        }
        const uint32_t sum = std::bit_cast<std::array<uint32_t, 8>>(sums[row])[column % 8];
        EXPECT_EQ(static_cast<int32_t>(sum + offsets[column]), expected) << static_cast<int>(form);
      }
    }
  }
}

TEST(DotFilters, DeclinesWeightsThatWouldSaturateEverywhere) {
  const std::vector<uint8_t> weights(64, 127);
  EXPECT_FALSE(DotFilters::pack({.count = 8, .channels = 8, .filter_stride = 1, .channel_stride = 8},
                                weights.data(), {true}, ByteDot::unsigned_pairs));
}

TEST(BlockWeights, OneRowIsAsPreciseInIntegersAsInFloats) {
  constexpr size_t depth = 150;
  constexpr size_t columns = 8;
  Random random;
  std::vector<ByteDot> all_forms = forms();
  all_forms.push_back(ByteDot::none);
  for (const size_t bits : {4, 8}) {
    for (const size_t block_size : {16, 32, 48, 128}) {
      const auto blocks = static_cast<int64_t>(pieces(depth, block_size));
      const Tensor fields =
          random.tensor({columns, blocks, static_cast<int64_t>(block_size)}, DType::uint8, 0, 255);
      // The largest sums that there can be.
      std::fill_n(fields.elements<uint8_t>().begin(), block_size, 255);
      const Tensor a = random.tensor({depth});
      std::fill_n(a.elements<float>().begin(), 32, 1.0F);
      a.elements<float>()[100] = -30;
      const Tensor scales = random.tensor({columns, blocks});
      const BlockedRows rows{.length = depth,
                             .block_size = block_size,
                             .values = {fields.view().data, bits},
                             .value_stride = static_cast<size_t>(blocks) * block_size,
                             .scales = scales.elements<float>().data(),
                             .usual_zero_point = static_cast<float>(1 << (bits - 1))};
      for (const ByteDot form : all_forms) {
        const BlockWeights weights(rows, columns, form);
        std::vector<float> prepared(weights.prepared_size());
        ASSERT_TRUE(weights.prepare_row(a.elements<float>().data(), prepared.data()));
        float result[columns];
        weights.multiply_row(prepared.data(), nullptr, 0, result);
        for (size_t column = 0; column < columns; ++column) {
          float column_weights[depth];
          dequantize_row(rows, column, column_weights);
          double expected = 0;
          double magnitude = 0;
          for (size_t k = 0; k < depth; ++k) {
            expected += double{column_weights[k]} * a.elements<float>()[k];
            magnitude += std::abs(column_weights[k] * a.elements<float>()[k]);
          }
          EXPECT_NEAR(result[column], expected, 2e-6 * magnitude)
              << bits << " bits, form " << static_cast<int>(form);
        }
      }
    }
  }
}

}  // namespace
}  // namespace firecrest::test
