#include <algorithm>

#include "core/cpu/steps.h"
#include "core/kernels/attention_tile.h"
#include "core/ops/attention_core.h"
#include "core/ops/rotary.h"

namespace firecrest {
namespace {

class AttentionStep final : public Step {
 public:
  AttentionStep(DescribeAttention describe, const ThreadPool& pool) : describe_(describe), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    Attention attention = describe_(call);
    // More than there are threads, so that a fast one can take over from one that started late.
    workers_ = std::min(attention_tile_count(attention), pool_.size() == 1 ? 1 : 4 * pool_.size());
    return workers_ * attention_tile_scratch_bytes(attention) + attention.place_operands(nullptr);
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    Attention attention = describe_(call);
    check_lengths(attention);
    const size_t worker_bytes = attention_tile_scratch_bytes(attention);
    attention.place_operands(scratch + workers_ * worker_bytes);
    for (const AttentionOperand* operand : {&attention.queries, &attention.keys, &attention.values}) {
      if (!operand->is_copied) continue;
      const size_t heads = operand->heads;
      pool_.parallel_for(attention.batch * heads, operand->capacity * operand->size,
                         [&](size_t begin, size_t end) {
                           for (size_t item = begin; item < end; ++item)
                             attention.make_ready(*operand, item / heads, item % heads);
                         });
    }
    // Each worker has scratch of its own, and takes tiles from all over, since causal ones differ in cost.
    const size_t tiles = attention_tile_count(attention);
    const size_t cost = 4 * attention.keys.capacity * attention.keys.size;
    pool_.parallel_for(workers_, cost, [&](size_t begin, size_t end) {
      for (size_t worker = begin; worker < end; ++worker) {
        for (size_t tile = worker; tile < tiles; tile += workers_)
          attend_tile(attention, tile, scratch + worker * worker_bytes);
      }
    });
  }

 private:
  DescribeAttention describe_;
  const ThreadPool& pool_;
  size_t workers_ = 0;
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

constexpr std::pair<std::string_view, DescribeAttention> attentions[] = {
    {"Attention", describe_attention},
    {"com.microsoft.GroupQueryAttention", describe_group_query_attention},
    {"com.microsoft.MultiHeadAttention", describe_multi_head_attention},
};

bool is_all_float32(const Operator& op) {
  return std::ranges::all_of(op.inputs(), [](const Variable* input) {
    return !input || input->dtype() == DType::float32 || !dtypes::floats.contains(input->dtype());
  });
}

}  // namespace

StepPointer make_attention_step(const Operator& op, const ThreadPool& pool) {
  if (!is_all_float32(op)) return nullptr;
  for (const auto& [type, describe] : attentions) {
    if (op.is(type)) return std::make_unique<AttentionStep>(describe, pool);
  }
  return op.def().name == "RotaryEmbedding" ? std::make_unique<RotaryStep>(pool) : nullptr;
}

}  // namespace firecrest
