#include "core/kernels/panel.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

// The sums and the operands fill the 15 vector registers that engines hand out on x86-64. A product that is
// rounded on its own takes one more.
#if defined(__wasm__) && !defined(__wasm_relaxed_simd__)
constexpr size_t tile_rows = max_tile_rows - 1;
#else
constexpr size_t tile_rows = max_tile_rows;
#endif

[[gnu::always_inline]] inline void add_product(float factor, PanelRow row, PanelRow& sums) {
  const F32x4 factors = simd::splat(factor);
  sums.low = simd::multiply_add(factors, row.low, sums.low);
  simd::pin(sums.low);
  sums.high = simd::multiply_add(factors, row.high, sums.high);
  simd::pin(sums.high);
}

/// Takes whole panels only. Unrolling the inner loop would let binaryen reorder it, and so undo the pins.
/// WebAssembly cannot prefetch. A slow walk over what is `ahead` makes the processor do it, between the sums.
template <size_t Rows, bool ReadsAhead>
void multiply_whole_panels(const float* const* starts, const Panels& panels, const ProductOutput& output,
                           [[maybe_unused]] const volatile float* ahead) {
  const float* panel = panels.data;
  for (size_t column = 0; column < panels.columns; column += panel_columns, panel += panels.stride) {
    PanelRow sums[Rows];
    std::fill_n(sums, Rows, output.bias ? load_row(output.bias + column) : PanelRow{});
    for (size_t run = 0; run < panels.runs; ++run) {
      const float* a[Rows];
      std::copy_n(starts + run * max_tile_rows, Rows, a);
      const float* b = panel + run * panels.run_stride;
#pragma GCC unroll 1
      for (const float* end = b + panels.run_length * panel_columns; b != end; b += panel_columns) {
        simd::pin(b);
        if constexpr (ReadsAhead) std::ignore = +*ahead++;
        const PanelRow weights = load_row(b);
#pragma GCC unroll 6
        for (size_t row = 0; row < Rows; ++row) add_product(*a[row]++, weights, sums[row]);
      }
    }
    const ProductOutput into = output;
#pragma GCC unroll 6
    for (size_t row = 0; row < Rows; ++row) into.write(row * into.stride + column, panel_columns, sums[row]);
  }
}

template <size_t FewestRows, bool ReadsAhead, size_t... Index>
constexpr auto list_kernels(std::index_sequence<Index...>) {
  return std::array{multiply_whole_panels<FewestRows + Index, ReadsAhead>...};
}
constexpr auto kernels = list_kernels<1, false>(std::make_index_sequence<tile_rows>());

/// Only the last tiles of a band have fewer rows.
constexpr size_t busy_rows = tile_rows - 1;
constexpr auto kernels_reading_ahead =
    list_kernels<busy_rows, true>(std::make_index_sequence<tile_rows - busy_rows + 1>());

[[gnu::noinline]] void multiply_narrow_panel(const float* const* starts, size_t rows, Panels panel,
                                             const ProductOutput& output) {
  float sums[max_tile_rows * panel_columns];
  const size_t width = std::exchange(panel.columns, panel_columns);
  kernels[rows - 1](starts, panel, {sums, panel_columns, output.bias}, nullptr);
#pragma GCC unroll 1
  for (size_t row = 0; row < rows; ++row)
    output.write(row * output.stride, width, load_row(sums + row * panel_columns));
}

constexpr size_t streams = 4;

/// Multiplies one row by `streams` times `count` whole panels.
void multiply_streams(const float* a, size_t count, const Panels& panels, const ProductOutput& output) {
  for (size_t first = 0; first < count; ++first) {
    const float* b[streams];
    PanelRow sums[streams];
    for (size_t i = 0; i < streams; ++i) {
      const size_t panel = i * count + first;
      b[i] = panels.data + panel * panels.stride;
      sums[i] = output.bias ? load_row(output.bias + panel * panel_columns) : PanelRow{};
    }
#pragma GCC unroll 1
    for (const float* factor = a; factor != a + panels.run_length; ++factor) {
      for (size_t i = 0; i < streams; b[i++] += panel_columns) add_product(*factor, load_row(b[i]), sums[i]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < streams; ++i)
      output.write((i * count + first) * panel_columns, panel_columns, sums[i]);
  }
}

Panels without_first(Panels panels, size_t count) {
  panels.data += count * panels.stride;
  panels.columns -= count * panel_columns;
  return panels;
}

}  // namespace

void fill_panel(const float* from, MatrixLayout layout, size_t depth, size_t width, float* into) {
  size_t k = 0;
  if (width == panel_columns && layout.column_stride == 1) {
#pragma GCC unroll 1
    for (; k < depth; ++k) store_row(into + k * panel_columns, width, load_row(from + k * layout.row_stride));
  } else if (width == panel_columns && layout.row_stride == 1) {
    for (; k + lanes <= depth; k += lanes) {
#pragma GCC unroll 1
      for (size_t half = 0; half < panel_columns; half += lanes) {
        F32x4 block[lanes];
        for (size_t i = 0; i < lanes; ++i) block[i] = simd::load(from + layout.offset(k, half + i));
        simd::transpose(block);
        for (size_t i = 0; i < lanes; ++i) simd::store(into + (k + i) * panel_columns + half, block[i]);
      }
    }
  }
  for (; k < depth; ++k) {
    float* row = into + k * panel_columns;
    store_row(row, panel_columns, PanelRow{});
#pragma GCC unroll 1
    for (size_t column = 0; column < width; ++column) row[column] = from[layout.offset(k, column)];
  }
}

size_t next_tile_rows(size_t left) {
  // Fewer than four rows leave the multipliers waiting for their own results, so the last rows are shared
  // out.
  return left >= 3 * tile_rows ? tile_rows : even_piece(left, tile_rows);
}

void multiply_tile(const float* const* starts, size_t rows, const Panels& panels, const ProductOutput& output,
                   size_t tile) {
  const size_t whole = panels.columns / panel_columns;
  if (whole * panel_columns == panels.columns) {
    const size_t share = whole * panels.runs * panels.run_length;
    if (rows < busy_rows || (tile + uint64_t{1}) * share > panels.upcoming_size)
      return kernels[rows - 1](starts, panels, output, nullptr);
    return kernels_reading_ahead[rows - busy_rows](starts, panels, output, panels.upcoming + tile * share);
  }
  Panels first = panels;
  first.columns = whole * panel_columns;
  kernels[rows - 1](starts, first, output, nullptr);
  multiply_narrow_panel(starts, rows, without_first(panels, whole), output.at(0, first.columns));
}

void multiply_rows(const float* a, size_t stride, size_t rows, const Panels& panels,
                   const ProductOutput& output) {
  const float* starts[max_tile_rows] = {a};
  if (rows == 1) {
    const size_t count = panels.columns / (streams * panel_columns);
    multiply_streams(a, count, panels, output);
    return multiply_tile(starts, 1, without_first(panels, streams * count),
                         output.at(0, streams * count * panel_columns));
  }
  for (size_t row = 0, count = 0, tile = 0; row < rows; row += count, ++tile) {
    count = next_tile_rows(rows - row);
#pragma GCC unroll 1
    for (size_t i = 0; i < count; ++i, a += stride) starts[i] = a;
    multiply_tile(starts, count, panels, output.at(row, 0), tile);
  }
}

}  // namespace firecrest
