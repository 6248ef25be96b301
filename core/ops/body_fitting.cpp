#include "core/ops/body_fitting.h"

#include <algorithm>

namespace firecrest {
namespace {

/// Keeps of the shape what holds for `other` too.
void widen(std::optional<Dims>& shape, const std::optional<Dims>& other) {
  if (!shape || !other || shape->size() != other->size()) return shape.reset();
  for (size_t axis = 0; axis < shape->size(); ++axis) {
    if ((*shape)[axis].is_static() && (*shape)[axis] != (*other)[axis]) (*shape)[axis] = Dim::unknown();
  }
}

}  // namespace

ValueType as_body_input(const ValueType& type, const ValueType& widest) {
  ValueType input = widest;
  if (!input.shape) input.shape = type.shape;
  if (!input.shape) return input;
  for (size_t axis = 0; axis < input.shape->size(); ++axis) {
    Dim& size = (*input.shape)[axis];
    if (size.is_static()) continue;
    if (type.has_rank(input.shape->size())) size = (*type.shape)[axis];
    if (!size.is_static()) size = Dim::symbol(size.kind() == DimKind::symbol ? size.to_string() : "?");
  }
  return input;
}

Body fit_body(const FlowLayout& layout, std::vector<ValueType> entry, std::span<const ValueType> widest,
              const MakeBody& make) {
  // A change of shape may take one attempt for each carried value that it passes through. So after a few,
  // all their sizes are given up at once, and then their ranks.
  constexpr int patient_attempts = 3;
  for (int attempt = 1;; ++attempt) {
    std::vector<ValueType> types;
    types.reserve(entry.size());
    for (size_t index = 0; index < entry.size(); ++index)
      types.push_back(as_body_input(entry[index], widest[index]));
    Body body;
    try {
      body = make(types);
    } catch (const Error& error) {
      if (!may_never_arise(error)) throw;
    }
    // Inference refuses a body with too few results.
    if (!body || body->outputs().size() < layout.conditions + layout.carried) return body;

    bool holds = true;
    for (size_t index = 0; index < layout.carried; ++index) {
      const size_t input = layout.counters + index;
      std::optional<Dims>& shape = entry[input].shape;
      widen(shape, body->outputs()[layout.conditions + index].variable->shape());
      holds &= !says_more(types[input], as_body_input(entry[input], widest[input]));
      if (shape && attempt == patient_attempts) std::ranges::generate(*shape, Dim::unknown);
      if (attempt > patient_attempts) shape.reset();
    }
    if (holds) return body;
  }
}

bool says_more(const ValueType& type, const ValueType& other) {
  if (!type.shape) return false;
  if (!other.shape) return true;
  const auto says_no_more = [](Dim size, Dim known) { return !size.is_static() || known.is_static(); };
  return type.shape->size() == other.shape->size() &&
         !std::ranges::equal(*type.shape, *other.shape, says_no_more);
}

bool may_never_arise(const Error& error) {
  return error.code() == ErrorCode::invalid_model || error.code() == ErrorCode::run_failed ||
         error.code() == ErrorCode::out_of_memory;
}

}  // namespace firecrest
