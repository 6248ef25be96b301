#pragma once

#include <span>
#include <vector>

#include "core/graph/op_def.h"

namespace firecrest {

/// The checked attributes of a TfIdfVectorizer, which must outlive it.
struct NgramPool {
  struct Ngram {
    /// Among the pool's tokens.
    size_t start;
    size_t length;
    size_t column;
  };

  explicit NgramPool(const Attributes& attributes);

  /// Turns the counts of one row into its result.
  void weigh(std::span<float> counts) const;
  /// The largest distance between the tokens of an n-gram in a row of this length.
  size_t widest_step(size_t row_length) const;

  const Attribute& tokens;
  /// Only those of the lengths that count.
  std::vector<Ngram> ngrams;
  size_t columns = 0;

 private:
  /// By column; empty where there are none.
  Floats weights_;
  int64_t max_skip_;
  bool only_presence_;
};

}  // namespace firecrest
