#pragma once

#include <string>

namespace firecrest::cli {

/// Every operator of the registry, as its descriptor has it, for a terminal.
std::string operators_as_text();

/// The same as a page: the contents of docs/operators.md.
std::string operators_as_markdown();

}  // namespace firecrest::cli
