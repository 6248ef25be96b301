#pragma once

#include <optional>
#include <vector>

#include "core/ops/builder.h"

// Each convolution and pool is wrapped in Transposes to channels-last and back. The operators between them
// are then wrapped too, wherever enough of the Transposes cancel.

namespace firecrest {

/// How an operator runs on channels-last operands.
struct Mobility {
  /// Of its images.
  size_t rank;
  /// The first so many inputs are images, or broadcast like them. The others suit any layout.
  size_t image_inputs;
  /// The Transpose that gives its own results from the channels-last ones. Some axes may be gone.
  Ints way_back;

  /// Nothing where it cannot.
  static std::optional<Mobility> of(const Operator& op);
};

/// The outputs of an operator with a `Mobility` that change layout with it.
std::span<Variable* const> images_made_by(const Operator& op);

/// The shape with leading ones, as broadcasting takes it.
Dims with_rank(Dims shape, size_t rank);

/// The operator between Transposes to channels-last and back, if it has a `Mobility`.
Replacement run_channels_last(const Operator& op, Builder& b);

/// By operator id, whether to run it channels-last. Doing so never leaves more Transposes than there were.
std::vector<bool> choose_channels_last(const Graph& graph);

}  // namespace firecrest
