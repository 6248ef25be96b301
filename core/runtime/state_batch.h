#pragma once

#include <optional>
#include <span>

#include "core/shape/dim.h"

// State that is not fed starts with the batch of the other feeds, and no file says which axis that is.

namespace firecrest {

struct FedAxis {
  Dim declared;
  int64_t size;
  /// It is the first of its input.
  bool leads;
};

struct StateBatch {
  size_t axis;
  int64_t size;
};

/// `state` is the shape of the input and `next` that of the output.
std::optional<StateBatch> find_batch(DimSpan state, DimSpan next, std::span<const FedAxis> fed);

}  // namespace firecrest
