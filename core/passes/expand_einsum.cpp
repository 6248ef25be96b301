#include <algorithm>
#include <numeric>

#include "core/ops/einsum.h"
#include "core/passes/rules.h"

namespace firecrest::rules {
namespace {

/// A value with a label for each axis.
struct Term {
  Variable* value;
  std::string labels;

  Dim size(char label) const { return (*value->shape())[labels.find(label)]; }

  Ints axes(std::string_view chosen) const {
    Ints positions(chosen.size());
    std::ranges::transform(chosen, positions.begin(), [&](char label) { return labels.find(label); });
    return positions;
  }
};

std::string only(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return others.find(label) == std::string::npos; });
  return labels;
}

std::string without(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return others.find(label) != std::string::npos; });
  return labels;
}

class Expansion {
 public:
  explicit Expansion(Builder& b) : b_(b) {}

  Term take_diagonals(Term term) {
    for (size_t axis = 0; axis < term.labels.size();) {
      const size_t twin = term.labels.find(term.labels[axis], axis + 1);
      if (twin == std::string::npos) {
        ++axis;
        continue;
      }
      term.value = &diagonal(*term.value, axis, twin);
      term.labels += term.labels[axis];
      term.labels.erase(twin, 1).erase(axis, 1);
    }
    return term;
  }

  Term sum_all_but(const Term& term, std::string_view kept) {
    const std::string summed = without(term.labels, kept);
    if (summed.empty()) return term;
    return {&b_.add("ReduceSum", {term.value, &b_.ints(term.axes(summed))}, {{"keepdims", int64_t{0}}}),
            only(term.labels, kept)};
  }

  /// Sums over the labels that are not kept, which both terms must have.
  Term contract(const Term& left, const Term& right, std::string_view kept) {
    const std::string shared = only(left.labels, right.labels);
    const std::string batch = only(shared, kept);
    const std::string depth = without(shared, kept);
    const std::string rows = without(left.labels, shared);
    const std::string columns = without(right.labels, shared);
    if (depth.empty()) {
      const std::string labels = left.labels + columns;
      return {&b_.add("Mul", {&arranged(left, labels), &arranged(right, labels)}), labels};
    }
    Term product = {&b_.add("MatMul", {&as_matrices(broadcast(left, right, depth), batch, rows, depth),
                                       &as_matrices(broadcast(right, left, depth), batch, depth, columns)}),
                    batch};
    if (rows.size() != 1 || columns.size() != 1)
      product.value =
          &reshape(*product.value, {&sizes(product, batch), &sizes(left, rows), &sizes(right, columns)});
    return {product.value, batch + rows + columns};
  }

  /// With its axes in this order, and one of size 1 for each label that it lacks.
  Variable& arranged(const Term& term, const std::string& order) {
    const Ints permutation = term.axes(only(order, term.labels));
    Variable& moved =
        std::ranges::is_sorted(permutation) ? *term.value : b_.transpose(*term.value, permutation);
    const Ints new_axes = Term{nullptr, order}.axes(without(order, term.labels));
    return new_axes.empty() ? moved : b_.unsqueeze(moved, new_axes);
  }

 private:
  /// The two axes go, and their diagonal becomes the last.
  Variable& diagonal(Variable& value, size_t first, size_t second) {
    Term term = {&value, std::string(value.shape()->size(), 'a')};
    std::iota(term.labels.begin(), term.labels.end(), 'a');
    const std::string pair = {term.labels[first], term.labels[second]};
    const std::string others = without(term.labels, pair);
    Variable& size = sizes(term, pair.substr(0, 1));
    Variable& flat =
        reshape(arranged(term, others + pair), {&sizes(term, others), &b_.add("Mul", {&size, &size})});
    Variable& one = b_.scalar(1, DType::int64);
    Variable& rows = b_.add("Range", {&b_.scalar(0, DType::int64), &b_.squeeze(size, {0}), &one});
    Variable& picks = b_.add("Mul", {&rows, &b_.add("Add", {&size, &one})});
    return b_.add("Gather", {&flat, &picks}, {{"axis", int64_t{-1}}});
  }

  Variable& sizes(const Term& term, std::string_view labels) {
    return b_.add("Gather", {&b_.add("Shape", {term.value}), &b_.ints(term.axes(labels))});
  }

  Variable& reshape(Variable& value, std::vector<Variable*> size_lists) {
    return b_.add("Reshape", {&value, &b_.concat(std::move(size_lists), 0)}, {{"allowzero", int64_t{1}}});
  }

  /// MatMul broadcasts only its batch axes, so a summed axis that may have size 1 is expanded beforehand.
  Term broadcast(Term term, const Term& other, std::string_view depth) {
    for (const char label : depth) {
      if (term.size(label) == other.size(label) || never_equal(term.size(label), 1)) continue;
      Variable& later_axes = b_.ints(Ints(term.labels.size() - 1 - term.labels.find(label), 1));
      term.value = &b_.add("Expand", {term.value, &b_.concat({&sizes(other, {&label, 1}), &later_axes}, 0)});
    }
    return term;
  }

  Variable& as_matrices(const Term& term, const std::string& batch, const std::string& rows,
                        const std::string& columns) {
    Variable& moved = arranged(term, batch + rows + columns);
    if (rows.size() == 1 && columns.size() == 1) return moved;
    return reshape(moved, {&sizes(term, batch), &b_.add("ReduceProd", {&sizes(term, rows)}),
                           &b_.add("ReduceProd", {&sizes(term, columns)})});
  }

  Builder& b_;
};

}  // namespace

// An Einsum whose ranks are known is a chain of matrix products, from left to right.
Replacement expand_einsum(const Operator& op, Builder& b) {
  if (!op.is("Einsum") || !op.output().shape()) return no_change;
  std::vector<size_t> ranks(op.inputs().size());
  for (size_t input = 0; input < ranks.size(); ++input) ranks[input] = op.input(input).shape()->size();
  const EinsumLabels labels = parse_einsum(op.attributes().text("equation"), ranks);
  // MatMul takes no narrow integers, whose bits are the low ones of a wider result.
  const DType dtype = op.output().dtype();
  const DType computed = dtypes::integers.contains(dtype) && bits_of(dtype) < 32 ? DType::int32 : dtype;

  Expansion expansion(b);
  Term result = {nullptr, ""};
  for (size_t input = 0; input < ranks.size(); ++input) {
    std::string needed = labels.output;
    for (size_t later = input + 1; later < ranks.size(); ++later) needed += labels.inputs[later];
    Term next = expansion.take_diagonals({&b.cast(op.input(input), computed), labels.inputs[input]});
    next = expansion.sum_all_but(next, needed + result.labels);
    // Weights are packed only on the right of a product.
    if (result.value && result.value->constant()) std::swap(result, next);
    result = result.value ? expansion.contract(result, next, needed) : next;
  }
  return b.cast(expansion.arranged(result, labels.output), dtype);
}

}  // namespace firecrest::rules
