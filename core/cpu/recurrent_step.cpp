#include <algorithm>
#include <utility>

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/recurrent_layer.h"
#include "core/ops/recurrent.h"

namespace firecrest {
namespace {

namespace port = recurrent_input;

/// W or R. A constant is packed once; anything else goes into the scratch memory on each run.
class GateWeights {
 public:
  GateWeights(const Variable& weights, size_t gates) : gates_(static_cast<int64_t>(gates)) {
    if (!weights.constant()) return;
    const Tensor plain = weights.constant()->load();
    packed_ = Tensor(DType::float32, {packed_size(plain.shape())});
    pack(plain.view(), floats_of(packed_.view()));
  }

  bool is_packed() const { return packed_.view().present(); }
  int64_t scratch_size(const TensorView& weights) const {
    return is_packed() ? 0 : packed_size(weights.shape);
  }

  /// Moves `scratch` past what it has used.
  const float* get(const TensorView& weights, float*& scratch) const {
    if (is_packed()) return floats_of(packed_.view());
    pack(weights, scratch);
    return std::exchange(scratch, scratch + scratch_size(weights));
  }

 private:
  int64_t packed_size(IntSpan shape) const {
    return shape[0] * gates_ * unit_blocks(shape[1] / gates_) * block_units * shape[2];
  }
  void pack(const TensorView& weights, float* into) const {
    const IntSpan shape = weights.shape;
    pack_gate_weights(floats_of(weights), shape[0] * gates_, shape[1] / gates_, shape[2], into);
  }

  int64_t gates_;
  Tensor packed_;
};

class RecurrentStep final : public Step {
 public:
  RecurrentStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool),
        is_(recurrence_settings(op.def(), op.attributes())),
        w_(op.input(port::w), is_.gates()),
        r_(op.input(port::r), is_.gates()) {}

  bool has_absorbed(size_t input) const override {
    return (input == port::w && w_.is_packed()) || (input == port::r && r_.is_packed());
  }

  size_t reshape(const KernelCall& call) override {
    is_ = recurrence_of(call);
    const int64_t floats = w_.scratch_size(call.inputs[port::w]) + r_.scratch_size(call.inputs[port::r]) +
                           RecurrentLayer::work_size(is_);
    return byte_size(DType::float32, {&floats, 1});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    check_sequence_lengths(call, is_);
    const auto operand = [](std::span<const TensorView> list, size_t index) {
      return index < list.size() ? floats_of(list[index]) : nullptr;
    };
    auto* work = reinterpret_cast<float*>(scratch);
    const float* w = w_.get(call.inputs[port::w], work);
    const float* r = r_.get(call.inputs[port::r], work);
    const RecurrentLayer layer{.is = is_,
                               .x = operand(call.inputs, port::x),
                               .packed_w = w,
                               .packed_r = r,
                               .bias = operand(call.inputs, port::bias),
                               .lengths = static_cast<const int32_t*>(call.inputs[port::lengths].data),
                               .initial_h = operand(call.inputs, port::initial_h),
                               .initial_c = operand(call.inputs, port::initial_c),
                               .peepholes = operand(call.inputs, port::peepholes),
                               .y = operand(call.outputs, 0),
                               .final_h = operand(call.outputs, 1),
                               .final_c = operand(call.outputs, 2),
                               .work = work};
    layer.begin();
    project(layer);
    const size_t cost = is_.batch * is_.gates() * is_.hidden_size * block_vectors;
    for (size_t turn = 0; turn < is_.steps; ++turn) {
      for (size_t phase = 0; phase < layer.phases(); ++phase) {
        pool_.parallel_for(layer.items(), cost, [&](size_t begin, size_t end) {
          for (size_t item = begin; item < end; ++item) layer.advance(item, turn, phase);
        });
      }
    }
    layer.finish();
  }

 private:
  static constexpr size_t block_vectors = block_units / simd::lanes;

  void project(const RecurrentLayer& layer) const {
    // Few enough rows to stay in the cache from one block of units to the next.
    constexpr size_t band_rows = 64;
    const size_t rows = is_.steps * is_.batch;
    const size_t bands = (rows + band_rows - 1) / band_rows;
    const size_t cost = std::min(rows, band_rows) * is_.gates() * is_.input_size * block_vectors;
    pool_.parallel_for(bands * layer.items(), cost, [&](size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) {
        const size_t row = index / layer.items() * band_rows;
        layer.project(index % layer.items(), row, std::min(row + band_rows, rows));
      }
    });
  }

  const ThreadPool& pool_;
  Recurrence is_;
  GateWeights w_;
  GateWeights r_;
};

}  // namespace

StepPointer make_recurrent_step(const Operator& op, const ThreadPool& pool) {
  if ((!op.is("LSTM") && !op.is("GRU") && !op.is("RNN")) || op.input(0).dtype() != DType::float32)
    return nullptr;
  return std::make_unique<RecurrentStep>(op, pool);
}

}  // namespace firecrest
