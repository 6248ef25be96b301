#include "core/base/convert.h"
#include "core/ops/builder.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/ops/indexing.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

void infer_loss(Inference& in) {
  Dims samples = in.shape(0);
  if (in.has(2)) require_shape("The weights", in.shape(2), {samples[1]});
  samples.erase(samples.begin() + 1);
  require_shape("The labels", in.shape(1), samples);
  in.set_shape(in.attributes().text("reduction") == "none" ? samples : Dims());
  if (in.wants(1)) in.set_shape(in.shape(0), 1);
}

void negative_log_likelihood(const KernelCall& call) {
  const int64_t classes = call.inputs[0].shape[1];
  const AxisGroups samples(call.inputs[0].shape, 1, 2);
  const std::vector<double> x = read_as<double>(call.inputs[0]);
  const Ints labels = read_as<int64_t>(call.inputs[1]);
  const std::vector<double> weights =
      call.inputs[2].present() ? read_as<double>(call.inputs[2]) : std::vector<double>(classes, 1);
  const Attribute* ignored = call.attributes.find("ignore_index");
  std::vector<double> losses(labels.size());
  double total = 0;
  double total_weight = 0;
  for (size_t sample = 0; sample < labels.size(); ++sample) {
    const int64_t label = labels[sample];
    if (ignored && label == std::get<int64_t>(*ignored)) continue;
    if (label < 0 || label >= classes) reject_index(label, classes);
    losses[sample] = -x[samples.offset(sample, label)] * weights[label];
    total += losses[sample];
    total_weight += weights[label];
  }
  const std::string& reduction = call.attributes.text("reduction");
  if (reduction != "none") losses = {reduction == "sum" ? total : total / total_weight};
  write_from(losses, call.outputs[0]);
}

Replacement likelihood_of_log_softmax(const Operator& op, Builder& b) {
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  inputs[0] = &b.add("LogSoftmax", {inputs[0]}, {{"axis", int64_t{1}}});
  return std::vector{&b.add("NegativeLogLikelihoodLoss", inputs, op.attributes()), inputs[0]};
}

OpDef& describe_loss(OpDef& op) {
  op.since(12).input("scores", dtypes::floats).rank(2, max_rank).input("labels", dtypes::indices);
  op.input("weights", Like{"scores"}).optional().output("loss", Like{"scores"});
  return op.optional_attribute("ignore_index", AttributeKind::integer)
      .choice("reduction", {"mean", "sum", "none"})
      .infer(infer_loss);
}

}  // namespace

void define_losses(OpDefs& ops) {
  describe_loss(
      ops.emplace_back("NegativeLogLikelihoodLoss", "Minus the weighted score of each label's class."))
      .reference(negative_log_likelihood);

  describe_loss(ops.emplace_back("SoftmaxCrossEntropyLoss", "NegativeLogLikelihoodLoss after a LogSoftmax."))
      .output("log_prob", Like{"scores"})
      .optional()
      .decompose(likelihood_of_log_softmax);
}

}  // namespace firecrest
