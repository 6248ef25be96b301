#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/same_shape.h"
#include "core/ops/size_lists.h"

// ONNX dropped these before opset 10, and converters for Core ML, Keras and Caffe2 had written them.

namespace firecrest {
namespace {

Variable& number(const Operator& op, Builder& b, std::string_view attribute) {
  return b.scalar(op.attributes().real(attribute), op.output().dtype());
}

Variable& scaled(const Operator& op, Builder& b, std::string_view attribute) {
  return b.add("Mul", {&op.input(0), &number(op, b, attribute)});
}

/// alpha * function(beta * X).
Replacement between_scales(std::string_view function, const Operator& op, Builder& b) {
  return b.add("Mul", {&b.add(function, {&scaled(op, b, "beta")}), &number(op, b, "alpha")});
}

Replacement scale_image(const Operator& op, Builder& b) {
  if (!op.attributes().has("bias")) return scaled(op, b, "scale");
  const Floats& bias = op.attributes().reals("bias");
  const Tensor shifts =
      make_tensor<double>(op.output().dtype(), {std::ssize(bias), 1, 1}, {bias.begin(), bias.end()});
  return b.add("Add", {&scaled(op, b, "scale"), &b.constant(Constant(shifts))});
}

struct CropBox {
  Ints starts;
  /// Negative ones count from the end.
  Ints ends;
};

CropBox crop_box(const Attributes& attributes) {
  const Ints& border = attributes.ints("border");
  const Ints sizes = attributes.has("scale") ? attributes.ints("scale") : Ints();
  if (border.size() != 4 || (!sizes.empty() && sizes.size() != 2))
    reject({"The border must have 4 values and the scale 2; got ", to_string(border), " and ",
            to_string(sizes), "."});
  check_sizes(to_dims(border), "The border");
  check_sizes(to_dims(sizes), "The scale");
  // The border is left, top, right and bottom; the scale is height and width.
  CropBox box{{border[1], border[0]}, {-border[3], -border[2]}};
  for (const size_t axis : {0, 1}) {
    if (box.ends[axis] == 0) box.ends[axis] = INT64_MAX;
    if (!sizes.empty()) box.ends[axis] = box.starts[axis] + sizes[axis];
  }
  return box;
}

void infer_crop(Inference& in) {
  const CropBox box = crop_box(in.attributes());
  Dims shape = in.shape(0);
  for (const size_t axis : {0, 1}) {
    Dim& size = shape[axis + 2];
    const int64_t end = box.ends[axis];
    size = max((end < 0 ? size + end : end == INT64_MAX ? size : min(size, end)) - box.starts[axis], 0);
  }
  in.set_shape(std::move(shape));
}

Replacement crop(const Operator& op, Builder& b) {
  const CropBox box = crop_box(op.attributes());
  return b.add("Slice", {&op.input(0), &b.ints(box.starts), &b.ints(box.ends), &b.ints({2, 3})});
}

OpDef& describe(OpDefs& ops, std::string_view name, std::string_view description, size_t lowest_rank = 0,
                size_t highest_rank = max_rank) {
  OpDef& op = ops.emplace_back(name, description).input("X", dtypes::floats).rank(lowest_rank, highest_rank);
  return op.output("Y", Like{"X"}).infer(infer_same_shape);
}

}  // namespace

void define_experimental(OpDefs& ops) {
  describe(ops, "Affine", "Retired: alpha * X + beta.")
      .real("alpha", 1)
      .real("beta", 0)
      .decompose([](const Operator& op, Builder& b) -> Replacement {
        return b.add("Add", {&scaled(op, b, "alpha"), &number(op, b, "beta")});
      });
  describe(ops, "Scale", "Retired: scale * X.")
      .real("scale", 1)
      .decompose([](const Operator& op, Builder& b) -> Replacement { return scaled(op, b, "scale"); });
  describe(ops, "ScaledTanh", "Retired: alpha * Tanh(beta * X).")
      .required_attribute("alpha", AttributeKind::real)
      .required_attribute("beta", AttributeKind::real)
      .decompose([](const Operator& op, Builder& b) { return between_scales("Tanh", op, b); });
  describe(ops, "ParametricSoftplus", "Retired: alpha * Softplus(beta * X).")
      .required_attribute("alpha", AttributeKind::real)
      .required_attribute("beta", AttributeKind::real)
      .decompose([](const Operator& op, Builder& b) { return between_scales("Softplus", op, b); });
  describe(ops, "ImageScaler", "Retired: scale * X, plus a bias for each channel.", 4, 4)
      .optional_attribute("bias", AttributeKind::reals)
      .real("scale", 1)
      .decompose(scale_image);
  describe(ops, "Crop", "Retired: cuts a border off each image, or keeps a box of size `scale` inside it.", 4,
           4)
      .required_attribute("border", AttributeKind::integers)
      .optional_attribute("scale", AttributeKind::integers)
      .infer(infer_crop)
      .decompose(crop);
}

}  // namespace firecrest
