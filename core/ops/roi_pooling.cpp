#include "core/ops/roi_pooling.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

/// Along one axis of one bin. It keeps a wild region from taking hours.
constexpr int64_t max_samples = 1 << 14;

void set_pooled_shape(Inference& in, Dim regions, const Ints& bins) {
  if (bins.size() != 2 || bins[0] < 1 || bins[1] < 1)
    reject({"The pooled height and width must be two sizes of at least 1, not ", to_string(bins), "."});
  in.set_shape({regions, in.shape(0)[1], bins[0], bins[1]});
}

size_t checked_image(const KernelCall& call, double index) {
  const int64_t images = call.inputs[0].shape[0];
  if (!(index >= 0 && index < static_cast<double>(images)))
    reject({"A region's batch index lies outside the ", images, " images of X."});
  return static_cast<size_t>(index);
}

double larger(double a, double b) { return a < b || std::isnan(b) ? b : a; }

void infer_roi_align(Inference& in) {
  const Dim regions = unify(in.shape(1)[0], in.shape(2)[0], "The numbers of rois and batch_indices");
  require_shape("rois", in.shape(1), {regions, 4});
  set_pooled_shape(in, regions,
                   {in.attributes().integer("output_height"), in.attributes().integer("output_width")});
}

/// In the precision of the regions, since the number of samples is rounded up from it.
template <typename Real>
RoiAxis roi_axis(const KernelCall& call, size_t axis, Real low, Real high) {
  const bool is_centered = call.attributes.text("coordinate_transformation_mode") == "half_pixel";
  const Real scale = call.attributes.real("spatial_scale");
  const Real shift = is_centered ? 0.5 : 0;
  const Real start = low * scale - shift;
  const Real extent = high * scale - shift - start;
  const Real bin_size = (is_centered ? extent : std::max<Real>(extent, 1)) / call.outputs[0].shape[axis];
  const int64_t ratio = call.attributes.integer("sampling_ratio");
  const double samples = ratio > 0 ? ratio : std::max<double>(std::ceil(bin_size), 0);
  if (!std::isfinite(extent) || samples > max_samples)
    reject({"A region is not finite, or has bins of more than ", max_samples, " samples across."});
  return {static_cast<size_t>(call.inputs[0].shape[axis]), start, bin_size, static_cast<size_t>(samples)};
}

/// As ONNX has it, "max" takes the largest of the weighted corners, not of the interpolated samples.
double largest_term(const double* image, const AxisTaps& rows, const AxisTaps& columns) {
  double largest = rows.count * columns.count == 0 ? 0 : -HUGE_VAL;
  for (size_t y = 0; y < rows.count; ++y) {
    for (size_t x = 0; x < columns.count; ++x) {
      const double pixel = image[rows.pixels[y] * columns.size + columns.pixels[x]];
      largest = larger(largest, rows.weights[y] * columns.weights[x] * pixel);
    }
  }
  return largest;
}

double pool_bin(const double* image, const Roi& roi, size_t row, size_t column, bool averages) {
  const size_t samples = roi.rows.samples * roi.columns.samples;
  double pooled = averages || samples == 0 ? 0 : -HUGE_VAL;
  for (size_t sample = 0; sample < samples; ++sample) {
    const AxisTaps axes[] = {roi.rows.taps(row, sample / roi.columns.samples),
                             roi.columns.taps(column, sample % roi.columns.samples)};
    pooled = averages ? pooled + interpolate(image, axes) / static_cast<double>(samples)
                      : larger(pooled, largest_term(image, axes[0], axes[1]));
  }
  return pooled;
}

/// Writes `pool(region, channel, row, column)` to each element of the result.
template <typename Pool>
void write_bins(const TensorView& y, const Pool& pool) {
  std::vector<double> results(y.count());
  for (size_t i = 0; i < results.size(); ++i) {
    const size_t plane = i / y.shape[3] / y.shape[2];
    results[i] = pool(plane / y.shape[1], plane % y.shape[1], i / y.shape[3] % y.shape[2], i % y.shape[3]);
  }
  write_from(results, y);
}

void roi_align(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const auto x = read_as<double>(call.inputs[0]);
  std::vector<Roi> rois(call.outputs[0].shape[0]);
  locate_rois(call, rois);
  const bool averages = call.attributes.text("mode") == "avg";
  write_bins(call.outputs[0], [&](size_t region, size_t channel, size_t row, size_t column) {
    const double* image = x.data() + (rois[region].image * shape[1] + channel) * shape[2] * shape[3];
    return pool_bin(image, rois[region], row, column, averages);
  });
}

void infer_max_roi_pool(Inference& in) {
  require_shape("rois", in.shape(1), {in.shape(1)[0], 5});
  set_pooled_shape(in, in.shape(1)[0], in.attributes().ints("pooled_shape"));
}

void max_roi_pool(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const auto x = read_as<double>(call.inputs[0]);
  const auto rois = read_as<double>(call.inputs[1]);
  const float scale = call.attributes.real("spatial_scale");
  // In float32, whose rounding decides the edges of a bin in Caffe, where the operator comes from.
  const auto pixels_of = [&](size_t axis, double low, double high, size_t bin) {
    const float start = std::round(static_cast<float>(low) * scale);
    const float extent = std::round(static_cast<float>(high) * scale) - start + 1;
    if (!std::isfinite(extent)) reject({"A region is not finite."});
    const float bin_size = std::max(extent, 1.0F) / static_cast<float>(call.outputs[0].shape[axis]);
    const auto on_image = [&](float edge) {
      return static_cast<size_t>(std::clamp<double>(start + edge, 0, shape[axis]));
    };
    return std::pair(on_image(std::floor(bin * bin_size)), on_image(std::ceil((bin + 1) * bin_size)));
  };
  write_bins(call.outputs[0], [&](size_t region, size_t channel, size_t row, size_t column) {
    const double* roi = &rois[5 * region];
    const size_t plane = checked_image(call, roi[0]) * shape[1] + channel;
    const auto [top, bottom] = pixels_of(2, roi[2], roi[4], row);
    const auto [left, right] = pixels_of(3, roi[1], roi[3], column);
    double largest = top < bottom && left < right ? -HUGE_VAL : 0;
    for (size_t v = top; v < bottom; ++v) {
      for (size_t u = left; u < right; ++u)
        largest = larger(largest, x[(plane * shape[2] + v) * shape[3] + u]);
    }
    return largest;
  });
}

}  // namespace

AxisTaps RoiAxis::taps(size_t bin, size_t sample) const {
  const double pixel = start + bin_size * (bin + (sample + 0.5) / samples);
  if (size == 0 || pixel < -1 || pixel > size) return {size};
  return taps_around(std::clamp<double>(pixel, 0, size - 1), size, SampleMode::linear, SamplePadding::border);
}

void locate_rois(const KernelCall& call, std::span<Roi> rois) {
  const TensorView& boxes = call.inputs[1];
  for (size_t index = 0; index < rois.size(); ++index) {
    std::array<double, 4> box;
    widen<double>(boxes.dtype, boxes.bytes().data() + index * box.size() * bytes_of(boxes.dtype), box);
    const auto along = [&](size_t axis, double low, double high) {
      return boxes.dtype == DType::float64 ? roi_axis<double>(call, axis, low, high)
                                           : roi_axis<float>(call, axis, low, high);
    };
    rois[index] = {checked_image(call, call.inputs[2].elements<int64_t>()[index]), along(2, box[1], box[3]),
                   along(3, box[0], box[2])};
  }
}

void define_roi_pooling(OpDefs& ops) {
  ops.emplace_back("RoiAlign", "Pools bilinear samples from a grid of bins in each region of interest.")
      .since(10)
      .input("X", dtypes::floats)
      .rank(4)
      .input("rois", Like{"X"})
      .rank(2)
      .input("batch_indices", DType::int64)
      .rank(1)
      .output("Y", Like{"X"})
      .choice("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"})
      .choice("mode", {"avg", "max"})
      .integer("output_height", 1)
      .integer("output_width", 1)
      .integer("sampling_ratio", 0)
      .real("spatial_scale", 1)
      .infer(infer_roi_align)
      .reference(roi_align);

  ops.emplace_back("MaxRoiPool", "The largest pixel in each of a grid of bins in each region of interest.")
      .input("X", dtypes::floats)
      .rank(4)
      .input("rois", Like{"X"})
      .rank(2)
      .output("Y", Like{"X"})
      .required_attribute("pooled_shape", AttributeKind::integers)
      .real("spatial_scale", 1)
      .infer(infer_max_roi_pool)
      .reference(max_roi_pool);
}

}  // namespace firecrest
