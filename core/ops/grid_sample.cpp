#include "core/ops/grid_sample.h"

#include "core/base/convert.h"
#include "core/kernels/element_bits.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

template <typename Real>
Real in_pixels(Real coordinate, Real size, bool aligns_corners) {
  return aligns_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
}

void infer_grid_sample(Inference& in) {
  const Dims& x = in.shape(0);
  const Dims& grid = in.shape(1);
  if (grid.size() != x.size() || never_equal(grid.back(), std::ssize(x) - 2)) {
    reject({"The grid must have the rank of X, ", to_string(x), ", and end in ", x.size() - 2,
            " coordinates; got shape ", to_string(grid), "."});
  }
  Dims y(grid.begin(), grid.end() - 1);
  y[0] = unify(x[0], grid[0], "The batch sizes of X and the grid");
  y.insert(y.begin() + 1, x[1]);
  in.set_shape(std::move(y));
}

/// The bits of the one pixel that is read, so that large integers stay exact.
uint64_t nearest_bits(const TensorView& x, std::span<const AxisTaps> axes, size_t plane) {
  for (const AxisTaps& axis : axes) {
    if (axis.count == 0) return 0;
    plane = plane * axis.size + axis.pixels[0];
  }
  return load_bits(x, plane);
}

void grid_sample(const KernelCall& call) {
  const GridSampling sampling(call);
  const TensorView& y = call.outputs[0];
  const IntSpan image = call.inputs[0].shape.subspan(2);
  const size_t channels = y.shape[1];
  const size_t positions = element_count(y.shape.subspan(2));
  const auto x = read_as<double>(call.inputs[0]);
  const auto grid = read_as<double>(call.inputs[1]);
  const bool copies = sampling.mode == SampleMode::nearest && dtypes::integers.contains(y.dtype);
  std::vector<double> results(y.count());
  std::array<AxisTaps, max_rank> storage;
  const std::span<AxisTaps> axes(storage.data(), image.size());
  for (size_t point = 0; point < y.shape[0] * positions; ++point) {
    // A point's coordinates start with that of the last axis.
    for (size_t axis = 0; axis < axes.size(); ++axis)
      axes[axis] = sampling.taps(grid[(point + 1) * axes.size() - 1 - axis], image[axis]);
    for (size_t channel = 0; channel < channels; ++channel) {
      const size_t plane = point / positions * channels + channel;
      const size_t target = plane * positions + point % positions;
      if (copies) {
        store_bits(y, target, nearest_bits(call.inputs[0], axes, plane));
      } else {
        results[target] = interpolate(x.data(), axes, plane);
      }
    }
  }
  if (!copies) write_from(results, y);
}

}  // namespace

GridSampling::GridSampling(const KernelCall& call)
    : aligns_corners(call.attributes.flag("align_corners")),
      is_float64(call.inputs[1].dtype == DType::float64) {
  const std::string& mode_name = call.attributes.text("mode");
  if (mode_name != "linear") mode = mode_name == "cubic" ? SampleMode::cubic : SampleMode::nearest;
  const std::string& padding_name = call.attributes.text("padding_mode");
  if (padding_name == "border") padding = SamplePadding::border;
  if (padding_name == "reflection")
    padding = aligns_corners ? SamplePadding::reflect_at_centers : SamplePadding::reflect_at_edges;
}

AxisTaps GridSampling::taps(double coordinate, size_t size) const {
  // Which pixel is nearest to a point half way between two depends on rounding as other runtimes do.
  const double pixel = is_float64 ? in_pixels<double>(coordinate, size, aligns_corners)
                                  : in_pixels<float>(coordinate, size, aligns_corners);
  return taps_around(pixel, size, mode, padding);
}

void define_grid_sample(OpDefs& ops) {
  ops.emplace_back("GridSample",
                   "Reads an image at the points of a grid, whose coordinates run from -1 to 1.")
      .since(16)
      .input("X", dtypes::numbers | DType::boolean)
      .rank(3, max_rank)
      .input("grid", dtypes::floats)
      .output("Y", Like{"X"})
      .integer("align_corners", 0)
      .choice("mode", {"linear", "nearest", "cubic"})
      .choice("padding_mode", {"zeros", "border", "reflection"})
      .infer(infer_grid_sample)
      .reference(grid_sample);
}

}  // namespace firecrest
