#pragma once

#include <cstdint>
#include <unordered_map>

#include "core/ops/builder.h"

namespace firecrest {

// The operators whose work can outgrow their operands and results. Those that only have a decomposition are
// not folded whole, and need no entry.

/// Their terms are the root of the product of their two operands' sizes and the result's.
inline constexpr std::string_view matrix_products[] = {"MatMul", "MatMulInteger", "Gemm",
                                                       "com.microsoft.MatMulNBits"};

/// Each of their elements may meet all others.
inline constexpr std::string_view quadratic_operators[] = {"Conv",
                                                           "ConvInteger",
                                                           "ConvTranspose",
                                                           "DeformConv",
                                                           "AveragePool",
                                                           "MaxPool",
                                                           "MaxRoiPool",
                                                           "RoiAlign",
                                                           "LRN",
                                                           "Resize",
                                                           "NonMaxSuppression",
                                                           "Attention",
                                                           "AppendingAttention",
                                                           "AppendingGroupQueryAttention",
                                                           "AppendingMultiHeadAttention",
                                                           "com.microsoft.GroupQueryAttention",
                                                           "com.microsoft.MultiHeadAttention",
                                                           "LSTM",
                                                           "GRU",
                                                           "RNN",
                                                           "DFT",
                                                           "STFT",
                                                           "Det",
                                                           "Einsum",
                                                           "TreeEnsemble",
                                                           "TreeEnsembleRegressor",
                                                           "SVMClassifier",
                                                           "SVMRegressor",
                                                           "TfIdfVectorizer"};

/// Bounds the work of folding, in bytes moved plus terms summed. A few bytes of a file can describe hours of
/// work, and a load cannot be aborted as a run can. What does not fit is left to the run.
class FoldingBudget {
 public:
  /// It grows with the constants that a model stores.
  explicit FoldingBudget(uint64_t stored_bytes = 0);

  /// What `fold` gives, or `no_change` where that would cost too much.
  Replacement apply(Replacement (*fold)(const Operator&, Builder&), const Operator& op, Builder& b);

 private:
  struct Deferred {
    /// Keeps its identity from passing to another.
    Constant constant;
    double work;
  };

  double left_;
  /// What each load of a lazy result costs, by its identity.
  std::unordered_map<const void*, Deferred> deferred_;
};

/// For an operator on constants: whether its result can wait until it is loaded.
bool may_fold_lazily(const Operator& op);

}  // namespace firecrest
