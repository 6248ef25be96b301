#include "core/plan/slots.h"

#include <algorithm>
#include <map>

namespace firecrest {
namespace {

class SlotAssigner {
 public:
  SlotAssigner(const Graph& graph, Plan& plan) : plan_(plan), last_read_(find_last_reads(graph, plan)) {
    plan.slots.assign(graph.variable_ids(), Plan::no_slot);
    for (const Variable* input : graph.inputs()) plan.slots[input->id()] = new_slot();
    for (size_t position = 0; position < plan.order.size(); ++position) place(position);
    plan.slot_count = sizes_.size();
  }

 private:
  void place(size_t position) {
    const auto [op, role, destroyed] = plan_.order[position];
    for (const Variable* output : op->outputs()) {
      if (!output || role == Role::view) continue;
      size_t& slot = plan_.slots[output->id()];
      if (role == Role::shape_arithmetic) {
        slot = new_slot();
      } else if (destroyed && output == op->outputs()[0]) {
        slot = plan_.slots[destroyed->id()];
        last_read_[destroyed->id()] = lives_on;
      } else {
        slot = take_slot(estimate_bytes(output->type(), typical_size));
      }
    }
    for (const auto values : {op->inputs(), op->outputs()}) {
      for (const Variable* value : values) {
        if (value) release_if_dead(plan_.root_of(*value), position);
      }
    }
  }

  void release_if_dead(const Variable& root, size_t position) {
    if (last_read_[root.id()] != position) return;
    last_read_[root.id()] = lives_on;
    const size_t slot = plan_.slots[root.id()];
    free_.emplace(sizes_[slot], slot);
  }

  /// The smallest free slot that is big enough, or else the biggest, which then has least to grow.
  size_t take_slot(int64_t bytes) {
    if (free_.empty()) free_.emplace(0, new_slot());
    auto chosen = free_.lower_bound(bytes);
    if (chosen == free_.end()) --chosen;
    const size_t slot = chosen->second;
    free_.erase(chosen);
    sizes_[slot] = std::max(sizes_[slot], bytes);
    return slot;
  }

  size_t new_slot() {
    sizes_.push_back(0);
    return sizes_.size() - 1;
  }

  Plan& plan_;
  /// By variable id, for roots: the position after which the slot is free.
  std::vector<size_t> last_read_;
  std::vector<int64_t> sizes_;
  std::multimap<int64_t, size_t> free_;
};

}  // namespace

std::vector<size_t> find_last_reads(const Graph& graph, const Plan& plan) {
  std::vector<size_t> last_reads(graph.variable_ids(), lives_on);
  for (size_t position = 0; position < plan.order.size(); ++position) {
    const auto [op, role, destroyed] = plan.order[position];
    for (size_t index = 0; index < op->inputs().size(); ++index) {
      if (!reads_bytes(*op, index)) continue;
      size_t& last = last_reads[plan.root_of(op->input(index)).id()];
      if (last != lives_on) last = position;
    }
    for (const Variable* output : op->outputs()) {
      if (output && role == Role::step) last_reads[output->id()] = position;
    }
  }
  for (const GraphOutput& output : graph.outputs())
    last_reads[plan.root_of(*output.variable).id()] = lives_on;
  return last_reads;
}

void assign_slots(const Graph& graph, Plan& plan) { SlotAssigner(graph, plan); }

int64_t estimate_bytes(const ValueType& type, int64_t symbol_size) {
  int64_t bytes = std::max<int64_t>(static_cast<int64_t>(bytes_of(type.dtype)), 1);
  for (const Dim dim : type.shape.value_or(Dims{symbol_size})) {
    bytes = std::min(bytes * std::clamp<int64_t>(dim.estimate(symbol_size), 0, max_tensor_bytes),
                     max_tensor_bytes);
  }
  return bytes;
}

MemoryEstimate estimate_memory(const Graph& graph, const Plan& plan, int64_t symbol_size) {
  MemoryEstimate estimate;
  std::vector<uint64_t> slot_bytes(plan.slot_count);
  for (size_t id = 0; id < plan.slots.size(); ++id) {
    if (plan.slots[id] == Plan::no_slot) continue;
    const uint64_t bytes = estimate_bytes(graph.variable_with_id(id).type(), symbol_size);
    slot_bytes[plan.slots[id]] = std::max(slot_bytes[plan.slots[id]], bytes);
    estimate.unplanned_bytes += bytes;
  }
  for (const uint64_t bytes : slot_bytes) estimate.working_bytes += bytes;
  return estimate;
}

}  // namespace firecrest
