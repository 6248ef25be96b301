#pragma once

#include <vector>

#include "core/graph/late_values.h"
#include "core/plan/plan.h"

namespace firecrest {

/// Makes the buffer hold at least so many bytes, growing geometrically.
void grow_buffer(Buffer& buffer, size_t bytes, bool keep_contents);

/// Where each value of a plan is, and its shape, in the current run.
class ValueStore {
 public:
  ValueStore(const Graph& graph, const Plan& plan);

  /// Brings a constant into memory, for good. Returns the bytes that this took.
  size_t load_constant(const Variable& constant);
  /// From now on, the graph input is read where its owner keeps it, or in its slot if that has no data.
  void borrow(const Variable& input, const TensorView& value);
  /// From now on, the result lies in the graph input's slot, which keeps its contents as it grows.
  void share_slot(const Variable& input, const Variable& result);

  size_t slot_of(const Variable& root) const { return slot_indices_[root.id()]; }
  const Ints& shape(const Variable& value) const { return shapes_[value.id()]; }
  void set_shape(const Variable& value, IntSpan shape) {
    shapes_[value.id()].assign(shape.begin(), shape.end());
  }
  /// Valid until the value's shape is set or `grow` is called.
  TensorView view(const Variable& value) const;

  void set_container(const Variable& root, SharedContainer value);
  /// For each reader to call at most once. The last one gets the store's own hold, and so may change the
  /// value.
  SharedContainer take_container(const Variable& value);
  const Container& container(const Variable& value) const { return *held_[held_index(value)].value; }
  void drop_containers();

  /// Notes that the root's slot, or the scratch memory, must hold this much after the next `grow`.
  void require(const Variable& root, size_t bytes) { require_slot(slot_indices_[root.id()], bytes); }
  void require_scratch(size_t bytes) { require_slot(plan_.slot_count, bytes); }
  /// Meets all requirements. Slots that grow lose their contents unless told to keep them.
  void grow(bool keep_contents);
  /// Makes room for the root at its current shape, at once.
  TensorView allocate(const Variable& root);
  /// Drops requirements that a failed run has left unmet.
  void forget_requirements();

  std::byte* scratch() const { return slots_.back().buffer.data(); }
  uint64_t working_bytes() const;

 private:
  struct Slot {
    Buffer buffer;
    size_t required = 0;
    bool pending = false;
    bool keeps_contents = false;
  };

  struct Held {
    SharedContainer value;
    size_t readers = 0;
    size_t readers_left = 0;
  };

  void require_slot(size_t slot, size_t bytes);
  size_t held_index(const Variable& value) const { return held_indices_[plan_.root_of(value).id()]; }

  const Plan& plan_;
  /// By variable id.
  std::vector<size_t> slot_indices_;
  std::vector<Ints> shapes_;
  std::vector<Tensor> constants_;
  /// The elements of constants and of borrowed inputs.
  std::vector<void*> elsewhere_;
  /// The plan's slots, and then the scratch memory.
  std::vector<Slot> slots_;
  std::vector<size_t> pending_;
  std::vector<Held> held_;
  /// By variable id, for roots that are containers.
  std::vector<size_t> held_indices_;
};

}  // namespace firecrest
