#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/size_lists.h"
#include "core/ops/window.h"

// Operators that lead from a window's results back to its image.

namespace firecrest {
namespace {

/// These operators have no `auto_pad`, which the window's geometry asks for.
Attributes explicitly_padded(Attributes attributes) { return attributes.set("auto_pad", "NOTSET"); }

Dims unpooled_image(const Attributes& attributes, DimSpan image) {
  const Ints& kernel = attributes.ints("kernel_shape");
  if (kernel.size() != image.size())
    reject({"The kernel must have ", image.size(), " sizes, not ", to_string(kernel), "."});
  return transposed_window_output(explicitly_padded(attributes), image, to_dims(kernel));
}

void infer_unpool(Inference& in) {
  const Dims& x = in.shape(0);
  require_shape("I", in.shape(1), x);
  if (!in.has(2)) {
    const Dims image = unpooled_image(in.attributes(), image_of(x, AxisOrder::channels_first));
    return in.set_shape(batch_of_images(x[0], x[1], image, AxisOrder::channels_first));
  }
  require_shape("The output_shape", in.shape(2), {std::ssize(x)});
  in.set_shape(listed_sizes(in, 2, "The output_shape").value_or(unknown_dims(x.size())));
}

Variable& unpooled_shape(const Operator& op, Builder& b) {
  if (Variable* given = op.optional_input("output_shape")) return *given;
  // Each size is linear in the input's, so two large ones, which no padding uses up, tell the line.
  constexpr int64_t large = int64_t{1} << 30;
  const size_t rank = op.attributes().ints("kernel_shape").size();
  const Dims at = unpooled_image(op.attributes(), Dims(rank, large));
  const Dims next = unpooled_image(op.attributes(), Dims(rank, large + 1));
  Ints slopes(rank + 2, 1);
  Ints offsets(rank + 2, 0);
  for (size_t axis = 0; axis < rank; ++axis) {
    slopes[axis + 2] = next[axis].value() - at[axis].value();
    offsets[axis + 2] = at[axis].value() - slopes[axis + 2] * large;
  }
  return b.add("Add",
               {&b.add("Mul", {&b.add("Shape", {&op.input("X")}), &b.ints(slopes)}), &b.ints(offsets)});
}

Replacement scatter_into_zeros(const Operator& op, Builder& b) {
  Variable& x = op.input("X");
  Variable& shape = unpooled_shape(op, b);
  Variable& zeros = b.add("Expand", {&b.scalar(0, x.dtype()), &b.add("ReduceProd", {&shape})});
  Variable& flat = b.add("ScatterElements", {&zeros, &b.reshape(op.input("I"), {-1}), &b.reshape(x, {-1})});
  return b.add("Reshape", {&flat, &shape}, {{"allowzero", int64_t{1}}});
}

void infer_columns_to_image(Inference& in) {
  const Dims& x = in.shape(0);
  const std::optional<Dims> image = listed_sizes(in, 1, "The image_shape");
  const std::optional<Dims> block = listed_sizes(in, 2, "The block_shape");
  if (!image || !block) return;
  unify(x[2], product(window_output(explicitly_padded(in.attributes()), *image, *block)),
        "The numbers of blocks in the input and in the image");
  const Dim channels = floor_div(x[1], product(*block));
  if (never_equal(channels * product(*block), x[1]))
    reject({"Axis 1 must hold whole blocks of shape ", to_string(*block), "; got shape ", to_string(x), "."});
  in.set_shape(batch_of_images(x[0], channels, *image, AxisOrder::channels_first));
}

template <typename Wide>
void add_blocks(const KernelCall& call) {
  const TensorView& output = call.outputs[0];
  const Ints block = read_as<int64_t>(call.inputs[2]);
  const Window window = resolve_window(explicitly_padded(call.attributes), output.shape.subspan(2), block);
  const size_t block_size = element_count(block);
  const size_t blocks = call.inputs[0].shape[2];
  const size_t planes = element_count(output.shape.first(2));
  const std::vector<Wide> x = read_as<Wide>(call.inputs[0]);
  std::vector<Wide> y(output.count());
  const size_t pixels = y.size() / planes;
  for (size_t position = 0; position < blocks; ++position) {
    for (const Tap tap : taps_at(window, position)) {
      for (size_t plane = 0; plane < planes; ++plane)
        y[plane * pixels + tap.image] += x[(plane * block_size + tap.kernel) * blocks + position];
    }
  }
  write_from(y, output);
}

void columns_to_image(const KernelCall& call) {
  dtypes::floats.contains(call.outputs[0].dtype) ? add_blocks<double>(call) : add_blocks<uint64_t>(call);
}

}  // namespace

void define_unfolding(OpDefs& ops) {
  ops.emplace_back("MaxUnpool", "Puts each value at its index in the flattened result, and zeros elsewhere.")
      .since(9)
      .input("X", dtypes::floats)
      .rank(3, max_rank)
      .input("I", DType::int64)
      .input("output_shape", DType::int64)
      .optional()
      .rank(1)
      .decides_shape()
      .output("output", Like{"X"})
      .required_attribute("kernel_shape", AttributeKind::integers)
      .optional_attribute("pads", AttributeKind::integers)
      .optional_attribute("strides", AttributeKind::integers)
      .infer(infer_unpool)
      .decompose(scatter_into_zeros);

  ops.emplace_back("Col2Im", "Adds up columns as the blocks that a window visits in an image.")
      .since(18)
      .input("input", dtypes::numbers | DType::boolean)
      .rank(3)
      .input("image_shape", DType::int64)
      .rank(1)
      .decides_shape()
      .input("block_shape", DType::int64)
      .rank(1)
      .decides_shape()
      .output("output", Like{"input"})
      .optional_attribute("dilations", AttributeKind::integers)
      .optional_attribute("pads", AttributeKind::integers)
      .optional_attribute("strides", AttributeKind::integers)
      .infer(infer_columns_to_image)
      .reference(columns_to_image);
}

}  // namespace firecrest
