#pragma once

#include <span>
#include <string_view>

#include "core/graph/op_def.h"

namespace firecrest {

/// Every operator that firecrest knows, family by family.
std::span<const OpDef> all_operators();

/// Null where there is none. ONNX's default domain is "".
const OpDef* find_operator(std::string_view domain, std::string_view name);

/// An operator of the default domain or of ours, which share no names. Throws where there is none.
const OpDef& operator_named(std::string_view name);

}  // namespace firecrest
