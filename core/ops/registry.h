#pragma once

#include <span>
#include <string_view>

#include "core/graph/op_def.h"

namespace firecrest {

/// Every operator of this edition, family by family.
std::span<const OpDef> all_operators();

/// False in the lean edition.
bool has_all_operators();

/// Null where there is none. ONNX's default domain is "".
const OpDef* find_operator(std::string_view domain, std::string_view name);

/// By `OpDef::type`. Throws where there is none.
const OpDef& operator_named(std::string_view type);

}  // namespace firecrest
