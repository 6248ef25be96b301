#include "core/ops/deformations.h"

#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

Attributes with_explicit_pads(Attributes attributes) { return attributes.set("auto_pad", "NOTSET"); }

int64_t divisor_of(const Inference& in, std::string_view attribute, Dim size, std::string_view what) {
  const int64_t groups = in.attributes().integer(attribute);
  if (groups < 1 || groups > INT32_MAX || (size.is_static() && size.value() % groups != 0))
    reject({attribute, " is ", groups, ", which must divide the ", size.to_string(), " ", what, "."});
  return groups;
}

void infer_deform_conv(Inference& in) {
  const Dims& x = in.shape(0);
  const Dims& w = in.shape(1);
  const DimSpan kernel = DimSpan(w).subspan(2);
  const Dims image = window_output(with_explicit_pads(in.attributes()), DimSpan(x).subspan(2), kernel);
  if (in.attributes().has("kernel_shape"))
    require_shape("The kernel of W", kernel, to_dims(in.attributes().ints("kernel_shape")));
  unify(x[1], w[1] * divisor_of(in, "group", w[0], "filters of W"),
        "The channels of X and of all groups of W");
  const Dim points = product(kernel) * divisor_of(in, "offset_group", x[1], "channels of X");
  const auto images = [&](Dim channels) {
    return batch_of_images(x[0], channels, image, AxisOrder::channels_first);
  };
  require_shape("offset", in.shape(2), images(points * std::ssize(kernel)));
  if (in.has(3)) require_shape("B", in.shape(3), {w[0]});
  if (in.has(4)) require_shape("mask", in.shape(4), images(points));
  in.set_shape(images(w[0]));
}

void deform_conv(const KernelCall& call) {
  const Deformation is(call);
  const auto read = [&](size_t input, double otherwise, size_t count) {
    return call.inputs[input].present() ? read_as<double>(call.inputs[input]) : std::vector(count, otherwise);
  };
  const auto x = read_as<double>(call.inputs[0]);
  const auto w = read_as<double>(call.inputs[1]);
  const auto offsets = read_as<double>(call.inputs[2]);
  const auto bias = read(3, 0, is.filters);
  const auto mask = read(4, 1, offsets.size());
  const size_t depth = is.channels / is.groups * is.taps;
  std::vector<AxisTaps> axes(is.window.size());
  std::vector<double> patch(is.channels * is.taps);
  std::vector<double> y(call.outputs[0].count());
  for (size_t point = 0; point < y.size() / is.filters; ++point) {
    const size_t sample = point / is.positions;
    const size_t position = point % is.positions;
    for (size_t i = 0; i < patch.size(); ++i) {
      const size_t plane = sample * is.channels + i / is.taps;
      const size_t field = plane / (is.channels / is.offset_groups) * is.taps + i % is.taps;
      is.locate(i % is.taps, position, &offsets[field * axes.size() * is.positions + position], axes.data());
      patch[i] = mask[field * is.positions + position] * interpolate(x.data(), axes, plane);
    }
    for (size_t filter = 0; filter < is.filters; ++filter) {
      const size_t group = filter / (is.filters / is.groups);
      double sum = bias[filter];
      for (size_t i = 0; i < depth; ++i) sum += w[filter * depth + i] * patch[group * depth + i];
      y[(sample * is.filters + filter) * is.positions + position] = sum;
    }
  }
  write_from(y, call.outputs[0]);
}

void infer_affine_grid(Inference& in) {
  const Dims& theta = in.shape(0);
  const Dim length =
      unify(in.shape(1)[0], theta[1] + 2, "The length of size and 2 more than the rows of theta");
  if (!length.is_static()) return;
  const int64_t rank = length.value() - 2;
  if (rank != 2 && rank != 3) reject({"size must have 4 or 5 elements, not ", length.value(), "."});
  Dims shape = in.elements(1) ? *in.elements(1) : unknown_dims(rank + 2);
  shape[0] = unify(shape[0], theta[0], "The batch sizes of size and theta");
  require_shape("theta", theta, {shape[0], rank, rank + 1});
  shape.erase(shape.begin() + 1);
  shape.emplace_back(rank);
  in.set_shape(std::move(shape));
}

void affine_grid(const KernelCall& call) {
  const IntSpan shape = call.outputs[0].shape;
  const size_t rank = shape.back();
  const bool aligns_corners = call.attributes.flag("align_corners");
  const auto theta = read_as<double>(call.inputs[0]);
  std::vector<double> grid(call.outputs[0].count());
  for (size_t point = 0; point < grid.size() / rank; ++point) {
    // The last axis comes first, and a 1 takes up the translation.
    std::array<double, 4> base = {1, 1, 1, 1};
    size_t rest = point;
    for (size_t i = 0; i < rank; ++i) {
      const auto size = static_cast<size_t>(shape[rank - i]);
      const auto twice = static_cast<double>(2 * (rest % size));
      base[i] = aligns_corners && size > 1 ? twice / (size - 1) - 1 : (twice + 1) / size - 1;
      rest /= size;
    }
    for (size_t row = 0; row < rank; ++row) {
      for (size_t i = 0; i <= rank; ++i)
        grid[point * rank + row] += theta[(rest * rank + row) * (rank + 1) + i] * base[i];
    }
  }
  write_from(grid, call.outputs[0]);
}

void infer_old_grid_sample(Inference& in) {
  in.set_shape({in.shape(0)[0], in.shape(0)[1], in.shape(1)[1], in.shape(1)[2]});
}

Replacement as_standard_grid_sample(const Operator& op, Builder& b) {
  const std::string& mode = op.attributes().text("mode");
  return b.add("GridSample", {&op.input(0), &op.input(1)},
               Attributes(op.attributes()).set("mode", mode.substr(mode == "nearest" ? 0 : 2)));
}

}  // namespace

Deformation::Deformation(const KernelCall& call)
    : window(resolve_window(with_explicit_pads(call.attributes), call.inputs[0].shape.subspan(2),
                            call.inputs[1].shape.subspan(2))),
      channels(call.inputs[0].shape[1]),
      filters(call.inputs[1].shape[0]),
      groups(call.attributes.integer("group")),
      offset_groups(call.attributes.integer("offset_group")),
      image_size(element_count(call.inputs[0].shape.subspan(2))),
      taps(element_count(call.inputs[1].shape.subspan(2))),
      positions(element_count(call.outputs[0].shape.subspan(2))) {}

void define_deformations(OpDefs& ops) {
  ops.emplace_back("DeformConv", "A convolution whose taps are each moved by an offset and scaled by a mask.")
      .since(19)
      .input("X", dtypes::floats)
      .rank(3, max_rank)
      .input("W", Like{"X"})
      .rank(3, max_rank)
      .input("offset", Like{"X"})
      .input("B", Like{"X"})
      .optional()
      .input("mask", Like{"X"})
      .optional()
      .output("Y", Like{"X"})
      .optional_attribute("dilations", AttributeKind::integers)
      .integer("group", 1)
      .optional_attribute("kernel_shape", AttributeKind::integers)
      .integer("offset_group", 1)
      .optional_attribute("pads", AttributeKind::integers)
      .optional_attribute("strides", AttributeKind::integers)
      .infer(infer_deform_conv)
      .reference(deform_conv);

  ops.emplace_back("AffineGrid",
                   "The grid for GridSample that applies an affine map to an image or a volume.")
      .since(20)
      .input("theta", dtypes::floats)
      .rank(3)
      .input("size", DType::int64)
      .rank(1)
      .decides_shape()
      .output("grid", Like{"theta"})
      .integer("align_corners", 0)
      .infer(infer_affine_grid)
      .reference(affine_grid);

  ops.emplace_back("com.microsoft.GridSample", "GridSample for images, from before ONNX had it.")
      .input("X", dtypes::floats)
      .rank(4)
      .input("Grid", dtypes::floats)
      .rank(4)
      .output("Y", Like{"X"})
      .integer("align_corners", 0)
      .choice("mode", {"bilinear", "nearest", "bicubic"})
      .choice("padding_mode", {"zeros", "border", "reflection"})
      .infer(infer_old_grid_sample)
      .decompose(as_standard_grid_sample);
}

}  // namespace firecrest
