#include "core/kernels/attention_tile.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/kernels/panel.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

/// With their values, about what the first-level cache holds.
constexpr size_t block_keys = 64;
/// Up to so many queries are taken one at a time, since most lanes of a panel would be idle.
constexpr size_t few_queries = 2;
/// How much of a value one such query sums at once.
constexpr size_t strip = 4 * lanes;

size_t tiles_per_head(const Attention& attention) {
  return (attention.queries.rows * attention.group() + panel_columns - 1) / panel_columns;
}

size_t padded_value_size(const Attention& attention) {
  return (attention.values.size + strip - 1) / strip * strip;
}

float dot(const float* a, const float* b, size_t size) {
  F32x4 sum{};
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) sum = simd::multiply_add(simd::load(a + i), simd::load(b + i), sum);
  if (i < size) sum += simd::load_first(a + i, size - i) * simd::load_first(b + i, size - i);
  return simd::sum_of_lanes(sum);
}

/// Each query is a column of the panels. So the keys and the values are read where they lie, as the
/// left-hand sides of both products, and the softmax never adds across lanes.
class Tile {
 public:
  Tile(const Attention& attention, size_t tile, std::byte* scratch)
      : a_(attention),
        sequence_(tile / tiles_per_head(a_) / a_.keys.heads),
        key_head_(tile / tiles_per_head(a_) % a_.keys.heads),
        first_(tile % tiles_per_head(a_) * panel_columns),
        width_(std::min(panel_columns, a_.queries.rows * a_.group() - first_)),
        scores_(reinterpret_cast<float*>(scratch)),
        queries_(scores_ + block_keys * panel_columns),
        sums_(queries_ + a_.queries.size * panel_columns) {
    std::fill(scores_, sums_ + padded_value_size(a_) * panel_columns, 0.0F);
#pragma GCC unroll 1
    for (size_t lane = 0; lane < width_; ++lane) {
      const Attention::KeyRange range = a_.visible_keys(sequence_, query(lane));
      begins_[lane] = range.begin;
      ends_[lane] = range.end;
      const float sink = a_.sinks ? a_.sinks[head(lane)] : a_.has_sink ? 0 : -INFINITY;
      // Finite, so that subtracting it from a hidden key's score gives no NaN.
      largest_[lane] = std::max(sink, -FLT_MAX);
      totals_[lane] = sink == -INFINITY ? 0 : 1;
      const float* from = row_of(a_.queries.ready, lane);
#pragma GCC unroll 1
      for (size_t i = 0; i < a_.queries.size; ++i) queries_[i * panel_columns + lane] = from[i];
    }
  }

  void run() {
    const bool shows_products = a_.score_stage == ScoreStage::products;
    // Later queries see later keys.
    const size_t end = shows_products ? a_.keys.capacity : ends_[width_ - 1];
    if (a_.score_stage != ScoreStage::none) {
      for (size_t lane = 0; lane < width_; ++lane)
        std::fill_n(row_of(a_.scores, lane), a_.scores.row_stride, -INFINITY);
    }
    for (size_t key = shows_products ? 0 : begins_[0]; key < end; key += block_keys) {
      size_t count = std::min(block_keys, end - key);
      multiply_keys(key, count);
      if (shows_products) {
        show_scores(key, count);
        count = std::clamp<size_t>(ends_[width_ - 1], key, key + count) - key;
      }
      cap_and_mask(key, count);
      if (a_.score_stage > ScoreStage::products) show_scores(key, count);
      add_values(key, count, weigh(count));
    }
    finish();
  }

 private:
  size_t query(size_t lane) const { return (first_ + lane) / a_.group(); }
  size_t head(size_t lane) const { return key_head_ * a_.group() + (first_ + lane) % a_.group(); }
  [[gnu::noinline]] float* row_of(const HeadRows& rows, size_t lane) const {
    return rows.at(sequence_, head(lane), query(lane));
  }
  bool is_narrow() const { return width_ <= few_queries; }
  /// The lanes that are worked on: one vector or both.
  size_t used_lanes() const { return width_ <= lanes ? lanes : panel_columns; }

  void multiply_keys(size_t first_key, size_t count) {
    const float* keys = a_.keys.ready.at(sequence_, key_head_, first_key);
    const size_t stride = a_.keys.ready.row_stride;
    if (is_narrow()) {
      for (size_t lane = 0; lane < width_; ++lane) {
        const float* from = row_of(a_.queries.ready, lane);
        for (size_t key = 0; key < count; ++key)
          scores_[key * panel_columns + lane] = dot(from, keys + key * stride, a_.keys.size);
      }
    } else {
      multiply_by_panel(keys, {stride, 1}, count, {queries_, a_.keys.size}, false, scores_, panel_columns);
    }
    const F32x4 scale = simd::splat(a_.scale);
    for (float* at = scores_; at != scores_ + count * panel_columns; at += lanes)
      simd::store(at, simd::load(at) * scale);
  }

  [[gnu::noinline]] void show_scores(size_t first_key, size_t count) const {
    for (size_t lane = 0; lane < width_; ++lane) {
      float* into = row_of(a_.scores, lane) + first_key;
#pragma GCC unroll 1
      for (size_t key = 0; key < count; ++key) into[key] = scores_[key * panel_columns + lane];
    }
  }

  void cap_and_mask(size_t first_key, size_t count) {
    if (const float cap = a_.softcap; cap > 0) {
      for (float* at = scores_; at != scores_ + count * panel_columns; at += lanes)
        simd::store(at, simd::tanh(simd::load(at) / cap) * cap);
    }
#pragma GCC unroll 1
    for (size_t lane = 0; lane < width_; ++lane) {
      const size_t begin = std::clamp<size_t>(begins_[lane], first_key, first_key + count) - first_key;
      const size_t end = std::clamp<size_t>(ends_[lane], first_key, first_key + count) - first_key;
      a_.add_masks(sequence_, head(lane), query(lane), first_key, end, scores_ + lane, panel_columns);
#pragma GCC unroll 1
      for (size_t key = 0; key < begin; ++key) scores_[key * panel_columns + lane] = -INFINITY;
#pragma GCC unroll 1
      for (size_t key = end; key < count; ++key) scores_[key * panel_columns + lane] = -INFINITY;
    }
  }

  /// Turns the scores into weights, and returns the factor by which all earlier weights shrink.
  PanelRow weigh(size_t count) {
    float shrinking[panel_columns] = {};
#pragma GCC unroll 1
    for (size_t lane = 0; lane < used_lanes(); lane += lanes) {
      float* const end = scores_ + count * panel_columns + lane;
      const F32x4 before = simd::load(largest_ + lane);
      F32x4 largest = before;
      for (const float* at = scores_ + lane; at != end; at += panel_columns)
        largest = simd::at_least(largest, simd::load(at));
      const F32x4 factor = simd::exp_of_nonpositive(before - largest);
      F32x4 total{};
      for (float* at = scores_ + lane; at != end; at += panel_columns) {
        const F32x4 weight = simd::exp_of_nonpositive(simd::load(at) - largest);
        simd::store(at, weight);
        total += weight;
      }
      simd::store(largest_ + lane, largest);
      simd::store(totals_ + lane, simd::multiply_add(simd::load(totals_ + lane), factor, total));
      simd::store(shrinking + lane, factor);
    }
    return load_row(shrinking, panel_columns);
  }

  void add_values(size_t first_key, size_t count, PanelRow shrinking) {
    const float* values = a_.values.ready.at(sequence_, key_head_, first_key);
    const size_t stride = a_.values.ready.row_stride;
    const size_t size = a_.values.size;
    if (!is_narrow()) {
      for (float* at = sums_; at != sums_ + size * panel_columns; at += panel_columns) {
        const PanelRow sum = load_row(at, panel_columns);
        store_row(at, panel_columns, {sum.low * shrinking.low, sum.high * shrinking.high});
      }
      return multiply_by_panel(values, {1, stride}, size, {scores_, count}, true, sums_, panel_columns);
    }
    float* into = sums_;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < width_; ++lane) {
      for (size_t i = 0; i < size; i += strip, into += strip) {
        F32x4 sums[4];
        for (size_t part = 0; part < 4; ++part)
          sums[part] = simd::load(into + part * lanes) * shrinking.low[lane];
        for (size_t key = 0; key < count; ++key) {
          const F32x4 weight = simd::splat(scores_[key * panel_columns + lane]);
          for (size_t part = 0; part < 4; ++part)
            sums[part] =
                simd::multiply_add(weight, simd::load(values + key * stride + i + part * lanes), sums[part]);
        }
        for (size_t part = 0; part < 4; ++part) simd::store(into + part * lanes, sums[part]);
      }
    }
  }

  void finish() const {
#pragma GCC unroll 1
    for (size_t lane = 0; lane < width_; ++lane) {
      const float factor = totals_[lane] == 0 && a_.zeroes_blind_queries ? 0 : 1 / totals_[lane];
      const float* from = sums_ + (is_narrow() ? lane * padded_value_size(a_) : lane);
      const size_t step = is_narrow() ? 1 : panel_columns;
      float* into = row_of(a_.result, lane);
#pragma GCC unroll 1
      for (size_t i = 0; i < a_.values.size; ++i) into[i] = from[i * step] * factor;
      if (a_.score_stage != ScoreStage::weights) continue;
      float* weights = row_of(a_.scores, lane);
#pragma GCC unroll 1
      for (size_t key = 0; key < a_.scores.row_stride; ++key)
        weights[key] = std::exp(weights[key] - largest_[lane]) * factor;
    }
  }

  const Attention& a_;
  size_t sequence_;
  size_t key_head_;
  /// Of the queries that share this head of the keys, counted by token and then by head.
  size_t first_;
  size_t width_;
  /// Panels with a row for each key of a block, each element of a query, and each element of a value. In a
  /// narrow tile the sums of each query lie together instead.
  float* scores_;
  float* queries_;
  float* sums_;
  size_t begins_[panel_columns] = {};
  size_t ends_[panel_columns] = {};
  /// The largest score so far, and the sum of the weights relative to it.
  float largest_[panel_columns] = {};
  float totals_[panel_columns] = {};
};

}  // namespace

size_t attention_tile_count(const Attention& attention) {
  return attention.batch * attention.keys.heads * tiles_per_head(attention);
}

size_t attention_tile_scratch_bytes(const Attention& attention) {
  return (block_keys + attention.queries.size + padded_value_size(attention)) * sizeof(PanelRow);
}

void attend_tile(const Attention& attention, size_t tile, std::byte* scratch) {
  Tile(attention, tile, scratch).run();
}

}  // namespace firecrest
