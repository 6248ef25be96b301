#include <algorithm>

#include "core/cpu/steps.h"
#include "core/kernels/attention_bands.h"
#include "core/ops/attention_core.h"
#include "core/ops/rotary.h"

namespace firecrest {
namespace {

class AttentionStep final : public Step {
 public:
  AttentionStep(DescribeAttention describe, const ThreadPool& pool) : describe_(describe), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    Attention attention = describe_(call);
    return pool_.scratch_bytes(bands_of(attention).scratch_bytes(), attention.place_operands(nullptr));
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    Attention attention = describe_(call);
    check_lengths(attention);
    const AttentionBands bands = bands_of(attention);
    attention.place_operands(scratch + pool_.scratch_bytes(bands.scratch_bytes()));
    for (const AttentionOperand* operand : {&attention.queries, &attention.keys, &attention.values}) {
      if (!operand->is_copied) continue;
      const size_t heads = operand->heads;
      pool_.parallel_for(attention.batch * heads, operand->capacity * operand->size,
                         [&](size_t begin, size_t end) {
                           for (size_t item = begin; item < end; ++item)
                             attention.make_ready(*operand, item / heads, item % heads);
                         });
    }
    pool_.for_each(bands.count(), bands.cost(), scratch, bands.scratch_bytes(),
                   [&](size_t band, std::byte* own) { bands.attend(band, own); });
  }

 private:
  AttentionBands bands_of(const Attention& attention) const {
    // More than there are threads, since causal ones differ in cost.
    return {attention, pool_.size() == 1 ? 1 : 4 * pool_.size()};
  }

  DescribeAttention describe_;
  const ThreadPool& pool_;
};

class RotaryStep final : public Step {
 public:
  explicit RotaryStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const RotaryEmbedding job = rotary_embedding_of(call);
    pool_.parallel_for(job.batch * job.rows, job.heads * job.size, [&](size_t begin, size_t end) {
      for (size_t token = begin; token < end; ++token) {
        const size_t sequence = token / job.rows;
        const size_t row = token % job.rows;
        const size_t position = job.position(sequence, row);
        for (size_t head = 0; head < job.heads; ++head)
          job.rotation.apply(job.from.at(sequence, head, row), job.size, position,
                             job.into.at(sequence, head, row));
      }
    });
  }

 private:
  const ThreadPool& pool_;
};

class RotateHalvesStep final : public Step {
 public:
  explicit RotateHalvesStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const IntSpan shape = call.outputs[0].shape;
    const size_t heads = shape[1];
    const size_t rows = shape[2];
    const size_t size = shape[3];
    const HeadRows x = strided_rows(call.inputs[0]);
    const HeadRows cosines = strided_rows(call.inputs[1]);
    const HeadRows sines = strided_rows(call.inputs[2]);
    pool_.parallel_for(call.outputs[0].count() / size, size, [&](size_t begin, size_t end) {
      for (size_t item = begin; item < end; ++item) {
        const auto of = [&](const HeadRows& operand) {
          return operand.at(item / rows / heads, item / rows % heads, item % rows);
        };
        rotate_halves(of(x), of(cosines), of(sines), size / 2,
                      static_cast<float*>(call.outputs[0].data) + item * size);
      }
    });
  }

 private:
  const ThreadPool& pool_;
};

bool is_all_float32(const Operator& op) {
  return std::ranges::all_of(op.inputs(), [](const Variable* input) {
    return !input || input->dtype() == DType::float32 || !dtypes::floats.contains(input->dtype());
  });
}

}  // namespace

StepPointer make_attention_step(const Operator& op, const ThreadPool& pool) {
  if (!is_all_float32(op)) return nullptr;
  if (const DescribeAttention describe = attention_describer(op.type()))
    return std::make_unique<AttentionStep>(describe, pool);
  if (op.is("RotateHalves")) return std::make_unique<RotateHalvesStep>(pool);
  return op.def().name == "RotaryEmbedding" ? std::make_unique<RotaryStep>(pool) : nullptr;
}

}  // namespace firecrest
