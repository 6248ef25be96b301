#pragma once

#include <functional>

#include "core/ops/control_flow.h"

namespace firecrest {

/// The type for a body's input, with all that either of the two says, and a new symbol for each other size.
ValueType as_body_input(const ValueType& type, const ValueType& widest);

/// Builds a body with inputs of these types, or returns null to decline the attempt.
using MakeBody = std::function<Body(std::span<const ValueType> input_types)>;

/// A body whose input types say as much as is proven for every trip. It starts from the `entry` types, and
/// widens those of carried values until the body's results fit them, but never past `widest`, which must
/// be known to hold. Null where `make` declines, or where the body cannot run on such inputs: it may never
/// have to, so the caller falls back on `widest`.
Body fit_body(const FlowLayout& layout, std::vector<ValueType> entry, std::span<const ValueType> widest,
              const MakeBody& make);

/// Whether the first type gives a rank or an integer size that the second lacks.
bool says_more(const ValueType& type, const ValueType& other);

/// Whether the error may come of the shapes or constants that a body was given. Such an error is not one
/// of the model until that body has to run.
bool may_never_arise(const Error& error);

}  // namespace firecrest
