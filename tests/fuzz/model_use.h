#pragma once

#include <string_view>

namespace firecrest::fuzz {

/// Runs a model on several shapes, optimised and not; then converts it, and runs what that gives.
void use_model(std::string_view file);

}  // namespace firecrest::fuzz
