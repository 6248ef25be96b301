#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/base/random_source.h"
#include "core/graph/graph.h"
#include "core/graph/inference.h"
#include "core/kernels/box_muller.h"
#include "core/ops/families.h"
#include "core/ops/same_shape.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

DType drawn_dtype(const Operator& op, size_t /*output*/) {
  const Attributes& attributes = op.attributes();
  return attributes.has("dtype") ? dtype_numbered(attributes.integer("dtype")) : op.input(0).dtype();
}

void infer_from_attribute(Inference& in) {
  Dims shape = to_dims(in.attributes().ints("shape"));
  check_sizes(shape, "The shape");
  in.set_shape(std::move(shape));
}

void draw_uniform(const KernelCall& call) {
  const double low = call.attributes.real("low");
  const double high = call.attributes.real("high");
  std::vector<double> values(call.outputs[0].count());
  for (double& value : values) value = low + (high - low) * call.random->uniform();
  write_from(values, call.outputs[0]);
}

void draw_normal(const KernelCall& call) {
  const double mean = call.attributes.real("mean");
  const double scale = call.attributes.real("scale");
  std::vector<double> values(call.outputs[0].count());
  for (double& value : values) {
    const double first = call.random->uniform();
    value = box_muller(mean, scale, first, call.random->uniform());
  }
  write_from(values, call.outputs[0]);
}

void draw_bernoulli(const KernelCall& call) {
  std::vector<double> values = read_as<double>(call.inputs[0]);
  for (double& value : values) value = call.random->uniform() < value ? 1 : 0;
  write_from(values, call.outputs[0]);
}

void infer_multinomial(Inference& in) {
  const Dims shape = {in.shape(0)[0], in.attributes().integer("sample_size")};
  check_sizes(shape, "The batch size and sample_size");
  if (in.shape(0)[1] == 0) reject({"There must be a class to draw; got shape ", to_string(in.shape(0)), "."});
  in.set_shape(shape);
}

void draw_classes(const KernelCall& call) {
  std::vector<double> logits = read_as<double>(call.inputs[0]);
  const auto classes = static_cast<size_t>(call.inputs[0].shape[1]);
  const auto samples = static_cast<size_t>(call.outputs[0].shape[1]);
  Ints drawn(call.outputs[0].count());
  for (size_t row = 0; row * samples < drawn.size(); ++row) {
    const std::span<double> bounds = std::span(logits).subspan(row * classes, classes);
    const double largest = std::ranges::max(bounds);
    double total = 0;
    for (double& bound : bounds) bound = total += std::exp(bound - largest);
    if (std::isnan(total))
      reject({"Row ", row, " gives no probabilities: it holds NaN or inf, or only -inf."});
    for (int64_t& index : std::span(drawn).subspan(row * samples, samples))
      index = std::ranges::upper_bound(bounds.first(classes - 1), total * call.random->uniform()) -
              bounds.begin();
  }
  write_from(drawn, call.outputs[0]);
}

OpDef& drawing(OpDef& op, DTypeSet dtypes) {
  return op.output("output", dtypes)
      .optional_attribute("seed", AttributeKind::real)
      .output_dtype(drawn_dtype)
      .random();
}

OpDef& of_given_shape(OpDef& op) {
  return drawing(op, dtypes::floats)
      .integer("dtype", static_cast<int64_t>(DType::float32))
      .required_attribute("shape", AttributeKind::integers)
      .infer(infer_from_attribute);
}

OpDef& like_input(OpDef& op, DTypeSet dtypes) {
  return drawing(op, dtypes).optional_attribute("dtype", AttributeKind::integer).infer(infer_same_shape);
}

OpDef& like_any_input(OpDef& op) {
  return like_input(op.input("input", dtypes::all).shape_only(), dtypes::floats);
}

void uniform(OpDef& op) { op.real("low", 0).real("high", 1).reference(draw_uniform); }
void normal(OpDef& op) { op.real("mean", 0).real("scale", 1).reference(draw_normal); }

}  // namespace

void define_random(OpDefs& ops) {
  uniform(of_given_shape(ops.emplace_back("RandomUniform", "Draws evenly from between low and high.")));
  uniform(like_any_input(ops.emplace_back("RandomUniformLike", "RandomUniform in the shape of the input.")));
  normal(of_given_shape(ops.emplace_back("RandomNormal", "Draws from a normal distribution.")));
  normal(like_any_input(ops.emplace_back("RandomNormalLike", "RandomNormal in the shape of the input.")));
  OpDef& bernoulli =
      ops.emplace_back("Bernoulli", "Draws 1 with each probability of the input, and otherwise 0.");
  like_input(bernoulli.since(15).input("input", dtypes::floats), dtypes::numbers | DType::boolean)
      .reference(draw_bernoulli);
}

void define_multinomial(OpDefs& ops) {
  OpDef& op = ops.emplace_back("Multinomial", "Draws classes from each row of unscaled log-probabilities.");
  drawing(op.since(7).input("input", dtypes::floats).rank(2), dtypes::indices)
      .integer("dtype", static_cast<int64_t>(DType::int32))
      .integer("sample_size", 1)
      .infer(infer_multinomial)
      .reference(draw_classes);
}

}  // namespace firecrest
