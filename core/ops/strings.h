#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/graph/op_def.h"

namespace firecrest {

using Pieces = std::vector<std::string_view>;

/// Sets the first output to the pieces of each element of the first input, along a new last axis.
void write_pieces(const KernelCall& call, std::span<const Pieces> rows, std::string_view padding);
/// The shape of that.
void infer_pieces(Inference& in);

}  // namespace firecrest
