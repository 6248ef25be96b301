#include "core/ops/builder.h"

#include "core/base/convert.h"
#include "core/ops/registry.h"

namespace firecrest {

Variable& Builder::add(std::string_view op_type, std::vector<Variable*> inputs, Attributes attributes) {
  return *add_with_outputs(op_type, std::move(inputs), std::move(attributes), {true})[0];
}

std::vector<Variable*> Builder::add_with_outputs(std::string_view op_type, std::vector<Variable*> inputs,
                                                 Attributes attributes, const std::vector<bool>& wanted) {
  const auto outputs =
      graph_.add_operator(operator_named(op_type), std::move(inputs), std::move(attributes), wanted, name_)
          .outputs();
  return {outputs.begin(), outputs.end()};
}

Replacement Builder::copy(const Operator& original, std::vector<Variable*> inputs, Attributes attributes) {
  const auto outputs = graph_
                           .add_operator(original.def(), std::move(inputs), std::move(attributes),
                                         original.wanted_outputs(), name_)
                           .outputs();
  return std::vector(outputs.begin(), outputs.end());
}

Variable& Builder::ints(const Ints& values) {
  return constant(Constant(make_tensor(DType::int64, {std::ssize(values)}, values)));
}

Variable& Builder::scalar(double value, DType dtype) {
  return constant(Constant(make_tensor<double>(dtype, {}, {value})));
}

Variable& Builder::transpose(Variable& data, Ints permutation) {
  return add("Transpose", {&data}, {{"perm", std::move(permutation)}});
}

Variable& Builder::cast(Variable& data, DType dtype) {
  return data.dtype() == dtype ? data : add("Cast", {&data}, {{"to", static_cast<int64_t>(dtype)}});
}

Variable& Builder::concat(std::vector<Variable*> parts, int64_t axis) {
  return add("Concat", std::move(parts), {{"axis", axis}});
}

Variable& Builder::slice(Variable& data, int64_t axis, int64_t start, int64_t end) {
  return add("Slice", {&data, &ints({start}), &ints({end}), &ints({axis})});
}

Variable& Builder::size_of(Variable& data, int64_t axis) {
  return add("Gather", {&add("Shape", {&data}), &ints({axis})});
}

}  // namespace firecrest
