#pragma once

#include <string>
#include <vector>

#include "tools/cli/execution.h"

namespace firecrest::cli {

/// Throws where the path is taken by something that is no folder.
void check_output_folder(const std::string& folder);

/// Writes a .npy file for each output, all or none, and makes the folder if need be. Returns each output's
/// path, which is empty where it has no tensor.
std::vector<std::string> save_outputs(const Execution& execution, const StringTable& strings,
                                      const std::string& folder);

}  // namespace firecrest::cli
