#pragma once

#include <vector>

#include "core/runtime/device.h"
#include "core/runtime/program.h"

namespace firecrest {

/// Knows whether each value of a program is in the core's memory, in a device's or in both, and copies it
/// when it is needed on the other side. A slot of the plan has one store on the device.
class Residence {
 public:
  Residence(Device& device, Program& program);

  Device& device() const { return device_; }
  void begin_run();

  void note_host_write(const Variable& value);
  StoreId note_device_write(const Variable& value);
  void note_outputs(const BoundOperator& bound);

  /// These return false where they have asked the device for something, which the run must wait for.
  bool bring_to_host(const Variable& value);
  bool bring_inputs(const BoundOperator& bound);
  bool bring_shape_deciders(const Operator& op);

  /// Hands an output of the model over on the device, if it is wanted there or only that has it.
  void deliver(size_t output, const Variable& value);

 private:
  /// How many leading bytes are current on each side. A cache and its continuation share a slot.
  struct Copies {
    StoreId store;
    size_t host_bytes = SIZE_MAX;
    size_t device_bytes = 0;
  };

  Copies& copies_of(const Variable& value);
  TensorView view_of_root(const Variable& value) const;
  void bring_to_device(const Variable& value);
  void locate_steps();

  Device& device_;
  Program& program_;
  /// By slot, and then by variable id for the constants, which have none.
  std::vector<Copies> copies_;
  uint32_t generation_;
  bool has_located_steps_ = false;
};

}  // namespace firecrest
