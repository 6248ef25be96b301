#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"

namespace firecrest {
namespace {

void infer_determinant(Inference& in) {
  const Dims& x = in.shape(0);
  unify(x[x.size() - 2], x.back(), "The last two sizes");
  in.set_shape({x.begin(), x.end() - 2});
}

/// Gaussian elimination with partial pivoting, which uses the matrix up.
double eliminate(double* matrix, size_t size) {
  const auto row = [&](size_t index) { return matrix + index * size; };
  double determinant = 1;
  for (size_t column = 0; column < size; ++column) {
    size_t pivot = column;
    for (size_t i = column + 1; i < size; ++i) {
      if (std::isnan(row(i)[column]) || std::abs(row(i)[column]) > std::abs(row(pivot)[column])) pivot = i;
    }
    if (pivot != column) {
      std::swap_ranges(row(pivot), row(pivot + 1), row(column));
      determinant = -determinant;
    }
    determinant *= row(column)[column];
    if (row(column)[column] == 0) continue;
    for (size_t i = column + 1; i < size; ++i) {
      const double factor = row(i)[column] / row(column)[column];
      for (size_t j = column + 1; j < size; ++j) row(i)[j] -= factor * row(column)[j];
    }
  }
  return determinant;
}

void determinants(const KernelCall& call) {
  const auto size = static_cast<size_t>(call.inputs[0].shape.back());
  std::vector<double> x = read_as<double>(call.inputs[0]);
  std::vector<double> y(call.outputs[0].count());
  for (size_t i = 0; i < y.size(); ++i) y[i] = eliminate(x.data() + i * size * size, size);
  write_from(y, call.outputs[0]);
}

}  // namespace

void define_determinant(OpDefs& ops) {
  ops.emplace_back("Det", "The determinant of each square matrix.")
      .since(11)
      .input("X", dtypes::floats)
      .rank(2, max_rank)
      .output("Y", Like{"X"})
      .infer(infer_determinant)
      .reference(determinants);
}

}  // namespace firecrest
