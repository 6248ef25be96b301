#include <cmath>
#include <numeric>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/window.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

void infer_pool(Inference& in, AxisOrder order) {
  const Dims& x = in.shape(0);
  const Dims image =
      window_output(in.attributes(), image_of(x, order), to_dims(in.attributes().ints("kernel_shape")));
  const Dims y = batch_of_images(x[0], order == AxisOrder::channels_last ? x.back() : x[1], image, order);
  for (size_t output = 0; output < in.output_count(); ++output) {
    in.set_shape(y, output);
    in.output(output).order = order;
  }
}

void infer_channels_first(Inference& in) { infer_pool(in, AxisOrder::channels_first); }
void infer_channels_last(Inference& in) { infer_pool(in, AxisOrder::channels_last); }

/// A pool's operands as a stack of single-channel images.
struct Planes {
  explicit Planes(const KernelCall& call)
      : window(resolve_window(call.attributes, call.inputs[0].shape.subspan(2),
                              call.attributes.ints("kernel_shape"))),
        x(read_as<double>(call.inputs[0])),
        count(element_count(call.inputs[0].shape.first(2))),
        image_size(x.size() / count),
        positions(call.outputs[0].count() / count) {}

  Window window;
  std::vector<double> x;
  size_t count;
  size_t image_size;
  size_t positions;
};

size_t to_column_major(const Window& window, size_t row_major) {
  size_t position = 0;
  for (auto axis = window.rbegin(); axis != window.rend(); ++axis) {
    position = position * axis->input + row_major % axis->input;
    row_major /= axis->input;
  }
  return position;
}

double lowest_of(DType dtype) {
  if (dtype == DType::int8) return INT8_MIN;
  return dtype == DType::uint8 ? 0 : -INFINITY;
}

/// NaN beats every number. A window that covers only padding gives the lowest value, at index -1.
void max_pool(const KernelCall& call) {
  const Planes planes(call);
  const bool column_major = call.attributes.flag("storage_order");
  std::vector<double> y(call.outputs[0].count(), lowest_of(call.inputs[0].dtype));
  Ints indices(y.size(), -1);
  for (size_t position = 0; position < planes.positions; ++position) {
    const auto taps = taps_at(planes.window, position);
    if (taps.empty()) continue;
    for (size_t plane = 0; plane < planes.count; ++plane) {
      const double* image = &planes.x[plane * planes.image_size];
      size_t best = taps[0].image;
      for (const Tap tap : taps) {
        if (!std::isnan(image[best]) && !(image[tap.image] <= image[best])) best = tap.image;
      }
      y[plane * planes.positions + position] = image[best];
      indices[plane * planes.positions + position] =
          plane * planes.image_size + (column_major ? to_column_major(planes.window, best) : best);
    }
  }
  write_from(y, call.outputs[0]);
  if (call.outputs[1].present()) write_from(indices, call.outputs[1]);
}

double padded_tap_count(const Window& window, size_t position) {
  double count = 1;
  for (auto axis = window.rbegin(); axis != window.rend(); ++axis) {
    count *= axis->taps_on_padded_input(position % axis->output).size();
    position /= axis->output;
  }
  return count;
}

void average_pool(const KernelCall& call) {
  const Planes planes(call);
  const bool counts_padding = call.attributes.flag("count_include_pad");
  std::vector<double> y(call.outputs[0].count());
  for (size_t position = 0; position < planes.positions; ++position) {
    const auto taps = taps_at(planes.window, position);
    const double divisor = counts_padding ? padded_tap_count(planes.window, position) : taps.size();
    for (size_t plane = 0; plane < planes.count; ++plane) {
      double sum = 0;
      for (const Tap tap : taps) sum += planes.x[plane * planes.image_size + tap.image];
      y[plane * planes.positions + position] = sum / divisor;
    }
  }
  write_from(y, call.outputs[0]);
}

Replacement pool_channels_first(std::string_view op_type, const Operator& op, Builder& b) {
  Variable& x = b.transpose(op.input("X"), to_channels_first(4));
  return b.transpose(b.add(op_type, {&x}, op.attributes()), to_channels_last(4));
}

void infer_global_pool(Inference& in) {
  Dims shape = in.shape(0);
  std::fill(shape.begin() + 2, shape.end(), 1);
  in.set_shape(std::move(shape));
  in.output().order = AxisOrder::channels_first;
}

Variable& spatial_axes_of(Variable& x, Builder& b) {
  if (!x.shape()) {
    Variable& rank = b.reshape(b.add("Shape", {&b.add("Shape", {&x})}), {});
    return b.add("Range", {&b.scalar(2, DType::int64), &rank, &b.scalar(1, DType::int64)});
  }
  Ints axes(x.shape()->size() - 2);
  std::iota(axes.begin(), axes.end(), 2);
  return b.ints(axes);
}

Replacement reduce_images(std::string_view op_type, const Operator& op, Builder& b) {
  Variable& x = op.input("X");
  return b.add(op_type, {&x, &spatial_axes_of(x, b)}, {{"noop_with_empty_axes", int64_t{1}}});
}

/// (the `sum` of |X|^p)^(1 / p).
template <typename Sum>
Variable& lp_norm(const Operator& op, Builder& b, const Sum& sum) {
  const int64_t p = op.attributes().integer("p");
  if (p < 1) reject({op.describe(), ": p must be at least 1, not ", p, "."});
  // Powers soon overflow 16 bits.
  const DType dtype = op.output().dtype();
  const DType real = dtype == DType::float64 ? dtype : DType::float32;
  Variable& x = b.cast(op.input("X"), real);
  if (p == 2) return b.cast(b.add("Sqrt", {&sum(b.add("Mul", {&x, &x}))}), dtype);
  const auto power = static_cast<double>(p);
  Variable& total = sum(b.add("Pow", {&b.add("Abs", {&x}), &b.scalar(power, real)}));
  return b.cast(b.add("Pow", {&total, &b.scalar(1 / power, real)}), dtype);
}

/// Windows that `ceil_mode` lets hang over the end would be averaged over fewer taps, so they get padding.
Variable& average_over_whole_windows(Variable& x, Attributes window, Builder& b) {
  Variable& averaged = b.add("AveragePool", {&x}, window.set("count_include_pad", int64_t{1}));
  const Ints strides = window.has("strides") ? window.ints("strides") : Ints();
  if (!window.flag("ceil_mode") || window.text("auto_pad") != "NOTSET" || strides.empty()) return averaged;
  Ints pads = window.has("pads") ? window.ints("pads") : Ints();
  pads.resize(2 * strides.size());
  for (size_t axis = 0; axis < strides.size(); ++axis) pads[strides.size() + axis] += strides[axis] - 1;
  Variable& padded = b.add("AveragePool", {&x}, window.set("pads", pads).set("ceil_mode", int64_t{0}));
  return b.add("Slice", {&padded, &b.ints(Ints(strides.size() + 2)), &b.add("Shape", {&averaged})});
}

Replacement lp_pool(const Operator& op, Builder& b) {
  double taps = 1;
  for (const int64_t size : op.attributes().ints("kernel_shape")) taps *= static_cast<double>(size);
  return lp_norm(op, b, [&](Variable& powers) -> Variable& {
    Variable& mean = average_over_whole_windows(powers, Attributes(op.attributes()).erase("p"), b);
    return b.add("Mul", {&mean, &b.scalar(taps, mean.dtype())});
  });
}

Replacement global_lp_pool(const Operator& op, Builder& b) {
  return lp_norm(op, b, [&](Variable& powers) -> Variable& {
    return b.add("ReduceSum", {&powers, &spatial_axes_of(powers, b)}, {{"noop_with_empty_axes", int64_t{1}}});
  });
}

OpDef& describe_pool(OpDef& op, DTypeSet dtypes, size_t lowest_rank, size_t highest_rank) {
  op.input("X", dtypes).rank(lowest_rank, highest_rank).output("Y", Like{"X"});
  return with_window_attributes(op)
      .required_attribute("kernel_shape", AttributeKind::integers)
      .integer("ceil_mode", 0);
}

OpDef& describe_channels_last(OpDef& op, DTypeSet dtypes = DType::float32) {
  return describe_pool(op.in_domain(firecrest_domain), dtypes, 4, 4).infer(infer_channels_last);
}

OpDef& describe_global(OpDef& op) {
  return op.input("X", dtypes::floats).rank(2, max_rank).output("Y", Like{"X"}).infer(infer_global_pool);
}

}  // namespace

void define_pooling(OpDefs& ops) {
  describe_pool(ops.emplace_back("MaxPool", "The largest value in each window, and where it was."),
                dtypes::floats | DType::int8 | DType::uint8, 3, max_rank)
      .output("Indices", DType::int64)
      .optional()
      .integer("storage_order", 0)
      .infer(infer_channels_first)
      .reference(max_pool);

  describe_pool(ops.emplace_back("AveragePool", "The mean of each window."), dtypes::floats, 3, max_rank)
      .integer("count_include_pad", 0)
      .infer(infer_channels_first)
      .reference(average_pool);

  describe_global(ops.emplace_back("GlobalMaxPool", "The largest value of each channel of each image."))
      .decompose([](const Operator& op, Builder& b) { return reduce_images("ReduceMax", op, b); });

  describe_global(ops.emplace_back("GlobalAveragePool", "The mean of each channel of each image."))
      .decompose([](const Operator& op, Builder& b) { return reduce_images("ReduceMean", op, b); });

  describe_channels_last(ops.emplace_back("MaxPoolNhwc", "MaxPool on channels-last images."),
                         DType::float32 | DType::int8 | DType::uint8)
      .integer("storage_order", 0)
      .decompose([](const Operator& op, Builder& b) { return pool_channels_first("MaxPool", op, b); });

  describe_channels_last(ops.emplace_back("AveragePoolNhwc", "AveragePool on channels-last images."))
      .integer("count_include_pad", 0)
      .decompose([](const Operator& op, Builder& b) { return pool_channels_first("AveragePool", op, b); });
}

void define_lp_pooling(OpDefs& ops) {
  describe_pool(ops.emplace_back("LpPool", "The p-norm of each window."), dtypes::floats, 3, max_rank)
      .integer("p", 2)
      .infer(infer_channels_first)
      .decompose(lp_pool);

  describe_global(ops.emplace_back("GlobalLpPool", "The p-norm of each channel of each image."))
      .integer("p", 2)
      .decompose(global_lp_pool);
}

}  // namespace firecrest
