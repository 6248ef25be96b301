#include "core/ops/builder.h"

#include "core/base/convert.h"
#include "core/ops/registry.h"

namespace firecrest {

Variable& Builder::add(std::string_view op_type, std::vector<Variable*> inputs, Attributes attributes) {
  return graph_.add_operator(operator_named(op_type), std::move(inputs), std::move(attributes), {true}, name_)
      .output();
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

}  // namespace firecrest
