#include "core/kernels/attention_bands.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "core/base/tensor.h"
#include "core/kernels/copy_floats.h"
#include "core/kernels/panel.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// Enough to repay the work for each row of a block, and for making panels of a block.
constexpr size_t max_block_keys = 256;
constexpr size_t max_band_rows = 32 * max_tile_rows;
/// How much of a value a single query sums at once. A `Buffer`'s padding allows no more.
constexpr size_t strip = 4 * lanes;

/// Writes one query's products with `count` keys, and up to three more.
void multiply_query(const float* query, const float* keys, size_t stride, size_t count, size_t size,
                    float* into) {
  const size_t whole = size / lanes * lanes;
  for (size_t first = 0; first < count; first += lanes) {
    const float* key[lanes];
    for (size_t j = 0; j < lanes; ++j) key[j] = keys + std::min(first + j, count - 1) * stride;
    F32x4 sums[lanes] = {};
#pragma GCC unroll 1
    for (size_t i = 0; i < whole; i += lanes) {
      for (size_t j = 0; j < lanes; ++j)
        sums[j] = simd::multiply_add(simd::load(query + i), simd::load(key[j] + i), sums[j]);
    }
    simd::transpose(sums);
    F32x4 products = (sums[0] + sums[1]) + (sums[2] + sums[3]);
#pragma GCC unroll 1
    for (size_t i = whole; i < size; ++i)
      products += F32x4{key[0][i], key[1][i], key[2][i], key[3][i]} * query[i];
    simd::store(into + first, products);
  }
}

/// Adds `count` weighted values to one query's sums, in whole strips.
void add_weighted(const float* weights, const float* values, size_t stride, size_t count, size_t size,
                  float* into) {
  for (size_t i = 0; i < size; i += strip) {
    F32x4 sums[4];
    for (size_t part = 0; part < 4; ++part) sums[part] = simd::load(into + i + part * lanes);
    const float* value = values + i;
#pragma GCC unroll 1
    for (size_t key = 0; key < count; ++key, value += stride) {
      for (size_t part = 0; part < 4; ++part)
        sums[part] =
            simd::multiply_add(simd::splat(weights[key]), simd::load(value + part * lanes), sums[part]);
    }
    for (size_t part = 0; part < 4; ++part) simd::store(into + i + part * lanes, sums[part]);
  }
}

/// In whole vectors.
[[gnu::noinline]] void scale_row(float* row, size_t count, float factor) {
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += lanes) simd::store(row + i, simd::load(row + i) * factor);
}

/// The largest score so far, and the sum of the weights relative to it.
struct RunningSoftmax {
  /// Finite, so that subtracting it from a hidden key's score gives no NaN.
  float largest = -FLT_MAX;
  float total = 0;

  /// Turns whole panels of scores into weights, and returns the factor by which all earlier weights shrink.
  float weigh(float* scores, size_t count) {
    PanelRow maxima = {simd::splat(largest), simd::splat(largest)};
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i += panel_columns) {
      const PanelRow row = load_row(scores + i);
      maxima = {simd::at_least(maxima.low, row.low), simd::at_least(maxima.high, row.high)};
    }
    const float before = std::exchange(largest, simd::largest_lane(simd::at_least(maxima.low, maxima.high)));
    const F32x4 shift = simd::splat(largest);
    F32x4 sums{};
#pragma GCC unroll 1
    for (float* at = scores; at < scores + count; at += lanes) {
      const F32x4 weights = simd::exp_of_nonpositive(simd::load(at) - shift);
      simd::store(at, weights);
      sums += weights;
    }
    const float factor = before == largest ? 1 : total == 0 ? 0 : std::exp(before - largest);
    total = total * factor + simd::sum_of_lanes(sums);
    return factor;
  }
};

}  // namespace

class AttentionBands::Band {
 public:
  Band(const AttentionBands& bands, size_t band, std::byte* scratch)
      : a_(bands.attention_), block_keys_(bands.block_keys_), sums_stride_(round_up(a_.values.size, strip)) {
    const size_t head_bands = pieces(bands.rows_, bands.band_rows_);
    sequence_ = band / head_bands / a_.keys.heads;
    key_head_ = band / head_bands % a_.keys.heads;
    const size_t first = band % head_bands * bands.band_rows_;
    count_ = std::min(bands.band_rows_, bands.rows_ - first);
    scores_ = reinterpret_cast<float*>(scratch);
    keys_ = scores_ + max_tile_rows * block_keys_;
    values_ = keys_ + a_.keys.size * block_keys_;
    sums_ = values_ + sums_stride_ * block_keys_;
    zero_floats(count_ * sums_stride_, sums_);
#pragma GCC unroll 1
    for (size_t i = 0; i < count_; ++i) {
      Row& row = rows_[i];
      row.query = (first + i) / a_.group();
      row.head = key_head_ * a_.group() + (first + i) % a_.group();
      row.keys = a_.visible_keys(sequence_, row.query);
      const float sink = a_.sinks ? a_.sinks[row.head] : a_.has_sink ? 0 : -INFINITY;
      row.softmax = {std::max(sink, -FLT_MAX), sink == -INFINITY ? 0.0F : 1.0F};
      if (a_.score_stage != ScoreStage::none)
        std::fill_n(place(a_.scores, row), a_.scores.row_stride, -INFINITY);
    }
  }

  void run() {
    const auto [begin, end] = keys_for(0, count_);
    for (size_t key = begin; key < end; key += block_keys_) {
      const size_t count = std::min(block_keys_, end - key);
      if (has_panels()) fill_panels(key, count);
      for (size_t row = 0, rows = 0; row < count_; row += rows) {
        rows = next_tile_rows(count_ - row);
        const auto [tile_begin, tile_end] = keys_for(row, rows);
        if (tile_begin < key + count && tile_end > key)
          attend_tile(row, rows, key, std::min(count, tile_end - key));
      }
    }
    for (size_t row = 0; row < count_; ++row) finish(rows_[row], sums_ + row * sums_stride_);
  }

 private:
  struct Row {
    size_t query;
    size_t head;
    Attention::KeyRange keys;
    RunningSoftmax softmax;
  };

  /// A few queries are quicker to take one at a time.
  bool has_panels() const { return count_ > max_tile_rows; }
  float* place(const HeadRows& rows, const Row& row) const { return rows.at(sequence_, row.head, row.query); }
  const float* key_at(size_t key) const { return a_.keys.ready.at(sequence_, key_head_, key); }
  const float* value_at(size_t key) const { return a_.values.ready.at(sequence_, key_head_, key); }

  std::pair<size_t, size_t> keys_for(size_t first_row, size_t rows) const {
    if (a_.score_stage == ScoreStage::products || a_.score_stage == ScoreStage::capped)
      return {0, a_.keys.capacity};
    // Later queries see later keys.
    return {rows_[first_row].keys.begin, rows_[first_row + rows - 1].keys.end};
  }

  void fill_panels(size_t first_key, size_t count) const {
    for (size_t key = 0; key < count; key += panel_columns) {
      fill_panel(key_at(first_key + key), {1, a_.keys.ready.row_stride}, a_.keys.size,
                 std::min(panel_columns, count - key), keys_ + key * a_.keys.size);
    }
    // What follows a value is read too, and its sums are never used.
    for (size_t i = 0; i < a_.values.size; i += panel_columns) {
      fill_panel(value_at(first_key) + i, {a_.values.ready.row_stride, 1}, count, panel_columns,
                 values_ + i * block_keys_);
    }
  }

  void attend_tile(size_t first_row, size_t rows, size_t first_key, size_t count) {
    const size_t size = a_.keys.size;
    const float* starts[max_tile_rows];
    for (size_t i = 0; i < rows; ++i) {
      starts[i] = place(a_.queries.ready, rows_[first_row + i]);
      if (!has_panels())
        multiply_query(starts[i], key_at(first_key), a_.keys.ready.row_stride, count, size,
                       scores_ + i * block_keys_);
    }
    if (has_panels()) {
      multiply_tile(starts, rows, {keys_, round_up(count, panel_columns), size, 1, size * panel_columns},
                    {scores_, block_keys_});
    }

    float* sums = sums_ + first_row * sums_stride_;
    const size_t last_end = rows_[first_row + rows - 1].keys.end;
    const size_t seen = std::clamp(last_end, first_key, first_key + count) - first_key;
    for (size_t i = 0; i < rows; ++i) {
      Row& row = rows_[first_row + i];
      float* scores = scores_ + i * block_keys_;
      adjust_scores(row, first_key, count, scores);
      const float shrinking = row.softmax.weigh(scores, seen);
      if (shrinking != 1) scale_row(sums + i * sums_stride_, a_.values.size, shrinking);
      starts[i] = scores;
      if (!has_panels())
        add_weighted(scores, value_at(first_key), a_.values.ready.row_stride, seen, a_.values.size,
                     sums + i * sums_stride_);
    }
    if (has_panels()) {
      multiply_tile(starts, rows,
                    {values_, round_up(a_.values.size, panel_columns), seen, 1, block_keys_ * panel_columns},
                    {sums, sums_stride_, nullptr, sums});
    }
  }

  /// Scales, caps and masks them, and hides those that fill up the last panel.
  void adjust_scores(const Row& row, size_t first_key, size_t count, float* scores) const {
    if (a_.scale != 1) scale_row(scores, count, a_.scale);
    if (a_.score_stage == ScoreStage::products) copy_floats(scores, count, place(a_.scores, row) + first_key);
    if (const float cap = a_.softcap; cap > 0) {
#pragma GCC unroll 1
      for (float* at = scores; at < scores + count; at += lanes)
        simd::store(at, simd::tanh(simd::load(at) / cap) * cap);
    }
    if (a_.score_stage == ScoreStage::capped) copy_floats(scores, count, place(a_.scores, row) + first_key);
    const size_t begin = std::clamp<size_t>(row.keys.begin, first_key, first_key + count) - first_key;
    const size_t end = std::clamp<size_t>(row.keys.end, first_key, first_key + count) - first_key;
    a_.apply_masks(sequence_, row.head, row.query, first_key, end, scores);
#pragma GCC unroll 1
    for (size_t key = 0; key < begin; ++key) scores[key] = -INFINITY;
#pragma GCC unroll 1
    for (size_t key = end; key < round_up(count, panel_columns); ++key) scores[key] = -INFINITY;
    if (a_.score_stage > ScoreStage::capped) copy_floats(scores, count, place(a_.scores, row) + first_key);
  }

  void finish(const Row& row, float* sums) const {
    const auto [largest, total] = row.softmax;
    const bool is_zero = a_.gives_zeros(total);
    if (is_zero && (total != 0 || !a_.zeroes_nan_weights)) zero_floats(a_.values.size, sums);
    if (is_zero && total != 0) {
      // The weights were NaN. The zeros that take their place still carry a NaN or an infinity of the values.
      constexpr float zero = 0;
#pragma GCC unroll 1
      for (size_t key = 0; key < a_.values.rows; ++key)
        add_weighted(&zero, value_at(key), 0, 1, a_.values.size, sums);
    }
    const float factor = is_zero ? 0 : 1 / total;
    scale_row(sums, a_.values.size, factor);
    copy_floats(sums, a_.values.size, place(a_.result, row));
    if (a_.score_stage != ScoreStage::weights) return;
    float* weights = place(a_.scores, row);
#pragma GCC unroll 1
    for (size_t key = 0; key < a_.scores.row_stride; ++key)
      weights[key] = std::exp(weights[key] - largest) * factor;
  }

  const Attention& a_;
  size_t block_keys_;
  size_t sums_stride_;
  size_t sequence_;
  size_t key_head_;
  size_t count_;
  /// A tile's scores for a block, that block's keys and values as panels, and the band's weighted sums.
  float* scores_;
  float* keys_;
  float* values_;
  float* sums_;
  Row rows_[max_band_rows];
};

AttentionBands::AttentionBands(const Attention& attention, size_t wanted)
    : attention_(attention), rows_(attention.queries.rows * attention.group()) {
  const size_t heads = std::max<size_t>(attention.batch * attention.keys.heads, 1);
  const size_t tiles = std::max<size_t>(pieces(rows_, max_tile_rows), 1);
  const size_t limit = std::clamp<size_t>(tiles / pieces(wanted, heads), 4, max_band_rows / max_tile_rows);
  band_rows_ = even_piece(tiles, limit) * max_tile_rows;
  block_keys_ =
      round_up(even_piece(std::max<size_t>(attention.keys.capacity, 1), max_block_keys), panel_columns);
}

size_t AttentionBands::count() const {
  return attention_.batch * attention_.keys.heads * pieces(rows_, band_rows_);
}

size_t AttentionBands::cost() const {
  const double cost = 0.5 * std::min(rows_, band_rows_) * attention_.keys.capacity * attention_.keys.size;
  return static_cast<size_t>(std::min(cost, 1e9));
}

size_t AttentionBands::scratch_bytes() const {
  const int64_t value_size = round_up(attention_.values.size, strip);
  const int64_t floats =
      (max_tile_rows + attention_.keys.size + value_size) * block_keys_ + band_rows_ * value_size;
  return byte_size(DType::float32, {&floats, 1});
}

void AttentionBands::attend(size_t band, std::byte* scratch) const { Band(*this, band, scratch).run(); }

}  // namespace firecrest
