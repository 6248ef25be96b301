#include "core/runtime/value_store.h"

#include <algorithm>

#include "core/kernels/copy_bytes.h"

namespace firecrest {

void grow_buffer(Buffer& buffer, size_t bytes, bool keep_contents) {
  const size_t old_size = buffer.size();
  if (buffer.data() && bytes <= old_size) return;
  // Growing by half keeps a slowly lengthening sequence from reallocating on every run.
  const size_t size = std::max(bytes, std::min<size_t>(old_size + old_size / 2, max_tensor_bytes));
  if (!keep_contents) buffer = Buffer();
  Buffer larger(size);
  copy_bytes(buffer.data(), buffer.size(), larger.data());
  buffer = std::move(larger);
}

ValueStore::ValueStore(const Graph& graph, const Plan& plan)
    : plan_(plan),
      slot_indices_(plan.slots),
      shapes_(graph.variable_ids()),
      constants_(graph.variable_ids()),
      elsewhere_(graph.variable_ids()),
      slots_(plan.slot_count + 1),
      held_indices_(graph.variable_ids()) {
  for (size_t id = 0; id < graph.variable_ids(); ++id) {
    if (graph.variable_with_id(id).type().is_tensor()) continue;
    held_indices_[id] = held_.size();
    held_.emplace_back();
  }
  const auto count_reader = [&](const Variable* value) {
    if (value && !value->type().is_tensor()) ++held_[held_index(*value)].readers;
  };
  for (const PlannedOperator& planned : plan.order) {
    if (planned.role != Role::view) std::ranges::for_each(planned.op->inputs(), count_reader);
  }
  for (const GraphOutput& output : graph.outputs()) count_reader(output.variable);
}

void ValueStore::set_container(const Variable& root, SharedContainer value) {
  Held& held = held_[held_index(root)];
  held.value = std::move(value);
  held.readers_left = held.readers;
}

SharedContainer ValueStore::take_container(const Variable& value) {
  Held& held = held_[held_index(value)];
  return --held.readers_left == 0 ? std::move(held.value) : held.value;
}

void ValueStore::drop_containers() {
  for (Held& held : held_) held.value.reset();
}

size_t ValueStore::load_constant(const Variable& constant) {
  Tensor& tensor = constants_[constant.id()];
  if (tensor.view().present()) return 0;
  tensor = constant.constant()->load();
  elsewhere_[constant.id()] = tensor.view().data;
  return tensor.view().bytes().size();
}

void ValueStore::borrow(const Variable& input, const TensorView& value) {
  set_shape(input, value.shape);
  elsewhere_[input.id()] = value.data;
}

void ValueStore::share_slot(const Variable& input, const Variable& result) {
  slot_indices_[result.id()] = slot_indices_[input.id()];
  slots_[slot_indices_[input.id()]].keeps_contents = true;
}

TensorView ValueStore::view(const Variable& value) const {
  const size_t root = plan_.root_of(value).id();
  const size_t slot = slot_indices_[root];
  const bool is_in_slot = slot != Plan::no_slot && !elsewhere_[root];
  return {value.dtype(), shape(value), is_in_slot ? slots_[slot].buffer.data() : elsewhere_[root]};
}

void ValueStore::require_slot(size_t slot, size_t bytes) {
  Slot& state = slots_[slot];
  if (state.buffer.data() && bytes <= state.buffer.size()) return;
  if (!state.pending) pending_.push_back(slot);
  state.required = state.pending ? std::max(state.required, bytes) : bytes;
  state.pending = true;
}

void ValueStore::grow(bool keep_contents) {
  for (const size_t slot : pending_)
    grow_buffer(slots_[slot].buffer, slots_[slot].required, keep_contents || slots_[slot].keeps_contents);
  forget_requirements();
}

TensorView ValueStore::allocate(const Variable& root) {
  grow_buffer(slots_[slot_indices_[root.id()]].buffer, byte_size(root.dtype(), shape(root)), false);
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
