#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

void set_view_shape(Inference& in, Dims shape) {
  in.set_shape(std::move(shape));
  in.output().elements = in.type(0).elements;
}

[[noreturn]] void reject_reshape(const Inference& in, std::string_view why) {
  reject({"Shape ", to_string(in.shape(0)), " cannot be reshaped to ", to_string(*in.elements(1)), ": ", why,
          "."});
}

/// What Reshape's -1 stands for beside `others`. Sizes on both sides cancel first, which keeps a symbolic
/// result simple and lets an empty batch through.
Dim remaining_size(const Inference& in, DimSpan others) {
  Dims available = in.shape(0);
  Dim divisor = 1;
  for (const Dim size : others) {
    const auto same = std::ranges::find(available, size);
    if (same == available.end()) {
      divisor = divisor * size;
    } else {
      available.erase(same);
    }
  }
  if (divisor == 0) reject_reshape(in, "-1 is ambiguous beside a size of 0");
  return floor_div(product(available), divisor);
}

void infer_reshape(Inference& in) {
  const std::optional<size_t> rank = axis_count(in, 1);
  if (!rank) return;
  if (!in.elements(1)) return set_view_shape(in, unknown_dims(*rank));
  const Dims& from = in.shape(0);
  const bool zero_copies = !in.attributes().flag("allowzero");
  Dims shape;
  std::optional<size_t> open_axis;
  for (size_t axis = 0; axis < *rank; ++axis) {
    const Dim size = (*in.elements(1))[axis];
    if (size == -1) {
      if (open_axis) reject_reshape(in, "only one size may be -1");
      open_axis = axis;
    } else if (size == 0 && zero_copies) {
      if (axis >= from.size()) reject_reshape(in, "a 0 copies an axis that the input lacks");
      shape.push_back(from[axis]);
    } else if (size.is_never_negative() || std::ranges::find(from, size) != from.end()) {
      shape.push_back(size);
    } else if (size.is_static()) {
      reject_reshape(in, "no size may be below -1");
    } else {
      // It may turn out to be -1.
      shape.push_back(Dim::unknown());
    }
  }
  // The products below must not wrap.
  if (const std::optional<Ints> sizes = static_sizes(shape)) byte_size(in.dtype(0), *sizes);
  if (open_axis) {
    const Dim size = remaining_size(in, shape);
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(*open_axis), size);
  }
  if (never_equal(product(shape), product(from))) reject_reshape(in, "the numbers of elements differ");
  set_view_shape(in, std::move(shape));
}

void infer_flatten(Inference& in) {
  const DimSpan shape = in.shape(0);
  const int64_t axis = in.attributes().integer("axis");
  const size_t outer_rank = axis == std::ssize(shape) ? shape.size() : resolve_axis(axis, shape.size());
  in.set_shape({product(shape.first(outer_rank)), product(shape.subspan(outer_rank))});
}

void infer_squeeze_all(Inference& in) {
  Dims shape;
  for (const Dim size : in.shape(0)) {
    if (size == 1) continue;
    // The rank depends on whether it is 1 in a run.
    if (!never_equal(size, 1)) return;
    shape.push_back(size);
  }
  set_view_shape(in, std::move(shape));
}

void infer_squeeze(Inference& in) {
  if (!in.has(1)) return infer_squeeze_all(in);
  const Dims& from = in.shape(0);
  const std::optional<size_t> count = axis_count(in, 1);
  if (!count) return;
  if (*count > from.size()) reject({"Cannot squeeze ", *count, " axes of shape ", to_string(from), "."});
  const std::optional<Ints> axes = in.ints(1);
  if (!axes) return set_view_shape(in, unknown_dims(from.size() - *count));
  const std::vector<bool> squeezed = resolve_axes(*axes, from.size());
  Dims shape;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (!squeezed[axis]) {
      shape.push_back(from[axis]);
    } else if (never_equal(from[axis], 1)) {
      reject({"Axis ", axis, " must have size 1 to be squeezed; got shape ", to_string(from), "."});
    }
  }
  set_view_shape(in, std::move(shape));
}

void infer_unsqueeze(Inference& in) {
  const std::optional<size_t> count = axis_count(in, 1);
  if (!count) return;
  const size_t rank = in.shape(0).size() + *count;
  const std::optional<Ints> axes = in.ints(1);
  if (!axes) return set_view_shape(in, unknown_dims(rank));
  Dims shape;
  auto next = in.shape(0).begin();
  for (const bool is_new : resolve_axes(*axes, rank)) shape.push_back(is_new ? 1 : *next++);
  set_view_shape(in, std::move(shape));
}

void infer_dropout(Inference& in) {
  const bool trains = in.has(2) && in.ints(2) == Ints{1};
  const auto ratio =
      trains && in.has(1) && dtypes::floats.contains(in.dtype(1)) ? in.numbers(1) : std::nullopt;
  if (ratio && !(ratio->size() == 1 && ratio->front() >= 0 && ratio->front() < 1))
    reject({"The ratio must be one number from 0 to below 1."});
  in.output() = in.type(0);
  if (in.wants(1)) in.set_shape(in.shape(0), 1);
}

/// Where a run does not train after all, the ratio is 0, which keeps every element as it is.
Replacement drop_at_random(const Operator& op, Builder& b) {
  const DType dtype = op.output().dtype();
  const DType real = dtype == DType::float64 ? dtype : DType::float32;
  Variable& data = b.cast(op.input("data"), real);
  Variable* given = op.optional_input("ratio");
  Variable& zero = b.scalar(0, real);
  Variable& ratio = b.reshape(b.add("Where", {&op.input("training_mode"),
                                              given ? &b.cast(*given, real) : &b.scalar(0.5, real), &zero}),
                              {});
  Attributes seeding;
  if (op.attributes().has("seed")) seeding.set("seed", static_cast<float>(op.attributes().integer("seed")));
  Variable& mask = b.add("GreaterOrEqual", {&b.add("RandomUniformLike", {&data}, seeding), &ratio});
  Variable& scaled = b.add("Div", {&data, &b.add("Sub", {&b.scalar(1, real), &ratio})});
  return std::vector{&b.cast(b.add("Where", {&mask, &scaled, &zero}), dtype), &mask};
}

Replacement decompose_dropout(const Operator& op, Builder& b) {
  const Variable* training = op.optional_input("training_mode");
  if (training && training->type().elements != Dims{0}) return drop_at_random(op, b);
  Variable& data = op.input("data");
  std::vector<Variable*> outputs(op.outputs().size());
  outputs[0] = &data;
  if (outputs.size() > 1 && op.outputs()[1]) {
    const Constant kept(make_tensor<int64_t>(DType::boolean, {1}, {1}));
    outputs[1] = &b.add("ConstantOfShape", {&b.add("Shape", {&data})}, {{"value", kept}});
  }
  return outputs;
}

}  // namespace

void define_views(OpDefs& ops) {
  ops.emplace_back("Identity", "Its input, unchanged.")
      .input("input", dtypes::all)
      .output("output", Like{"input"})
      .any_container()
      .infer([](Inference& in) { in.output() = in.type(0); })
      .view();

  ops.emplace_back("Reshape",
                   "The same elements under another shape, where 0 copies a size and -1 takes the rest.")
      .input("data", dtypes::all)
      .input("shape", DType::int64)
      .rank(1)
      .decides_shape()
      .output("reshaped", Like{"data"})
      .integer("allowzero", 0)
      .infer(infer_reshape)
      .view();

  ops.emplace_back("Flatten",
                   "A matrix whose rows are the axes before `axis` and whose columns are the others.")
      .input("input", dtypes::all)
      .output("output", Like{"input"})
      .integer("axis", 1)
      .infer(infer_flatten)
      .view();

  ops.emplace_back("Squeeze", "Removes the listed axes of size 1, or all of them.")
      .input("data", dtypes::all)
      .input("axes", DType::int64)
      .optional()
      .rank(0, 1)
      .decides_shape()
      .output("squeezed", Like{"data"})
      .infer(infer_squeeze)
      .view();

  ops.emplace_back("Unsqueeze", "Inserts axes of size 1 at the listed positions of the result.")
      .input("data", dtypes::all)
      .input("axes", DType::int64)
      .rank(0, 1)
      .decides_shape()
      .output("expanded", Like{"data"})
      .infer(infer_unsqueeze)
      .view();

  ops.emplace_back("Dropout", "Its input; in training, with a random share zeroed and the rest scaled up.")
      .input("data", dtypes::floats | dtypes::float8s)
      .input("ratio", dtypes::floats | dtypes::float8s)
      .optional()
      .input("training_mode", DType::boolean)
      .optional()
      .output("output", Like{"data"})
      .output("mask", DType::boolean)
      .optional()
      .optional_attribute("seed", AttributeKind::integer)
      .random()
      .infer(infer_dropout)
      .decompose(decompose_dropout);
}

}  // namespace firecrest
