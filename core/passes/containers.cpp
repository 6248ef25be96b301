// Rules that turn sequences and optionals whose make-up is known into tensor operators, which keep their
// symbolic shapes and copy less.

#include <algorithm>

#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

using Items = std::vector<Variable*>;

/// Each edit of a known sequence lists its items anew, so a chain of edits costs the square of this.
constexpr int64_t max_known_items = 256;

std::optional<Items> known_items(const Variable& sequence) {
  if (sequence.producer_if("SequenceEmpty")) return Items();
  const Operator* construct = sequence.producer_if("SequenceConstruct");
  if (!construct) return std::nullopt;
  return Items(construct->inputs().begin(), construct->inputs().end());
}

std::optional<int64_t> known_scalar(const Variable* value, int64_t if_absent) {
  if (!value) return if_absent;
  const std::optional<Ints> values = known_ints(value);
  return values && values->size() == 1 ? std::optional((*values)[0]) : std::nullopt;
}

Replacement joined(const Operator& op, Items items, Builder& b) {
  const int64_t axis = op.attributes().integer("axis");
  if (items.empty()) return no_change;
  if (op.attributes().flag("new_axis")) {
    for (Variable*& item : items) item = &b.unsqueeze(*item, {axis});
  }
  return b.concat(items, axis);
}

/// The sizes of the pieces, in a list whose length is known, or null.
Variable* piece_sizes(const Operator& split, Dim total, Builder& b) {
  Variable* given = split.optional_input(1);
  if (given && given->type().has_rank(1)) return &b.cast(*given, DType::int64);
  const std::optional<int64_t> size = known_scalar(given, 1);
  if (!size || *size < 1 || !total.is_static() || total.value() / *size > max_known_items) return nullptr;
  Ints sizes;
  for (int64_t left = total.value(); left > 0; left -= *size) sizes.push_back(std::min(left, *size));
  return &b.ints(sizes);
}

}  // namespace

// A split into a known number of pieces is a Split.
Replacement split_into_known_pieces(const Operator& op, Builder& b) {
  if (!op.is("SplitToSequence") || !op.input(0).shape()) return no_change;
  const Dims& shape = *op.input(0).shape();
  const int64_t axis = op.attributes().integer("axis");
  Variable* sizes = piece_sizes(op, shape[resolve_axis(axis, shape.size())], b);
  const Dim count = sizes ? sizes->shape()->front() : 0;
  if (!count.is_static() || count.value() < 1 || count.value() > max_known_items) return no_change;
  Items items =
      b.add_with_outputs("Split", {&op.input(0), sizes}, {{"axis", axis}}, std::vector(count.value(), true));
  if (!op.optional_input(1) && !op.attributes().flag("keepdims")) {
    for (Variable*& item : items) item = &b.squeeze(*item, {axis});
  }
  return b.add("SequenceConstruct", items);
}

// The slices of a tensor, however many, are counted and read in the tensor.
Replacement read_slices_in_place(const Operator& op, Builder& b) {
  if (!op.is("SequenceAt") && !op.is("SequenceLength")) return no_change;
  const Operator* split = op.input(0).producer_if("SplitToSequence");
  if (!split || split->optional_input(1)) return no_change;
  const int64_t axis = split->attributes().integer("axis");
  if (op.is("SequenceLength")) return b.squeeze(b.size_of(split->input(0), axis), {0});
  Variable& position = b.reshape(op.input(1), split->attributes().flag("keepdims") ? Ints{1} : Ints{});
  return b.add("Gather", {&split->input(0), &position}, {{"axis", axis}});
}

// An operator on a sequence of known items works on those.
Replacement use_known_items(const Operator& op, Builder& b) {
  if (!op.def().takes_containers || !op.optional_input(0)) return no_change;
  std::optional<Items> items = known_items(op.input(0));
  if (!items) return no_change;
  const int64_t count = std::ssize(*items);
  if (op.is("SequenceLength")) return b.scalar(static_cast<double>(count), DType::int64);
  if (op.is("ConcatFromSequence")) return joined(op, *items, b);

  const bool inserts = op.is("SequenceInsert");
  if (!inserts && !op.is("SequenceAt") && !op.is("SequenceErase")) return no_change;
  const std::optional<int64_t> position = known_scalar(op.optional_input("position"), inserts ? count : -1);
  if (!position || *position < -count || *position >= count + (inserts ? 1 : 0)) return no_change;
  const auto at = items->begin() + static_cast<ptrdiff_t>(*position < 0 ? *position + count : *position);
  if (op.is("SequenceAt")) return **at;
  if (inserts) {
    items->insert(at, &op.input("tensor"));
  } else {
    items->erase(at);
  }
  if (items->empty() || count >= max_known_items) return no_change;
  return b.add("SequenceConstruct", *items);
}

// An optional that is known to be full, or empty, need not be asked.
Replacement open_known_optional(const Operator& op, Builder& b) {
  if ((!op.is("OptionalHasElement") && !op.is("OptionalGetElement")) || !op.optional_input(0))
    return no_change;
  Variable* element = &op.input(0);
  if (const Operator* maker = element->producer_if("Optional")) element = maker->optional_input(0);
  if (element && element->type().is_optional) return no_change;
  if (op.is("OptionalHasElement")) return b.scalar(element ? 1 : 0, DType::boolean);
  return element ? Replacement(*element) : no_change;
}

}  // namespace firecrest::rules
