#pragma once

#include <string_view>

#include "core/graph/graph.h"

// Where FIRECREST_FUZZ_SEEDS names a folder, the tests save their small models in its `onnx` and `crest`.

namespace firecrest::test {

bool keeps_seeds();
void keep_as_seed(std::string_view onnx_file);
void keep_as_seed(const Graph& graph);

}  // namespace firecrest::test
