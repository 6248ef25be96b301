#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/graph/op_def.h"
#include "core/kernels/reduction.h"

namespace firecrest {

/// What an operator such as ReduceMean computes. Nothing for one of another kind.
std::optional<Reduction> reduction_named(std::string_view op_type);

/// For each axis of a reduction's data, whether it is reduced.
std::vector<bool> reduced_axes(const Attributes& attributes, IntSpan axes, size_t rank);
std::vector<bool> reduced_axes(const KernelCall& call);

}  // namespace firecrest
