#pragma once

#include <cstddef>
#include <cstdint>

#include "core/kernels/rotary.h"

// What all attention operators come down to: the queries, keys and values are made ready, and then each
// query takes the softmax of its products with the keys that it sees, as weights of the values.

namespace firecrest {

/// The queries, the keys or the values.
struct AttentionOperand {
  size_t heads = 0;
  size_t size = 0;
  /// The tokens that this run brings, and how they are changed: by [heads, size] or by the rotation.
  HeadRows given;
  size_t rows = 0;
  const float* bias = nullptr;
  bool is_rotated = false;
  /// The tokens of earlier runs, which come first.
  HeadRows past;

  /// Whether `ready` must be filled, and is not simply `given`.
  bool is_copied = false;
  /// Whether `ready` is an output already, and needs no scratch.
  bool is_output = false;
  HeadRows ready;
  /// The rows of `ready`. Those that no token takes are zero.
  size_t capacity = 0;
};

/// An operand that broadcasts to [batch, heads, queries, keys].
struct ScoreMask {
  enum class Kind : uint8_t {
    none,
    /// Floats, which are added.
    bias,
    /// Bools, where false hides the key.
    visibility,
    /// int32, where anything below 1 costs the `penalty`.
    padding,
    /// One int32 for each sequence, from which key on the `penalty` is added.
    length,
    /// Bools, where the `penalty` takes the place of the score if they are true, or if they are false.
    fill_where_set,
    fill_where_clear,
  };

  Kind kind = Kind::none;
  const void* data = nullptr;
  size_t strides[4] = {};
  float penalty = 0;
};

/// The stage at which the scores are an output as well.
enum class ScoreStage : uint8_t { none, products, capped, masked, weights };

struct Attention {
  size_t batch = 0;
  AttentionOperand queries;
  /// Consecutive heads of the queries share one of these.
  AttentionOperand keys;
  AttentionOperand values;
  Rotation rotation;
  HeadRows result;

  /// The rows of each `past`.
  size_t past_rows = 0;
  /// For each sequence, the index of its last key. Only so much of the past is used that the new keys end
  /// there, or none of it in a prompt.
  const int32_t* last_keys = nullptr;
  bool is_prompt = false;
  /// For each sequence, the keys that are not padding. The last query belongs to the last of them.
  const int64_t* key_counts = nullptr;
  /// No query sees more keys than this.
  size_t key_limit = SIZE_MAX;
  bool is_causal = false;
  /// How many keys a query sees up to its own, that included. Negative for all.
  int64_t window = -1;
  /// How many keys a query that is not causal sees past its own. Negative for all.
  int64_t lookahead = -1;
  /// The same for any query.
  int64_t keys_ahead() const { return is_causal ? 0 : lookahead; }

  float scale = 1;
  /// If positive, products are squeezed to within this by tanh before the masks are added.
  float softcap = 0;
  ScoreMask masks[2];
  /// Whether the lowest float hides a key as minus infinity does, and a query that sees no key gives zeros.
  bool zeroes_blind_queries = true;
  /// Whether a query gives zeros where its weights would be NaN for any reason.
  bool zeroes_nan_weights = false;
  /// The score of one more key, whose value is zero: for each head, or else 0.
  bool has_sink = false;
  const float* sinks = nullptr;

  ScoreStage score_stage = ScoreStage::none;
  /// Their `row_stride` is the number of keys that they show.
  HeadRows scores;

  struct KeyRange {
    int32_t begin;
    int32_t end;
  };

  size_t group() const { return queries.heads / keys.heads; }
  /// The rows of the past that a sequence uses.
  int64_t past_of(size_t sequence) const;
  KeyRange visible_keys(size_t sequence, size_t query) const;
  /// For `count` scores, which belong to the keys from `first_key` on.
  void apply_masks(size_t sequence, size_t head, size_t query, size_t first_key, size_t count,
                   float* scores) const;
  /// For a query whose weights have this sum before they are divided by it.
  bool gives_zeros(double total) const {
    return zeroes_nan_weights ? !(total > 0) : zeroes_blind_queries && total == 0;
  }

  /// Gives the operands that are copied their place in `scratch`, which may be null, and returns its bytes.
  size_t place_operands(std::byte* scratch);
  /// Fills one head of an operand that `is_copied`.
  void make_ready(const AttentionOperand& operand, size_t sequence, size_t head) const;
};

}  // namespace firecrest
