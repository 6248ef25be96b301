#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/base/convert.h"
#include "core/base/error.h"
#include "core/ops/builder.h"
#include "core/ops/registry.h"
#include "core/shape/shape.h"
#include "tests/support/harness.h"

namespace firecrest {

/// For tests of operators that compute shapes: builds small graphs over symbolic sizes.
class SymbolicFixture : public testing::Test {
 protected:
  Variable* input(Dims shape, DType dtype = DType::float32) {
    return &test::input(graph, std::move(shape), dtype);
  }
  Variable* ints(const Ints& values) { return &b.ints(values); }
  Variable* scalar(double value, DType dtype = DType::int64) { return &b.scalar(value, dtype); }
  /// An int64 list, or a scalar, whose elements only a run will fix.
  Variable* sizes(Dims values, int64_t as_scalar = 0) {
    return add("Sizes", {},
               {{"values", std::move(values)},
                {"dtype", static_cast<int64_t>(DType::int64)},
                {"scalar", as_scalar}});
  }
  Variable* size(Dim value) { return sizes({value}, 1); }
  Variable* constant(DType dtype, Ints shape, const Ints& values) {
    return &b.constant(Constant(make_tensor(dtype, std::move(shape), values)));
  }
  /// 1, 2, 3 and so on.
  Variable* counting(const Ints& shape) {
    Ints values(element_count(shape));
    std::iota(values.begin(), values.end(), 1);
    return constant(DType::float32, shape, values);
  }

  Variable* add(std::string_view type, std::vector<Variable*> inputs, Attributes attributes = {}) {
    return &b.add(type, std::move(inputs), std::move(attributes));
  }
  Operator& add_with_outputs(size_t count, std::string_view type, std::vector<Variable*> inputs,
                             Attributes attributes = {}) {
    return graph.add_operator(operator_named(type), std::move(inputs), std::move(attributes),
                              std::vector<bool>(count, true));
  }

  /// The message with which the operator is refused.
  std::string refusal(std::string_view type, const std::vector<Variable*>& inputs,
                      const Attributes& attributes = {}, size_t outputs = 1) {
    return test::error_of([&] { add_with_outputs(outputs, type, inputs, attributes); });
  }

  static std::string shape_of(const Variable* value) {
    return value->shape() ? to_string(*value->shape()) : "any";
  }
  static std::string elements_of(const Variable* value) {
    return value->type().elements ? to_string(*value->type().elements) : "unknown";
  }

  /// A value that depends only on constants, each operator on the way being run through the harness.
  static Tensor compute(const Variable* value) {
    if (value->constant()) return value->constant()->load();
    const Operator& op = *value->producer();
    test::OperatorCase test_case = {op.type(), {}, op.attributes(), op.outputs().size()};
    for (const Variable* operand : op.inputs()) {
      test_case.operands.push_back(operand ? compute(operand) : test::Operand());
    }
    return test::run_reference(test_case)[std::ranges::find(op.outputs(), value) - op.outputs().begin()];
  }
  static Ints values_of(const Variable* value) { return read_as<int64_t>(compute(value).view()); }

  Graph graph;
  Builder b{graph};
  const Dim m = Dim::symbol("m");
  const Dim n = Dim::symbol("n");
};

}  // namespace firecrest
