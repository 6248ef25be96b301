#include "core/graph/graph.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"

namespace firecrest {

// It has no kernel: the runtime evaluates the expressions as it binds shapes.
void define_sizes(OpDefs& ops) {
  ops.emplace_back("Sizes", "What shape arithmetic comes to, as expressions over the inputs' sizes.")
      .in_domain(firecrest_domain)
      .output("sizes", dtypes::integers | DType::boolean)
      .required_attribute("values", AttributeKind::dims)
      .required_attribute("dtype", AttributeKind::integer)
      .integer("scalar", 0)
      .output_dtype(
          [](const Operator& op, size_t) { return dtype_numbered(op.attributes().integer("dtype")); })
      .infer([](Inference& in) {
        const Dims& values = in.attributes().dims("values");
        in.set_shape(in.attributes().flag("scalar") ? Dims{} : Dims{std::ssize(values)});
        in.output().elements = values;
      });
}

}  // namespace firecrest
