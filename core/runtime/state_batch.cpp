#include "core/runtime/state_batch.h"

#include <algorithm>

namespace firecrest {
namespace {

/// As when tokens are appended, or a window slides.
bool grows(Dim next) {
  return next.kind() == DimKind::sum || next.kind() == DimKind::min || next.kind() == DimKind::max;
}

/// For a batch whose name no feed shares.
std::optional<StateBatch> guess_batch(size_t axis, Dim next, std::span<const FedAxis> fed) {
  const Dims joined = next.kind() == DimKind::broadcast ? next.operands() : Dims{next};
  for (const auto& [declared, size, leads] : fed) {
    if ((leads || !declared.is_static()) && std::ranges::count(joined, declared) > 0) return {{axis, size}};
  }
  // Where inference says nothing, the batch comes first, or else after the layers.
  if (!next.is_bindable() && axis > 1) return std::nullopt;
  for (const auto& [declared, size, leads] : fed) {
    if (leads && !declared.is_static()) return {{axis, size}};
  }
  return {{axis, 1}};
}

}  // namespace

std::optional<StateBatch> find_batch(DimSpan state, DimSpan next, std::span<const FedAxis> fed) {
  std::optional<size_t> first;
  for (size_t axis = 0; axis < state.size(); ++axis) {
    if (state[axis].is_static() || grows(next[axis])) continue;
    const std::string name = state[axis].to_string();
    for (const FedAxis& other : fed) {
      // An axis without a name is shown as a question mark.
      if (name != "?" && other.declared.to_string() == name) return {{axis, other.size}};
    }
    if (!first) first = axis;
  }
  return first ? guess_batch(*first, next[*first], fed) : std::nullopt;
}

}  // namespace firecrest
