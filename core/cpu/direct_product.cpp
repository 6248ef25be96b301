#include "core/cpu/direct_product.h"

#include <algorithm>

namespace firecrest {
namespace {

/// A block of weights is fetched once for a band of pixels, and stays in the second-level cache meanwhile.
constexpr size_t block_bytes = 160 << 10;
constexpr size_t max_band_tiles = 40;
/// Two panels write whole cache lines.
constexpr size_t pair_columns = 2 * panel_columns;

}  // namespace

DirectProduct::DirectProduct(const PackedFilters& filters, const ImageWindow& window, size_t batch,
                             const ThreadPool& pool)
    : pool_(pool),
      convolution_(filters, window),
      shape_(filters.shape()),
      thread_bytes_(convolution_.scratch_bytes()),
      pixels_(batch * window.rows.output * window.columns.output) {
  const size_t tiles = pieces(pixels_, max_tile_rows);
  const size_t pairs = pieces(shape_.count, pair_columns);
  // One row reads each weight once, and several streams of them at a time.
  size_t block_pairs =
      pixels_ == 1 ? pairs : std::max<size_t>(block_bytes / (2 * filters.panel_bytes() + 1), 1);
  size_t band_tiles = max_band_tiles;
  const size_t wanted = pool.size() == 1 ? 1 : pool.size() * (pixels_ == 1 ? 2 : 8);
  const auto blocks = [&] { return pieces(tiles, band_tiles) * shape_.groups * pieces(pairs, block_pairs); };
  // Threads share out the larger operand first, so that each reads less of it.
  while (blocks() < wanted && (block_pairs > 1 || band_tiles > 2)) {
    const bool is_taller =
        std::min(band_tiles, tiles) * max_tile_rows > std::min(block_pairs, pairs) * pair_columns;
    size_t& halved = band_tiles > 2 && (is_taller || block_pairs == 1) ? band_tiles : block_pairs;
    halved = pieces(halved, 2);
  }
  band_pixels_ = even_piece(tiles, band_tiles) * max_tile_rows;
  block_columns_ = even_piece(pairs, block_pairs) * pair_columns;
}

DirectProduct DirectProduct::of_rows(const PackedFilters& filters, size_t rows, const ThreadPool& pool) {
  return {filters, {{}, {}, filters.shape().groups * filters.shape().channels}, rows, pool};
}

void DirectProduct::run(const float* x, const ProductOutput& output, std::byte* scratch) const {
  const size_t group_blocks = pieces(shape_.count, block_columns_);
  const size_t band_blocks = shape_.groups * group_blocks;
  const double work = 0.25 * std::min(band_pixels_, pixels_) * block_columns_ * shape_.channels * shape_.taps;
  pool_.for_each(pieces(pixels_, band_pixels_) * band_blocks, static_cast<size_t>(std::min(work, 1e9)),
                 scratch, thread_bytes_, [&](size_t block, std::byte* own) {
                   const size_t pixel = block / band_blocks * band_pixels_;
                   convolution_.run(x, pixel, std::min(band_pixels_, pixels_ - pixel),
                                    block % band_blocks / group_blocks, block % group_blocks * block_columns_,
                                    block_columns_, output, own);
                 });
}

}  // namespace firecrest
