#include "core/runtime/value_store.h"

#include <algorithm>

namespace firecrest {

ValueStore::ValueStore(const Graph& graph, const Plan& plan)
    : plan_(plan),
      shapes_(graph.variable_ids()),
      constants_(graph.variable_ids()),
      slots_(plan.slot_count + 1) {}

size_t ValueStore::load_constant(const Variable& constant) {
  Tensor& tensor = constants_[constant.id()];
  if (tensor.view().present()) return 0;
  tensor = constant.constant()->load();
  return tensor.view().bytes().size();
}

TensorView ValueStore::view(const Variable& value) const {
  const size_t root = plan_.root_of(value).id();
  const size_t slot = plan_.slots[root];
  return {value.dtype(), shape(value),
          slot == Plan::no_slot ? constants_[root].view().data : slots_[slot].buffer.data()};
}

void ValueStore::require_slot(size_t slot, size_t bytes) {
  Slot& state = slots_[slot];
  if (state.buffer.data() && bytes <= state.buffer.size()) return;
  if (!state.pending) pending_.push_back(slot);
  state.required = state.pending ? std::max(state.required, bytes) : bytes;
  state.pending = true;
}

void ValueStore::grow(Slot& slot, size_t bytes, bool keep_contents) {
  const size_t old_size = slot.buffer.size();
  if (slot.buffer.data() && bytes <= old_size) return;
  // Growing by half keeps a slowly lengthening sequence from reallocating on every run.
  const size_t size = std::max(bytes, std::min<size_t>(old_size + old_size / 2, max_tensor_bytes));
  if (!keep_contents) slot.buffer = Buffer();
  Buffer larger(size);
  std::copy_n(slot.buffer.data(), slot.buffer.size(), larger.data());
  slot.buffer = std::move(larger);
}

void ValueStore::grow(bool keep_contents) {
  for (const size_t slot : pending_) grow(slots_[slot], slots_[slot].required, keep_contents);
  forget_requirements();
}

TensorView ValueStore::allocate(const Variable& root) {
  grow(slots_[plan_.slots[root.id()]], byte_size(root.dtype(), shape(root)), false);
  return view(root);
}

void ValueStore::forget_requirements() {
  for (const size_t slot : pending_) slots_[slot].pending = false;
  pending_.clear();
}

uint64_t ValueStore::working_bytes() const {
  uint64_t total = 0;
  for (const Slot& slot : slots_) total += slot.buffer.size();
  return total;
}

}  // namespace firecrest
