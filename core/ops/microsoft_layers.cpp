// The convolutions and products that ONNX Runtime's optimisers write. Each opens up into standard operators,
// which our passes then fuse in their own way.

#include <algorithm>
#include <numeric>

#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"
#include "core/ops/matmuls.h"
#include "core/ops/registry.h"
#include "core/ops/window.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

constexpr std::string_view parameter_names[] = {"alpha", "beta", "gamma"};
constexpr std::string_view listed_parameters = "activation_params";

/// The attributes but for those of the activation.
Attributes layer_attributes(const Operator& op) {
  Attributes attributes;
  for (const auto& [name, value] : op.attributes()) {
    if (!name.starts_with("activation")) attributes.set(name, value);
  }
  return attributes;
}

/// FusedConv lists its activation's parameters, and FusedGemm names them.
Attributes activation_parameters(const Attributes& attributes) {
  Attributes parameters;
  const auto* list = std::get_if<Floats>(attributes.find(listed_parameters));
  for (size_t index = 0; index < std::size(parameter_names); ++index) {
    const std::string_view name = parameter_names[index];
    if (list && index < list->size()) parameters.set(name, (*list)[index]);
    if (const Attribute* value = attributes.find(concat({"activation_", name}))) parameters.set(name, *value);
  }
  return parameters;
}

Variable& activated(const Operator& op, Variable& x, Builder& b) {
  const std::string& type = op.attributes().text("activation");
  if (type.empty()) return x;
  const Attributes given = activation_parameters(op.attributes());
  const auto parameter = [&](std::string_view name) {
    if (!given.has(name)) reject({op.describe(), " gives its ", type, " no ", name, "."});
    return &b.scalar(given.real(name), x.dtype());
  };
  if (type == "Clip") return b.add(type, {&x, parameter("alpha"), parameter("beta")});
  // The lean edition lacks these two, and ONNX the next two.
  if (type == "Softsign")
    return b.add("Div", {&x, &b.add("Add", {&b.add("Abs", {&x}), &b.scalar(1, x.dtype())})});
  if (type == "ThresholdedRelu")
    return b.add("Where", {&b.add("Greater", {&x, parameter("alpha")}), &x, &b.scalar(0, x.dtype())});
  if (type == "ScaledTanh" || type == "ParametricSoftplus") {
    Variable& inner =
        b.add(type == "ScaledTanh" ? "Tanh" : "Softplus", {&b.add("Mul", {&x, parameter("beta")})});
    return b.add("Mul", {&inner, parameter("alpha")});
  }
  Attributes taken;
  for (const AttributeDef& attribute : operator_named(type).attributes) {
    if (const Attribute* value = given.find(attribute.name)) taken.set(attribute.name, *value);
  }
  return b.add(type, {&x}, std::move(taken));
}

Replacement decompose_convolution(const Operator& op, Builder& b) {
  Variable& y = b.add("Conv", {&op.input(0), &op.input(1), op.optional_input(2)}, layer_attributes(op));
  Variable* residual = op.optional_input(3);
  return activated(op, residual ? b.add("Add", {&y, residual}) : y, b);
}

void infer_channels_last(Inference& in) {
  const AxisOrder order = AxisOrder::channels_last;
  const Dims& x = in.shape(0);
  const Dims& w = in.shape(1);
  in.set_shape(batch_of_images(
      x[0], w[0], window_output(in.attributes(), image_of(x, order), image_of(w, order)), order));
}

Replacement decompose_channels_last(const Operator& op, Builder& b) {
  const auto channels_first = [&](size_t input) {
    return &b.transpose(op.input(input), to_channels_first(4));
  };
  return b.transpose(
      b.add("Conv", {channels_first(0), channels_first(1), op.optional_input(2)}, op.attributes()),
      to_channels_last(4));
}

Replacement decompose_gemm(const Operator& op, Builder& b) {
  return activated(op, b.add("Gemm", {op.inputs().begin(), op.inputs().end()}, layer_attributes(op)), b);
}

bool is_set(const Attributes& attributes, std::string_view prefix, size_t operand) {
  const std::string name = concat({prefix, operand == 0 ? "A" : "B"});
  return attributes.has(name) && attributes.flag(name);
}

/// With `transBatch` the rows are the first axis, and come before the batch.
Ints operand_permutation(const Attributes& attributes, size_t operand, size_t rank) {
  Ints axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (rank < 2) return axes;
  if (is_set(attributes, "transBatch", operand)) std::rotate(axes.begin(), axes.begin() + 1, axes.end() - 1);
  if (is_set(attributes, "trans", operand)) std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

void infer_matmul(Inference& in) {
  const auto permuted = [&](size_t operand) {
    return permute(in.shape(operand),
                   operand_permutation(in.attributes(), operand, in.shape(operand).size()));
  };
  in.set_shape(matmul_shape(permuted(0), permuted(1)));
}

Replacement decompose_matmul(const Operator& op, Builder& b) {
  const Attributes& attributes = op.attributes();
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  for (const size_t operand : {0, 1}) {
    Variable*& input = inputs[operand];
    if (!is_set(attributes, "trans", operand) && !is_set(attributes, "transBatch", operand)) continue;
    if (!input->shape())
      fail(ErrorCode::unsupported_model, {op.describe(), " transposes an input whose rank is not known."});
    input = &b.transpose(*input, operand_permutation(attributes, operand, input->shape()->size()));
  }
  Variable& product = b.add("MatMul", std::move(inputs));
  const float alpha = attributes.real("alpha");
  return alpha == 1 ? product : b.add("Mul", {&product, &b.scalar(alpha, product.dtype())});
}

/// A definition with the ports, attributes and inference of one that is in the table already.
OpDef& like(OpDefs& ops, std::string_view model, std::string_view type, std::string_view description,
            OpDef::Decompose decompose) {
  OpDef original = *std::ranges::find(ops, model, &OpDef::type);
  OpDef& op = ops.emplace_back(type, description);
  op.inputs = std::move(original.inputs);
  op.outputs = std::move(original.outputs);
  op.attributes = std::move(original.attributes);
  op.inputs[0].dtypes = op.outputs[0].dtypes = dtypes::floats;
  return op.infer(original.infer_shapes).decompose(decompose);
}

OpDef& with_activation(OpDef& op) {
  return op.choice("activation",
                   {"", "Clip", "Elu", "HardSigmoid", "HardSwish", "LeakyRelu", "ParametricSoftplus", "Relu",
                    "ScaledTanh", "Selu", "Sigmoid", "Softplus", "Softsign", "Tanh", "ThresholdedRelu"});
}

OpDef& like_matmul(OpDefs& ops, std::string_view type) {
  return like(ops, "MatMul", type, "alpha * A * B, where both may be transposed.", decompose_matmul)
      .real("alpha", 1)
      .integer("transA", 0)
      .integer("transB", 0)
      .infer(infer_matmul);
}

}  // namespace

void define_microsoft_layers(OpDefs& ops) {
  with_activation(like(ops, "Conv", "com.microsoft.FusedConv", "An activation of Conv(X, W, B) + Z.",
                       decompose_convolution))
      .optional_attribute(listed_parameters, AttributeKind::reals)
      .inputs.push_back(
          {.name = "Z", .dtypes = dtypes::floats, .dtype_of_input = 0, .arity = Arity::optional});

  with_activation(like(ops, "Gemm", "com.microsoft.FusedGemm", "An activation of Gemm.", decompose_gemm))
      .optional_attribute("activation_alpha", AttributeKind::real)
      .optional_attribute("activation_beta", AttributeKind::real)
      .optional_attribute("activation_gamma", AttributeKind::real);

  like_matmul(ops, "com.microsoft.FusedMatMul").integer("transBatchA", 0).integer("transBatchB", 0);
  like_matmul(ops, "com.microsoft.TransposeMatMul");
}

void define_microsoft_nhwc_conv(OpDefs& ops) {
  OpDef& channels_last = like(ops, "Conv", "com.microsoft.NhwcConv",
                              "Conv with X, W and the result channels-last.", decompose_channels_last);
  for (Port& port : std::span(channels_last.inputs).first(2)) port.min_rank = port.max_rank = 4;
  channels_last.infer(infer_channels_last);
}

}  // namespace firecrest
