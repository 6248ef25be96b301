#include <algorithm>

#include "core/cpu/steps.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/key_index.h"
#include "core/ops/ml_common.h"
#include "core/ops/ngrams.h"

namespace firecrest {
namespace {

/// Walks a trie of the pool from each token, so a row costs the same however large the vocabulary.
class NgramStep final : public Step {
 public:
  explicit NgramStep(const Operator& op) : pool_(op.attributes()) {}

  size_t reshape(const KernelCall& call) override {
    if (!tokens_) build_trie(call.strings);
    return static_cast<size_t>(call.inputs[0].shape.back()) * sizeof(size_t);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const TensorView& x = call.inputs[0];
    const std::span row(reinterpret_cast<size_t*>(scratch), static_cast<size_t>(x.shape.back()));
    const std::span<float> y = call.outputs[0].elements<float>();
    std::ranges::fill(y, 0);
    for (size_t sample = 0; sample < sample_count(x); ++sample) {
      for (size_t index = 0; index < row.size(); ++index)
        row[index] = tokens_->find(x, sample * row.size() + index, call.strings);
      const std::span<float> counts = y.subspan(sample * pool_.columns, pool_.columns);
      for (size_t step = 1; step <= pool_.widest_step(row.size()); ++step) {
        for (size_t start = 0; start < row.size(); ++start) count_from(row.subspan(start), step, counts);
      }
      pool_.weigh(counts);
    }
  }

 private:
  static uint64_t edge(size_t node, size_t token) { return uint64_t{node} << 32 | token; }

  void build_trie(StringTable& strings) {
    const Tensor tokens = as_constant(pool_.tokens, strings).load();
    tokens_.emplace(tokens.view(), strings);
    for (const auto [start, length, column] : pool_.ngrams) {
      size_t node = 0;
      for (size_t index = start; index < start + length; ++index) {
        const uint64_t way = edge(node, tokens_->find(tokens.view(), index, strings));
        node = children_.try_emplace(way, children_.size() + 1).first->second;
      }
      columns_.resize(children_.size() + 1);
      columns_[node].push_back(column);
    }
  }

  void count_from(std::span<const size_t> row, size_t step, std::span<float> counts) const {
    size_t node = 0;
    for (size_t index = 0; index < row.size(); index += step) {
      const auto child = children_.find(edge(node, row[index]));
      if (child == children_.end()) return;
      node = child->second;
      // A single token is the same n-gram at every step.
      if (index == 0 && step > 1) continue;
      for (const size_t column : columns_[node]) ++counts[column];
    }
  }

  NgramPool pool_;
  std::optional<KeyIndex> tokens_;
  std::unordered_map<uint64_t, size_t> children_;
  /// By node: where the n-gram that ends there is counted.
  std::vector<std::vector<size_t>> columns_;
};

}  // namespace

StepPointer make_ngram_step(const Operator& op, const ThreadPool& /*pool*/) {
  return op.is("TfIdfVectorizer") ? std::make_unique<NgramStep>(op) : nullptr;
}

}  // namespace firecrest
