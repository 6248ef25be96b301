#include "core/kernels/row_measures.h"

#include "core/kernels/simd.h"

namespace firecrest {

void measure_rows(std::span<const float> x, const float* rows, bool as_distances,
                  std::span<double> measures) {
  using namespace simd;
  const size_t whole = x.size() / lanes * lanes;
  const size_t rest = x.size() - whole;
  const F32x4 last = load_first(x.data() + whole, rest);
  const auto add_term = [as_distances](F32x4 a, F32x4 b, F32x4 sum) {
    return as_distances ? multiply_add(a - b, a - b, sum) : multiply_add(a, b, sum);
  };
  for (double& measure : measures) {
    F32x4 sum = add_term(last, load_first(rows + whole, rest), F32x4{});
    for (size_t index = 0; index < whole; index += lanes)
      sum = add_term(load(&x[index]), load(rows + index), sum);
    measure = sum_of_lanes(sum);
    rows += x.size();
  }
}

}  // namespace firecrest
