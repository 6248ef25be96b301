#include "core/runtime/residence.h"

namespace firecrest {

Residence::Residence(Device& device, Program& program)
    : device_(device), program_(program), generation_(device.generation()) {
  const size_t count = program.plan().slot_count + program.graph().variable_ids();
  copies_.reserve(count);
  while (copies_.size() < count) copies_.push_back({device.make_store()});
}

void Residence::begin_run() {
  // Not before, since state may yet have joined two slots.
  if (!has_located_steps_) locate_steps();
  has_located_steps_ = true;
  if (generation_ == device_.generation()) return;
  generation_ = device_.generation();
  for (Copies& copies : copies_) copies = {copies.store};
}

void Residence::locate_steps() {
  const auto stores_of = [&](std::span<Variable* const> values) {
    std::vector<StoreId> stores;
    for (const Variable* value : values) stores.push_back(value ? copies_of(*value).store : 0);
    return stores;
  };
  for (const BoundOperator& bound : program_.operators()) {
    if (DeviceStep* step = bound.device_step())
      step->locate(stores_of(bound.op().inputs()), stores_of(bound.op().outputs()));
  }
}

Residence::Copies& Residence::copies_of(const Variable& value) {
  const Variable& root = program_.plan().root_of(value);
  const size_t slot = program_.values().slot_of(root);
  return copies_[slot == Plan::no_slot ? program_.plan().slot_count + root.id() : slot];
}

TensorView Residence::view_of_root(const Variable& value) const {
  return program_.values().view(program_.plan().root_of(value));
}

void Residence::note_host_write(const Variable& value) {
  Copies& copies = copies_of(value);
  copies = {copies.store};
}

StoreId Residence::note_device_write(const Variable& value) {
  Copies& copies = copies_of(value);
  copies = {copies.store, 0, view_of_root(value).bytes().size()};
  return copies.store;
}

void Residence::note_outputs(const BoundOperator& bound) {
  if (bound.role() == Role::view) return;
  for (const Variable* output : bound.op().outputs()) {
    if (!output) continue;
    if (bound.device_step()) {
      note_device_write(*output);
    } else {
      note_host_write(*output);
    }
  }
}

bool Residence::bring_to_host(const Variable& value) {
  if (!value.type().is_tensor()) return true;
  Copies& copies = copies_of(value);
  if (copies.host_bytes == SIZE_MAX || copies.host_bytes >= view_of_root(value).bytes().size()) return true;
  const std::span<std::byte> into = program_.values().allocate(program_.plan().root_of(value)).bytes();
  device_.download(copies.store, into);
  copies.host_bytes = into.size();
  return false;
}

void Residence::bring_to_device(const Variable& value) {
  Copies& copies = copies_of(value);
  const std::span<const std::byte> bytes = view_of_root(value).bytes();
  if (copies.device_bytes >= bytes.size()) return;
  device_.upload(copies.store, bytes);
  copies.device_bytes = bytes.size();
}

bool Residence::bring_inputs(const BoundOperator& bound) {
  const Operator& op = bound.op();
  bool are_there = true;
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    if (!reads_data(op, index) || bound.has_absorbed(index)) continue;
    if (!bound.device_step()) {
      are_there &= bring_to_host(op.input(index));
    } else if (!decides_shape(op, index)) {
      bring_to_device(op.input(index));
    }
  }
  return are_there;
}

bool Residence::bring_shape_deciders(const Operator& op) {
  bool are_there = true;
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    if (decides_shape(op, index)) are_there &= bring_to_host(op.input(index));
  }
  return are_there;
}

void Residence::deliver(size_t output, const Variable& value) {
  if (!value.type().is_tensor()) return;
  const Copies& copies = copies_of(value);
  const TensorView type{value.dtype(), program_.values().shape(value)};
  if (device_.keeps_output(output)) {
    bring_to_device(value);
  } else if (copies.host_bytes >= byte_size(type.dtype, type.shape)) {
    return;
  }
  device_.deliver(output, copies.store, type);
}

}  // namespace firecrest
