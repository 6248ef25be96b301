#include "core/ops/reductions.h"

#include <cmath>
#include <type_traits>
#include <utility>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

constexpr DTypeSet summable = dtypes::floats | dtypes::indices | DType::uint32 | DType::uint64;
constexpr DTypeSet comparable = summable | DType::int8 | DType::uint8 | DType::boolean;

struct ReductionDef {
  std::string_view name;
  std::string_view description;
  DTypeSet dtypes;
  Reduction reduction;
};

constexpr ReductionDef reductions[] = {
    {"ReduceSum", "The sum over axes.", summable, {Fold::sum}},
    {"ReduceMean", "The mean over axes.", summable, {Fold::sum, Finish::mean}},
    {"ReduceMax", "The largest value over axes.", comparable, {Fold::max}},
    {"ReduceMin", "The smallest value over axes.", comparable, {Fold::min}},
    {"ReduceProd", "The product over axes.", summable, {Fold::product}},
    {"ReduceL1", "The sum of magnitudes over axes.", summable, {Fold::absolute_sum}},
    {"ReduceL2", "The Euclidean norm over axes.", summable, {Fold::square_sum, Finish::square_root}},
    {"ReduceSumSquare", "The sum of squares over axes.", summable, {Fold::square_sum}},
    {"ReduceLogSum", "The logarithm of the sum over axes.", summable, {Fold::sum, Finish::logarithm}},
    {"ReduceLogSumExp", "The logarithm of the sum of e^x over axes.", summable, {Fold::log_sum_exp}},
};

Dims reduced_shape(const Inference& in, const std::vector<bool>& reduced) {
  const bool keeps_axes = in.attributes().flag("keepdims");
  Dims shape;
  for (size_t axis = 0; axis < reduced.size(); ++axis) {
    if (!reduced[axis] || keeps_axes) shape.push_back(reduced[axis] ? 1 : in.shape(0)[axis]);
  }
  return shape;
}

/// Without the axes, at most the rank is known.
void infer_rank(Inference& in, Dim axis_count) {
  const int64_t rank = std::ssize(in.shape(0));
  if (axis_count.is_static() && axis_count.value() > rank) {
    reject({"At most ", rank, " axes can be reduced at this rank, not ", axis_count.value(), "."});
  }
  if (in.attributes().flag("keepdims")) {
    in.set_shape(unknown_dims(rank));
  } else if (axis_count.is_static()) {
    in.set_shape(unknown_dims(rank - axis_count.value()));
  }
}

void infer_reduction(Inference& in, Reduction reduction) {
  const Dim axis_count = in.has(1) ? product(in.shape(1)) : 0;
  const std::optional<Ints> axes = axis_count == 0 ? Ints() : in.ints(1);
  if (!axes) return infer_rank(in, axis_count);
  const std::vector<bool> reduced = reduced_axes(in.attributes(), *axes, in.shape(0).size());
  in.set_shape(reduced_shape(in, reduced));

  // Exporters count elements as the ReduceProd of a shape.
  const Dims* sizes = in.elements(0);
  if (!sizes || in.dtype(0) != DType::int64 || reduced != std::vector{true}) return;
  if (reduction.fold == Fold::product) {
    in.output().elements = Dims{product(*sizes)};
  } else if (reduction.fold == Fold::sum && reduction.finish == Finish::none) {
    Dim sum = 0;
    for (const Dim size : *sizes) sum = sum + size;
    in.output().elements = Dims{sum};
  }
}

/// The largest and smallest values of a dtype, which are the minimum and maximum of an empty set.
template <typename Wide>
Wide highest(DType dtype) {
  if constexpr (std::is_floating_point_v<Wide>) {
    return INFINITY;
  } else {
    return UINT64_MAX >> (64 - bits_of(dtype) + std::is_signed_v<Wide>);
  }
}

template <typename Wide>
Wide lowest(DType dtype) {
  return std::is_signed_v<Wide> ? -highest<Wide>(dtype) - 1 : 0;
}

template <typename Wide>
Wide fold_values(const std::vector<Wide>& values, Fold fold, DType dtype) {
  Wide total = fold == Fold::product ? 1 : 0;
  if (fold == Fold::max) total = lowest<Wide>(dtype);
  if (fold == Fold::min) total = highest<Wide>(dtype);
  for (const Wide value : values) {
    switch (fold) {
      case Fold::absolute_sum:
        total += value > 0 ? value : 0 - value;
        break;
      case Fold::square_sum:
        total += value * value;
        break;
      case Fold::product:
        total *= value;
        break;
      case Fold::max:
      case Fold::min:
        total = Extreme{fold == Fold::max}.replaces(total, value) ? value : total;
        break;
      default:
        total += value;
    }
  }
  return total;
}

double log_sum_exp(const std::vector<double>& values) {
  const double largest = fold_values(values, Fold::max, DType::float64);
  if (!std::isfinite(largest)) return largest;
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

template <typename Wide>
Wide reduce_values(const std::vector<Wide>& values, Reduction reduction, DType dtype) {
  const Wide total = fold_values(values, reduction.fold, dtype);
  const auto count = static_cast<Wide>(values.size());
  if constexpr (std::is_floating_point_v<Wide>) {
    if (reduction.fold == Fold::log_sum_exp) return log_sum_exp(values);
    if (reduction.finish == Finish::square_root) return std::sqrt(total);
    if (reduction.finish == Finish::logarithm) return std::log(total);
  } else if (count == 0) {
    return total;
  }
  return reduction.finish == Finish::mean ? total / count : total;
}

template <typename Wide>
void reduce_as(const KernelCall& call, Reduction reduction) {
  const AxisGroups sets(call.inputs[0].shape, reduced_axes(call));
  const auto x = read_as<Wide>(call.inputs[0]);
  std::vector<Wide> y(sets.count());
  for (size_t i = 0; i < y.size(); ++i)
    y[i] = reduce_values(sets.gather(x, i), reduction, call.inputs[0].dtype);
  write_from(y, call.outputs[0]);
}

void reduce(const KernelCall& call, Reduction reduction) {
  const DType dtype = call.inputs[0].dtype;
  const bool needs_reals = reduction.fold == Fold::log_sum_exp || reduction.finish == Finish::square_root ||
                           reduction.finish == Finish::logarithm;
  if (needs_reals || dtypes::floats.contains(dtype)) return reduce_as<double>(call, reduction);
  if (dtypes::signed_integers.contains(dtype)) return reduce_as<int64_t>(call, reduction);
  reduce_as<uint64_t>(call, reduction);
}

void define_reduction(OpDefs& ops, const ReductionDef& def, OpDef::Infer infer, OpDef::Kernel kernel) {
  ops.emplace_back(def.name, def.description)
      .input("data", def.dtypes)
      .input("axes", DType::int64)
      .optional()
      .rank(0, 1)
      .decides_shape()
      .output("reduced", Like{"data"})
      .integer("keepdims", 1)
      .integer("noop_with_empty_axes", 0)
      .infer(infer)
      .reference(kernel);
}

/// An `OpDef` holds plain functions, so each row of the table gets two that know it.
template <size_t... Row>
void define_table(OpDefs& ops, std::index_sequence<Row...> /*rows*/) {
  (define_reduction(
       ops, reductions[Row], [](Inference& in) { infer_reduction(in, reductions[Row].reduction); },
       [](const KernelCall& call) { reduce(call, reductions[Row].reduction); }),
   ...);
}

void infer_extreme(Inference& in) {
  const Dims& shape = in.shape(0);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape.size());
  if (shape[axis] == 0)
    reject({"Axis ", axis, " must have an element to point at, but the shape is ", to_string(shape), "."});
  std::vector<bool> reduced(shape.size());
  reduced[axis] = true;
  in.set_shape(reduced_shape(in, reduced));
}

template <typename Wide>
void locate_as(const KernelCall& call, Extreme extreme) {
  const size_t axis = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
  const AxisGroups sets(call.inputs[0].shape, axis, axis + 1);
  const auto x = read_as<Wide>(call.inputs[0]);
  for (size_t set = 0; set < sets.count(); ++set) {
    size_t best = 0;
    for (size_t i = 1; i < sets.group_size(); ++i) {
      if (extreme.replaces(x[sets.offset(set, best)], x[sets.offset(set, i)])) best = i;
    }
    static_cast<int64_t*>(call.outputs[0].data)[set] = best;
  }
}

void locate(const KernelCall& call, bool is_largest) {
  const Extreme extreme{is_largest, call.attributes.flag("select_last_index")};
  if (call.inputs[0].dtype == DType::int64) return locate_as<int64_t>(call, extreme);
  if (call.inputs[0].dtype == DType::uint64) return locate_as<uint64_t>(call, extreme);
  locate_as<double>(call, extreme);
}

OpDef& describe_extreme(OpDef& op) {
  op.input("data", dtypes::numbers).rank(1, max_rank).output("reduced", DType::int64);
  return op.integer("axis", 0).integer("keepdims", 1).integer("select_last_index", 0).infer(infer_extreme);
}

}  // namespace

std::optional<Reduction> reduction_named(std::string_view op_type) {
  for (const ReductionDef& def : reductions) {
    if (def.name == op_type) return def.reduction;
  }
  return std::nullopt;
}

std::vector<bool> reduced_axes(const Attributes& attributes, IntSpan axes, size_t rank) {
  if (!axes.empty()) return resolve_axes(axes, rank);
  std::vector<bool> all_or_none(rank, !attributes.flag("noop_with_empty_axes"));
  return all_or_none;
}

std::vector<bool> reduced_axes(const KernelCall& call) {
  const Ints axes = call.inputs[1].present() ? read_as<int64_t>(call.inputs[1]) : Ints();
  return reduced_axes(call.attributes, axes, call.inputs[0].rank());
}

void define_reductions(OpDefs& ops) {
  define_table(ops, std::make_index_sequence<std::size(reductions)>());

  describe_extreme(ops.emplace_back("ArgMax", "The index of the largest value along an axis."))
      .reference([](const KernelCall& call) { locate(call, true); });

  describe_extreme(ops.emplace_back("ArgMin", "The index of the smallest value along an axis."))
      .reference([](const KernelCall& call) { locate(call, false); });
}

}  // namespace firecrest
