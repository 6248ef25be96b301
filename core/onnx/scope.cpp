#include "core/onnx/scope.h"

#include "core/onnx/node_order.h"

namespace firecrest::onnx {
namespace {

/// No operator has nearly as many, and `Attributes` looks names up one by one.
constexpr size_t max_attributes = 256;

}  // namespace

void Scope::define(std::string_view name, Variable* value) {
  if (names.contains(name)) fail(ErrorCode::invalid_model, {"The value \"", name, "\" is defined twice."});
  names[name] = values.size();
  values.push_back(value);
}

Variable* Scope::find(std::string_view name) const {
  const auto found = names.find(name);
  return found == names.end() ? nullptr : values[found->second];
}

BoundAttributes Scope::bind(const NodeProto& node) const {
  if (node.attributes.size() > max_attributes) {
    fail(ErrorCode::invalid_model, {describe(node), " has more than ", max_attributes, " attributes."});
  }
  BoundAttributes bound;
  for (const AttributeProto& attribute : node.attributes) {
    if (attribute.reference.empty()) {
      bound.push_back({attribute.name, &attribute});
    } else if (const auto found = argument_names.find(attribute.reference); found != argument_names.end()) {
      bound.push_back({attribute.name, arguments[found->second].value});
    }
  }
  return bound;
}

void Scope::add_argument(BoundAttribute argument) {
  // Its free names would mean values of the caller, which the function cannot see.
  if (!argument.value->graphs.empty()) {
    fail(ErrorCode::unsupported_model,
         {"The attribute \"", argument.name, "\" passes a graph to a function, which is not supported."});
  }
  argument_names[argument.name] = arguments.size();
  arguments.push_back(argument);
}

Scope Scope::for_body(Graph& body) const {
  return {body, opsets, prefix, depth + 1, is_in_function, /*is_in_body=*/true, argument_names, arguments};
}

void rethrow_about(std::initializer_list<Text> subject, const Error& error) {
  fail(error.code(), {concat(subject), ": ", error.what()});
}

}  // namespace firecrest::onnx
