#include <cmath>

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/ops/builder.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"
#include "core/ops/same_shape.h"

namespace firecrest {
namespace {

using Values = std::vector<double>;

struct Moments {
  double mean = 0;
  double variance = 0;
};

Moments moments_of(const Values& values) {
  const auto count = static_cast<double>(values.size());
  double sum = 0;
  for (const double value : values) sum += value;
  const double mean = sum / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, squares / count};
}

void write_if_wanted(const Values& values, const TensorView& output) {
  if (output.present()) write_from(values, output);
}

void infer_batch_normalization(Inference& in) {
  const Dims& x = in.shape(0);
  const Dims channels = {x.size() > 1 ? x[1] : 1};
  size_t input = 1;
  for (const char* name : {"scale", "B", "input_mean", "input_var"})
    require_shape(name, in.shape(input++), channels);
  in.set_shape(x);
  in.output().order = in.type(0).order;
  for (const size_t output : {1, 2}) {
    if (!in.wants(output)) continue;
    if (!in.attributes().flag("training_mode"))
      reject({"The running statistics need training_mode = 1, not 0."});
    in.set_shape(channels, output);
  }
}

void batch_normalization(const KernelCall& call) {
  const double epsilon = call.attributes.real("epsilon");
  const double momentum = call.attributes.real("momentum");
  const bool is_training = call.attributes.flag("training_mode");
  Values x = read_as<double>(call.inputs[0]);
  const Values scale = read_as<double>(call.inputs[1]);
  const Values bias = read_as<double>(call.inputs[2]);
  Values mean = read_as<double>(call.inputs[3]);
  Values variance = read_as<double>(call.inputs[4]);

  std::vector<bool> within_channel(call.inputs[0].rank(), true);
  if (within_channel.size() > 1) within_channel[1] = false;
  const AxisGroups channels(call.inputs[0].shape, within_channel);
  for (size_t channel = 0; channel < channels.count(); ++channel) {
    const Moments used =
        is_training ? moments_of(channels.gather(x, channel)) : Moments{mean[channel], variance[channel]};
    const double deviation = std::sqrt(used.variance + epsilon);
    for (size_t i = 0; i < channels.group_size(); ++i) {
      double& value = x[channels.offset(channel, i)];
      value = (value - used.mean) / deviation * scale[channel] + bias[channel];
    }
    mean[channel] = mean[channel] * momentum + used.mean * (1 - momentum);
    variance[channel] = variance[channel] * momentum + used.variance * (1 - momentum);
  }
  write_from(x, call.outputs[0]);
  write_if_wanted(mean, call.outputs[1]);
  write_if_wanted(variance, call.outputs[2]);
}

size_t axis_of(const Attributes& attributes, size_t rank) {
  return resolve_axis(attributes.integer("axis"), rank);
}

DType stash_dtype(const Operator& op, size_t /*output*/) {
  const bool is_short = op.attributes().integer("stash_type") == static_cast<int64_t>(DType::bfloat16);
  return is_short ? DType::bfloat16 : DType::float32;
}

void infer_layer_normalization(Inference& in) {
  const Dims& x = in.shape(0);
  require_broadcast_to("Scale", in.shape(1), x);
  if (in.has(2)) require_broadcast_to("B", in.shape(2), x);
  in.set_shape(x);
  Dims statistics = x;
  std::fill(statistics.begin() + axis_of(in.attributes(), x.size()), statistics.end(), 1);
  for (const size_t output : {1, 2}) {
    if (!in.wants(output)) continue;
    const int64_t stash_type = in.attributes().integer("stash_type");
    if (stash_type != static_cast<int64_t>(in.output(output).dtype)) {
      reject({"stash_type must be 1 (float32) or 16 (bfloat16), not ", stash_type, "."});
    }
    in.set_shape(statistics, output);
  }
}

Values read_broadcast(const TensorView& operand, IntSpan shape) {
  const Values values = read_as<double>(operand);
  Values repeated;
  for (const size_t offset : broadcast_offsets(operand.shape, shape)) repeated.push_back(values[offset]);
  return repeated;
}

void layer_normalization(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const double epsilon = call.attributes.real("epsilon");
  Values x = read_as<double>(call.inputs[0]);
  const Values scale = read_broadcast(call.inputs[1], shape);
  const Values bias = call.inputs[2].present() ? read_broadcast(call.inputs[2], shape) : Values(x.size());

  const AxisGroups rows(shape, axis_of(call.attributes, shape.size()), shape.size());
  Values means(rows.count());
  Values inverse_deviations(rows.count());
  for (size_t row = 0; row < rows.count(); ++row) {
    const Moments moments = moments_of(rows.gather(x, row));
    means[row] = moments.mean;
    inverse_deviations[row] = 1 / std::sqrt(moments.variance + epsilon);
    for (size_t member = 0; member < rows.group_size(); ++member) {
      const size_t i = rows.offset(row, member);
      x[i] = (x[i] - means[row]) * inverse_deviations[row] * scale[i] + bias[i];
    }
  }
  write_from(x, call.outputs[0]);
  write_if_wanted(means, call.outputs[1]);
  write_if_wanted(inverse_deviations, call.outputs[2]);
}

void infer_rms_normalization(Inference& in) {
  axis_of(in.attributes(), in.shape(0).size());
  require_broadcast_to("scale", in.shape(1), in.shape(0));
  in.set_shape(in.shape(0));
}

void rms_normalization(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const double epsilon = call.attributes.real("epsilon");
  Values x = read_as<double>(call.inputs[0]);
  const Values scale = read_broadcast(call.inputs[1], shape);
  const AxisGroups rows(shape, axis_of(call.attributes, shape.size()), shape.size());
  for (size_t row = 0; row < rows.count(); ++row) {
    double squares = 0;
    for (const double value : rows.gather(x, row)) squares += value * value;
    const double root = std::sqrt(squares / static_cast<double>(rows.group_size()) + epsilon);
    for (size_t member = 0; member < rows.group_size(); ++member) {
      const size_t i = rows.offset(row, member);
      x[i] = x[i] / root * scale[i];
    }
  }
  write_from(x, call.outputs[0]);
}

void infer_group_normalization(Inference& in) {
  const Dims& x = in.shape(0);
  for (const size_t input : {1, 2}) require_shape(in.def().inputs[input].name, in.shape(input), {x[1]});
  in.set_shape(x);
  in.output().order = in.type(0).order;
  if (!in.attributes().has("num_groups")) return;
  const int64_t groups = in.attributes().integer("num_groups");
  if (groups < 1 || (x[1].is_static() && x[1].value() % groups != 0))
    reject({"num_groups must divide the ", x[1].to_string(), " channels; got ", groups, "."});
}

/// InstanceNormalization has a group for each channel.
void group_normalization(const KernelCall& call) {
  const IntSpan shape = call.inputs[0].shape;
  const double epsilon = call.attributes.real("epsilon");
  Values x = read_as<double>(call.inputs[0]);
  const Values scale = read_as<double>(call.inputs[1]);
  const Values bias = read_as<double>(call.inputs[2]);
  const int64_t groups = call.attributes.has("num_groups") ? call.attributes.integer("num_groups") : shape[1];
  const int64_t plane = element_count(shape.subspan(2));
  const AxisGroups rows(Ints{shape[0] * groups, shape[1] / groups * plane}, 1, 2);
  for (size_t row = 0; row < rows.count(); ++row) {
    const Moments moments = moments_of(rows.gather(x, row));
    const double deviation = std::sqrt(moments.variance + epsilon);
    for (size_t member = 0; member < rows.group_size(); ++member) {
      const size_t i = rows.offset(row, member);
      const size_t channel = i / plane % shape[1];
      x[i] = (x[i] - moments.mean) / deviation * scale[channel] + bias[channel];
    }
  }
  write_from(x, call.outputs[0]);
}

OpDef& describe_grouped(OpDef& op) {
  op.input("X", dtypes::floats).rank(2, max_rank).destroyable();
  op.input("scale", Like{"X"}).input("bias", Like{"X"}).output("Y", Like{"X"});
  return op.real("epsilon", 1e-5F).infer(infer_group_normalization).reference(group_normalization);
}

Replacement divide_by_norm(const Operator& op, Builder& b) {
  const int64_t p = op.attributes().integer("p");
  if (p != 1 && p != 2) reject({op.describe(), ": p must be 1 or 2, not ", p, "."});
  Variable& x = op.input(0);
  Variable& norm = b.add(p == 1 ? "ReduceL1" : "ReduceL2", {&x, &b.ints({op.attributes().integer("axis")})});
  Variable& is_zero = b.add("Equal", {&norm, &b.scalar(0, x.dtype())});
  return b.add("Div", {&x, &b.add("Where", {&is_zero, &b.scalar(INFINITY, x.dtype()), &norm})});
}

/// A row that holds NaN or +inf, or nothing but -inf, becomes all NaN, as the formula has it.
void softmax(const KernelCall& call, bool as_logarithm) {
  const size_t axis = axis_of(call.attributes, call.inputs[0].rank());
  const AxisGroups rows(call.inputs[0].shape, axis, axis + 1);
  Values x = read_as<double>(call.inputs[0]);
  for (size_t row = 0; row < rows.count(); ++row) {
    const Values values = rows.gather(x, row);
    double largest = -INFINITY;
    for (const double value : values) largest = std::max(largest, value);
    double sum = 0;
    for (const double value : values) sum += std::exp(value - largest);
    for (size_t i = 0; i < values.size(); ++i) {
      const double shifted = values[i] - largest;
      x[rows.offset(row, i)] = as_logarithm ? shifted - std::log(sum) : std::exp(shifted) / sum;
    }
  }
  write_from(x, call.outputs[0]);
}

OpDef& describe_softmax(OpDef& op) {
  op.input("input", dtypes::floats).rank(1, max_rank).destroyable().output("output", Like{"input"});
  return op.integer("axis", -1).infer(infer_along_axis);
}

}  // namespace

void define_normalizations(OpDefs& ops) {
  ops.emplace_back("BatchNormalization", "Standardises each channel, then scales and shifts it.")
      .input("X", dtypes::floats)
      .rank(1, max_rank)
      .destroyable()
      .input("scale", dtypes::floats)
      .input("B", Like{"scale"})
      .input("input_mean", dtypes::floats)
      .input("input_var", Like{"input_mean"})
      .output("Y", Like{"X"})
      .output("running_mean", Like{"input_mean"})
      .optional()
      .output("running_var", Like{"input_mean"})
      .optional()
      .real("epsilon", 1e-5F)
      .real("momentum", 0.9F)
      .integer("training_mode", 0)
      .infer(infer_batch_normalization)
      .reference(batch_normalization);

  ops.emplace_back("LayerNormalization", "Standardises over the axes from `axis` on, then scales and shifts.")
      .input("X", dtypes::floats)
      .rank(1, max_rank)
      .destroyable()
      .input("Scale", Like{"X"})
      .input("B", Like{"X"})
      .optional()
      .output("Y", Like{"X"})
      .output("Mean", DType::float32 | DType::bfloat16)
      .optional()
      .output("InvStdDev", DType::float32 | DType::bfloat16)
      .optional()
      .integer("axis", -1)
      .real("epsilon", 1e-5F)
      .integer("stash_type", 1)
      .output_dtype(stash_dtype)
      .infer(infer_layer_normalization)
      .reference(layer_normalization);

  ops.emplace_back("RMSNormalization",
                   "Divides by the root mean square of the axes from `axis` on, then scales.")
      .since(23)
      .input("X", dtypes::floats)
      .rank(1, max_rank)
      .destroyable()
      .input("scale", dtypes::floats)
      .output("Y", Like{"scale"})
      .integer("axis", -1)
      .real("epsilon", 1e-5F)
      .integer("stash_type", 1)
      .infer(infer_rms_normalization)
      .reference(rms_normalization);

  describe_grouped(ops.emplace_back("InstanceNormalization",
                                    "Standardises each channel of each image, then scales and shifts it."));

  describe_grouped(ops.emplace_back("GroupNormalization",
                                    "Standardises groups of channels, then scales and shifts each channel."))
      .since(18)
      .required_attribute("num_groups", AttributeKind::integer)
      .integer("stash_type", 1);

  ops.emplace_back("LpNormalization", "Divides by the L1 or L2 norm along an axis. Zeros stay zeros.")
      .input("input", dtypes::floats)
      .output("output", Like{"input"})
      .integer("axis", -1)
      .integer("p", 2)
      .infer(infer_along_axis)
      .decompose(divide_by_norm);

  describe_softmax(ops.emplace_back("Softmax", "e^x, scaled to sum to 1 along an axis."))
      .reference([](const KernelCall& call) { softmax(call, false); });

  describe_softmax(ops.emplace_back("LogSoftmax", "The logarithm of Softmax."))
      .reference([](const KernelCall& call) { softmax(call, true); });
}

}  // namespace firecrest
