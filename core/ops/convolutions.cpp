#include "core/ops/convolutions.h"

#include <algorithm>
#include <numeric>

#include "core/base/convert.h"
#include "core/ops/families.h"
#include "core/ops/fused_clamp.h"
#include "core/ops/operand_checks.h"
#include "core/ops/window.h"

namespace firecrest {
namespace {

bool is_transposed(const OpDef& def) { return def.name.find("Transpose") != std::string_view::npos; }

Dim channels_of_convolution(int64_t groups, Dim channels, const Dims& weights) {
  if (weights[0].is_static() && weights[0].value() % groups != 0) {
    reject({"The ", weights[0].value(), " filters of W must divide evenly into ", groups, " groups."});
  }
  const bool is_uneven = channels.is_static() && channels.value() % groups != 0;
  if (is_uneven || never_equal(floor_div(channels, groups), weights[1])) {
    reject({"X must have ", (weights[1] * groups).to_string(), " channels for W of shape ",
            to_string(weights), " and group = ", groups, ", not ", channels.to_string(), "."});
  }
  return weights[0];
}

Dim channels_of_transposed(int64_t groups, Dim channels, const Dims& weights) {
  const Dim size = unify(channels, weights[0], "The channels of X and the first size of W");
  if (size.is_static() && size.value() % groups != 0)
    reject({"The ", size.value(), " channels of X must divide evenly into ", groups, " groups."});
  return weights[1] * groups;
}

void infer_convolution(Inference& in, AxisOrder order) {
  const Dims y = convolution_shape(in, in.shape(0), in.shape(1), order);
  const Dim channels = order == AxisOrder::channels_last ? y.back() : y[1];
  if (in.has(2)) require_shape("B", in.shape(2), {channels});
  if (in.has(3)) require_shape("Z", in.shape(3), y);
  in.set_shape(y);
  in.output().order = order;
}

void infer_channels_first(Inference& in) { infer_convolution(in, AxisOrder::channels_first); }
void infer_channels_last(Inference& in) { infer_convolution(in, AxisOrder::channels_last); }

/// Each result is the dot product of a filter with a patch of the image that is laid out like the filter.
void convolve(const KernelCall& call) {
  const IntSpan x_shape = call.inputs[0].shape;
  const IntSpan w_shape = call.inputs[1].shape;
  const Window window = resolve_window(call.attributes, x_shape.subspan(2), w_shape.subspan(2));
  const size_t groups = call.attributes.integer("group");
  const size_t image_groups = x_shape[0] * groups;
  const size_t group_channels = w_shape[1];
  const size_t group_filters = w_shape[0] / groups;
  const size_t image_size = element_count(x_shape.subspan(2));
  const size_t kernel_size = element_count(w_shape.subspan(2));
  const size_t positions = element_count(call.outputs[0].shape.subspan(2));

  const auto x = read_as<double>(call.inputs[0]);
  const auto w = read_as<double>(call.inputs[1]);
  const auto bias =
      call.inputs[2].present() ? read_as<double>(call.inputs[2]) : std::vector<double>(w_shape[0]);
  std::vector<double> y(call.outputs[0].count());
  std::vector<double> patch(group_channels * kernel_size);
  for (size_t position = 0; position < positions; ++position) {
    const auto taps = x.empty() ? std::vector<Tap>() : taps_at(window, position);
    std::ranges::fill(patch, 0);
    for (size_t group = 0; group < image_groups; ++group) {
      for (size_t channel = 0; channel < group_channels; ++channel) {
        const double* image = x.data() + (group * group_channels + channel) * image_size;
        for (const Tap tap : taps) patch[channel * kernel_size + tap.kernel] = image[tap.image];
      }
      for (size_t i = 0; i < group_filters; ++i) {
        const size_t filter = group % groups * group_filters + i;
        y[(group * group_filters + i) * positions + position] = std::inner_product(
            patch.data(), patch.data() + patch.size(), w.data() + filter * patch.size(), bias[filter]);
      }
    }
  }
  write_from(y, call.outputs[0]);
}

/// Each element of the image adds its multiple of the filters to a patch of the result.
void convolve_transposed(const KernelCall& call) {
  const IntSpan x_shape = call.inputs[0].shape;
  const IntSpan w_shape = call.inputs[1].shape;
  const IntSpan y_shape = call.outputs[0].shape;
  const Window window = resolve_transposed_window(call.attributes, x_shape.subspan(2), w_shape.subspan(2));
  const size_t channels = w_shape[0];
  const size_t group_channels = channels / call.attributes.integer("group");
  const size_t group_filters = w_shape[1];
  const size_t positions = element_count(x_shape.subspan(2));
  const size_t kernel_size = element_count(w_shape.subspan(2));
  const size_t result_size = element_count(y_shape.subspan(2));

  const auto x = read_as<double>(call.inputs[0]);
  const auto w = read_as<double>(call.inputs[1]);
  const auto bias =
      call.inputs[2].present() ? read_as<double>(call.inputs[2]) : std::vector<double>(y_shape[1]);
  std::vector<double> y(call.outputs[0].count());
  for (size_t i = 0; i < y.size(); ++i) y[i] = bias[i / result_size % bias.size()];
  for (size_t position = 0; position < positions && !x.empty(); ++position) {
    const std::vector<Tap> taps = taps_at(window, position);
    for (size_t plane = 0; plane < x.size() / positions; ++plane) {
      const double value = x[plane * positions + position];
      for (size_t i = 0; i < group_filters; ++i) {
        const double* filter = &w[(plane % channels * group_filters + i) * kernel_size];
        double* result = &y[(plane / group_channels * group_filters + i) * result_size];
        for (const Tap tap : taps) result[tap.image] += value * filter[tap.kernel];
      }
    }
  }
  write_from(y, call.outputs[0]);
}

Variable& plain_convolution(const Operator& op, Variable& x, Builder& b) {
  Attributes attributes = op.attributes();
  attributes.erase("min").erase("max");
  return b.add(is_transposed(op.def()) ? "ConvTranspose" : "Conv",
               {&x, &op.input("W"), op.optional_input("B")}, std::move(attributes));
}

Variable& add_residual_and_clamp(const Operator& op, Variable& y, Builder& b) {
  Variable* residual = op.optional_input("Z");
  return clamp_as(op, residual ? b.add("Add", {&y, residual}) : y, b);
}

Replacement decompose_channels_first(const Operator& op, Builder& b) {
  return add_residual_and_clamp(op, plain_convolution(op, op.input("X"), b), b);
}

Replacement decompose_channels_last(const Operator& op, Builder& b) {
  Variable& y = plain_convolution(op, b.transpose(op.input("X"), to_channels_first(4)), b);
  return add_residual_and_clamp(op, b.transpose(y, to_channels_last(4)), b);
}

OpDef& describe_convolution(OpDef& op, DTypeSet dtypes, size_t lowest_rank, size_t highest_rank) {
  op.input("X", dtypes).rank(lowest_rank, highest_rank);
  op.input("W", Like{"X"}).rank(lowest_rank, highest_rank);
  op.input("B", Like{"X"}).optional().rank(1);
  if (is_transposed(op)) {
    op.optional_attribute("output_padding", AttributeKind::integers)
        .optional_attribute("output_shape", AttributeKind::integers);
  }
  return with_convolution_attributes(op);
}

OpDef& describe_fused(OpDef& op, size_t lowest_rank, size_t highest_rank) {
  describe_convolution(op.in_domain(firecrest_domain), DType::float32, lowest_rank, highest_rank);
  return with_clamp_attributes(op).input("Z", Like{"X"}).optional().output("Y", Like{"X"});
}

}  // namespace

Dims convolution_shape(const Inference& in, const Dims& x, const Dims& w, AxisOrder order) {
  const Attributes& attributes = in.attributes();
  if (w.size() != x.size()) reject({"W must have the rank of X, ", x.size(), ", not ", w.size(), "."});
  const int64_t groups = attributes.integer("group");
  if (groups < 1 || groups > INT32_MAX)
    reject({"group must lie between 1 and ", INT32_MAX, ", not ", groups, "."});
  const bool transposed = is_transposed(in.def());
  const Dim channels = (transposed ? channels_of_transposed : channels_of_convolution)(
      groups, order == AxisOrder::channels_last ? x.back() : x[1], w);
  const DimSpan kernel = DimSpan(w).subspan(2);
  if (attributes.has("kernel_shape")) {
    require_shape("The kernel of W", kernel, to_dims(attributes.ints("kernel_shape")));
  }
  const Dims image =
      (transposed ? transposed_window_output : window_output)(attributes, image_of(x, order), kernel);
  return batch_of_images(x[0], channels, image, order);
}

OpDef& with_convolution_attributes(OpDef& op) {
  return with_window_attributes(op)
      .integer("group", 1)
      .optional_attribute("kernel_shape", AttributeKind::integers);
}

void define_convolutions(OpDefs& ops) {
  describe_convolution(ops.emplace_back("Conv", "Slides filters over images and adds a bias."),
                       dtypes::floats, 3, max_rank)
      .output("Y", Like{"X"})
      .infer(infer_channels_first)
      .reference(convolve);

  describe_fused(ops.emplace_back("FusedConv", "Clip(Conv(X, W, B) + Z, min, max)."), 3, max_rank)
      .infer(infer_channels_first)
      .decompose(decompose_channels_first);

  describe_fused(ops.emplace_back("ConvNhwc", "FusedConv with X, Z and the result channels-last."), 4, 4)
      .infer(infer_channels_last)
      .decompose(decompose_channels_last);

  describe_convolution(
      ops.emplace_back("ConvTranspose", "Spreads each pixel through filters and adds a bias."),
      dtypes::floats, 3, max_rank)
      .output("Y", Like{"X"})
      .infer(infer_channels_first)
      .reference(convolve_transposed);

  describe_fused(ops.emplace_back("FusedConvTranspose", "Clip(ConvTranspose(X, W, B) + Z, min, max)."), 3,
                 max_rank)
      .infer(infer_channels_first)
      .decompose(decompose_channels_first);

  describe_fused(
      ops.emplace_back("ConvTransposeNhwc", "Clip(ConvTranspose(X, W, B) + Z, min, max), channels-last."), 4,
      4)
      .infer(infer_channels_last)
      .decompose(decompose_channels_last);
}

}  // namespace firecrest
