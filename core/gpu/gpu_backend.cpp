#include "core/gpu/gpu_backend.h"

#include <algorithm>
#include <unordered_set>

#include "core/plan/plan.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// An operand that is left out passes.
bool all_operands(const Operator& op, bool (*test)(const Variable&)) {
  const auto passes = [&](const Variable* value) { return !value || test(*value); };
  return std::ranges::all_of(op.inputs(), passes) && std::ranges::all_of(op.outputs(), passes);
}

bool is_ranked_tensor(const Variable& value) { return value.type().is_tensor() && value.shape(); }

bool is_unquantized(const Variable& value) {
  return value.dtype() != DType::int8 && value.dtype() != DType::uint8;
}

bool is_a_few_integers(const Variable& value) {
  if (!is_ranked_tensor(value) || dtypes::floats.contains(value.dtype())) return false;
  const Dim count = product(*value.shape());
  return count.is_static() && count.value() <= max_shape_elements;
}

/// Whether it works on a few integers, from which only shapes and branches follow. The core needs those
/// before it can go on. The search gives up after `budget` operators.
bool only_steers(const Operator& op, int& budget) {
  if (--budget < 0 || !all_operands(op, is_a_few_integers)) return false;
  const auto steers = [&](Use use) {
    return decides_shape(*use.op, use.input) || use.op->def().has_shapes_from_running ||
           only_steers(*use.op, budget);
  };
  return std::ranges::all_of(op.outputs(), [&](const Variable* output) {
    return !output || (!output->is_graph_output() && std::ranges::all_of(output->users(), steers));
  });
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(std::unique_ptr<Gpu> gpu, std::unique_ptr<Backend> host)
      : gpu_(std::move(gpu)), host_(std::move(host)) {}

  bool prefers_channels_last() const override { return true; }
  Device* device() override { return gpu_.get(); }
  Backend& host() override { return *host_; }

  std::unique_ptr<Step> make_step(const Operator& op) override {
    const OpDef& def = op.def();
    const bool follows = follows_host(op);
    if (def.is_view && !follows) return nullptr;
    int budget = 32;
    if (!def.is_view && all_operands(op, is_ranked_tensor) && !only_steers(op, budget)) {
      if (std::unique_ptr<Step> step = gpu_->make_step(op, follows)) return step;
      // Its parts may have shaders. Those of a quantised operator would be far slower than the whole.
      if (!follows && def.decomposition && !def.reference_kernel && all_operands(op, is_unquantized))
        return nullptr;
    }
    std::unique_ptr<Step> step = host_->make_step(op);
    if (step || def.reference_kernel || !def.decomposition) on_host_.insert(&op);
    return step;
  }

 private:
  /// Whether all the data that it reads comes from the host's steps. Staying there then never adds a wait.
  bool follows_host(const Operator& op) const {
    bool has_data = false;
    for (size_t index = 0; index < op.inputs().size(); ++index) {
      if (!reads_data(op, index) || decides_shape(op, index)) continue;
      const Variable& input = op.input(index);
      if (input.constant() || is_a_few_integers(input)) continue;
      if (!on_host_.contains(input.producer())) return false;
      has_data = true;
    }
    return has_data;
  }

  std::unique_ptr<Gpu> gpu_;
  std::unique_ptr<Backend> host_;
  std::unordered_set<const Operator*> on_host_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(std::unique_ptr<Gpu> gpu, std::unique_ptr<Backend> host) {
  return std::make_unique<GpuBackend>(std::move(gpu), std::move(host));
}

}  // namespace firecrest
