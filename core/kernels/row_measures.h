#pragma once

#include <cstddef>
#include <span>

namespace firecrest {

/// For each row of a matrix that is as wide as `x`: its dot product with `x`, or its squared distance from
/// it. Distances are summed directly, since taking them from dot products cancels most digits.
void measure_rows(std::span<const float> x, const float* rows, bool as_distances, std::span<double> measures);

}  // namespace firecrest
