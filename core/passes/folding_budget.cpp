#include "core/passes/folding_budget.h"

#include <algorithm>
#include <cmath>

#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// A second or two on the reference kernels.
constexpr double work_for_any_model = 1 << 28;
constexpr double work_per_stored_byte = 16;
/// A lazy result is computed only to be kept, so memory already bounds work that is in proportion to it.
constexpr double free_work_per_lazy_byte = 32;
/// Bounds how deep a lazy constant recurses, and how much it computes again on each load.
constexpr int max_lazy_cost = 8;

/// 0 where only running tells it.
double count_of(const Variable* value) {
  const std::optional<Ints> shape = value && value->shape() ? static_sizes(*value->shape()) : std::nullopt;
  double count = shape ? 1 : 0;
  for (const int64_t size : shape.value_or(Ints())) count *= static_cast<double>(size);
  return count;
}

double bytes_in(const Variable* value) {
  return value ? count_of(value) * static_cast<double>(bits_of(value->dtype())) / 8 : 0;
}

/// An upper bound.
double terms_of(const Operator& op) {
  const auto is_among = [&](std::span<const std::string_view> types) {
    return std::ranges::find(types, op.type()) != types.end();
  };
  // The two largest, so that scales and biases count for nothing.
  double largest = 0;
  double second = 0;
  for (const Variable* input : op.inputs()) {
    const double count = count_of(input);
    second = std::max(second, std::min(largest, count));
    largest = std::max(largest, count);
  }
  double results = 0;
  for (const Variable* output : op.outputs()) results += count_of(output);

  if (is_among(matrix_products)) return std::sqrt(largest * second * results);
  return is_among(quadratic_operators) ? std::max(largest, results) * largest : 0;
}

}  // namespace

FoldingBudget::FoldingBudget(uint64_t stored_bytes)
    : left_(work_for_any_model + work_per_stored_byte * static_cast<double>(stored_bytes)) {}

Replacement FoldingBudget::apply(Replacement (*fold)(const Operator&, Builder&), const Operator& op,
                                 Builder& b) {
  double work = 0;
  for (const Variable* input : op.inputs()) {
    if (!input) continue;
    if (!input->constant()) return no_change;
    const auto deferred = deferred_.find(input->constant()->identity());
    work += deferred == deferred_.end() ? bytes_in(input) : deferred->second.work;
  }
  double result_bytes = 0;
  for (const Variable* output : op.outputs()) result_bytes += bytes_in(output);
  work += result_bytes + terms_of(op);
  const double work_if_lazy = std::max(0.0, work - free_work_per_lazy_byte * result_bytes);
  if ((may_fold_lazily(op) ? work_if_lazy : work) > left_) return no_change;

  Replacement folded = fold(op, b);
  const Variable* first = folded.outputs.empty() ? nullptr : folded.outputs[0];
  if (first && first->constant()->cost() > 0) {
    deferred_.emplace(first->constant()->identity(), Deferred{*first->constant(), work});
    left_ -= work_if_lazy;
  } else if (!folded.outputs.empty() || op.def().has_shapes_from_running) {
    left_ -= work;
  }
  return folded;
}

bool may_fold_lazily(const Operator& op) {
  int cost = 1;
  for (const Variable* input : op.inputs()) cost += input ? input->constant()->cost() : 0;
  return op.outputs().size() == 1 && cost <= max_lazy_cost;
}

}  // namespace firecrest
