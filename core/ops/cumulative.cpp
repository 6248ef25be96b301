#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

void infer_cumulative(Inference& in) {
  check_single_element(in, 1, "The axis");
  if (const std::optional<Ints> axis = in.ints(1)) resolve_axis(axis->front(), in.shape(0).size());
  in.set_shape(in.shape(0));
}

template <typename Wide>
void accumulate_as(const KernelCall& call) {
  const size_t axis = resolve_axis(read_as<int64_t>(call.inputs[1])[0], call.inputs[0].rank());
  const bool multiplies = call.def.name == "CumProd";
  const bool is_exclusive = call.attributes.flag("exclusive");
  const bool is_reversed = call.attributes.flag("reverse");
  const AxisGroups lines(call.inputs[0].shape, axis, axis + 1);
  std::vector<Wide> x = read_as<Wide>(call.inputs[0]);
  for (size_t line = 0; line < lines.count(); ++line) {
    Wide total = multiplies ? 1 : 0;
    for (size_t i = 0; i < lines.group_size(); ++i) {
      Wide& value = x[lines.offset(line, is_reversed ? lines.group_size() - 1 - i : i)];
      const Wide before = total;
      total = multiplies ? total * value : total + value;
      value = is_exclusive ? before : total;
    }
  }
  write_from(x, call.outputs[0]);
}

// Wrapping sums and products have the same bits with a sign as without.
void accumulate(const KernelCall& call) {
  dtypes::floats.contains(call.inputs[0].dtype) ? accumulate_as<double>(call) : accumulate_as<uint64_t>(call);
}

void describe_cumulative(OpDef& op) {
  op.input("x", dtypes::floats | dtypes::indices | DType::uint32 | DType::uint64)
      .rank(1, max_rank)
      .destroyable();
  op.input("axis", dtypes::indices).rank(0, 1).decides_shape().output("y", Like{"x"});
  op.integer("exclusive", 0).integer("reverse", 0).infer(infer_cumulative).reference(accumulate);
}

}  // namespace

void define_cumulative(OpDefs& ops) {
  describe_cumulative(ops.emplace_back("CumSum", "The running sum along an axis.").since(11));
  describe_cumulative(ops.emplace_back("CumProd", "The running product along an axis.").since(26));
}

}  // namespace firecrest
