#include "core/onnx/draft.h"

namespace firecrest::onnx {
namespace {

template <typename Value>
std::optional<Value> take(Draft& draft, std::string_view name, AttributeKind kind) {
  const Attribute* found = draft.attributes.find(name);
  if (!found) return std::nullopt;
  if (kind_of(*found) != kind) {
    draft.reject({"The attribute \"", name, "\" must be of kind ", kind_name(kind), ", not ",
                  kind_name(kind_of(*found)), "."});
  }
  Value value = *std::get_if<Value>(found);
  draft.attributes.erase(name);
  return value;
}

}  // namespace

Variable& Draft::input(size_t index) const {
  if (index >= inputs.size() || !inputs[index]) reject({"Input ", index, " is missing."});
  return *inputs[index];
}

const Dims& Draft::input_shape(size_t index) const {
  const std::optional<Dims>& shape = input(index).shape();
  if (!shape) refuse("an input of unknown rank");
  return *shape;
}

void Draft::add_input(size_t index, Variable& value) {
  if (inputs.size() <= index) inputs.resize(index + 1);
  if (inputs[index]) reject({"Input ", index, " is also given as an attribute."});
  inputs[index] = &value;
}

std::optional<int64_t> Draft::take_integer(std::string_view attribute) {
  return take<int64_t>(*this, attribute, AttributeKind::integer);
}

std::optional<float> Draft::take_real(std::string_view attribute) {
  return take<float>(*this, attribute, AttributeKind::real);
}

std::optional<Ints> Draft::take_ints(std::string_view attribute) {
  return take<Ints>(*this, attribute, AttributeKind::integers);
}

void Draft::add_to_graph() {
  // An empty name at the end is the same as no name, and may stand for a port that is gone by now.
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
  if (!def.outputs.back().repeats()) {
    while (!wanted_outputs.empty() && !wanted_outputs.back()) wanted_outputs.pop_back();
  }
  const auto outputs = graph.add_operator(def, inputs, attributes, wanted_outputs, name).outputs();
  results.emplace(outputs.begin(), outputs.end());
}

void Draft::refuse(std::string_view form) const {
  fail(ErrorCode::unsupported_model,
       {def.name, " node \"", name, "\": At opset ", opset, ", ", form,
        " is not supported. Export the model for inference with a newer opset."});
}

void Draft::reject(std::initializer_list<Text> why) const {
  fail(ErrorCode::invalid_model, {def.name, " node \"", name, "\": ", concat(why)});
}

}  // namespace firecrest::onnx
