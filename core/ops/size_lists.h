#pragma once

#include <optional>
#include <string_view>

#include "core/graph/inference.h"

// For operators that take sizes or axes as an input, whose contents may be unknown until a run.

namespace firecrest {

/// The length of an input that has an entry for each of some axes, where it is known. Rejects one that is
/// longer than any rank.
std::optional<size_t> axis_count(const Inference& in, size_t input);

/// The sizes that an input lists, unknown ones where only their number is known. Rejects a negative one, so
/// a symbolic size is non-negative in every run that succeeds. `what` is the subject of that sentence.
std::optional<Dims> listed_sizes(const Inference& in, size_t input, std::string_view what);

/// Rejects sizes that are always negative, or so large that adding or multiplying them could wrap.
void check_sizes(DimSpan sizes, std::string_view what);

/// Rejects unless the input holds exactly one element.
void check_single_element(const Inference& in, size_t input, std::string_view what);

}  // namespace firecrest
