#include <algorithm>

#include "core/cpu/steps.h"
#include "core/kernels/cast.h"
#include "core/kernels/row_measures.h"
#include "core/ops/key_index.h"
#include "core/ops/ml_common.h"
#include "core/ops/support_vectors.h"

namespace firecrest {
namespace {

class SupportVectorStep final : public Step {
 public:
  SupportVectorStep(const Operator& op, const ThreadPool& pool)
      : machine_(op.def(), op.attributes()), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    classes_.resize(sample_count(call.inputs[0]));
    if (call.outputs.size() > 1 && !labels_) labels_.emplace(class_labels(call.attributes), call.strings);
    return pool_.size() * share_bytes();
  }

  // Each thread takes a run of the samples, and has a workspace and a row of features to itself.
  void run(const KernelCall& call, std::byte* scratch) override {
    const size_t run_length = (classes_.size() + pool_.size() - 1) / pool_.size();
    const size_t cost = std::min<uint64_t>(uint64_t{run_length} * machine_.vectors().size(), 1 << 24);
    pool_.parallel_for(pool_.size(), cost, [&](size_t begin, size_t end) {
      for (size_t sample = begin * run_length; sample < std::min(end * run_length, classes_.size()); ++sample)
        predict(call, sample, scratch + begin * share_bytes());
    });
    if (!labels_) return;
    for (size_t sample = 0; sample < classes_.size(); ++sample)
      labels_->write(classes_[sample], call.outputs[0], sample, call.strings);
  }

 private:
  size_t share_bytes() const {
    return (machine_.workspace_size() + machine_.feature_count()) * sizeof(double);
  }

  void predict(const KernelCall& call, size_t sample, std::byte* share) {
    const TensorView& x = call.inputs[0];
    const std::span workspace(reinterpret_cast<double*>(share), machine_.workspace_size());
    const std::span row(reinterpret_cast<float*>(workspace.data() + workspace.size()),
                        machine_.feature_count());
    cast_elements(x.dtype, static_cast<const std::byte*>(x.data) + sample * row.size() * bytes_of(x.dtype),
                  row.size(), DType::float32, reinterpret_cast<std::byte*>(row.data()));
    measure_rows(row, machine_.vectors().data(), machine_.measures_distance(),
                 workspace.first(machine_.vector_count()));
    float* scores = static_cast<float*>(call.outputs.back().data) + sample * machine_.score_count();
    classes_[sample] = machine_.predict(workspace, scores);
  }

  SupportVectorMachine machine_;
  std::optional<ValueList> labels_;
  /// For each sample.
  std::vector<size_t> classes_;
  const ThreadPool& pool_;
};

}  // namespace

StepPointer make_support_vector_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("SVMClassifier") && !op.is("SVMRegressor")) return nullptr;
  return std::make_unique<SupportVectorStep>(op, pool);
}

}  // namespace firecrest
