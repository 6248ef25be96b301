#pragma once

#include <cstdint>
#include <span>

#include "core/runtime/backend.h"

namespace firecrest {

/// Names a place in a device's memory, which grows to hold what is written to it and keeps its contents.
using StoreId = uint32_t;

/// A step whose operands are in a device's memory. Of those in its calls, only the inputs that decide shapes
/// have data. `run` only queues its work.
class DeviceStep : public Step {
 public:
  /// Called once, before the first `reshape`, with a store for each input and output.
  virtual void locate(std::span<const StoreId> inputs, std::span<const StoreId> outputs) = 0;

  DeviceStep* on_device() final { return this; }
};

/// A processor with memory of its own, which carries out requests in order and later. The core never waits
/// for it: a run that needs an answer returns to its caller, who lets the device finish before going on.
class Device {
 public:
  virtual ~Device() = default;

  virtual StoreId make_store() = 0;
  /// Has read the bytes when it returns.
  virtual void upload(StoreId store, std::span<const std::byte> bytes) = 0;
  /// Takes the place of an unanswered request for the same store.
  virtual void download(StoreId store, std::span<std::byte> into) = 0;
  /// Whether the caller wants this output of the model on the device.
  virtual bool keeps_output(size_t output) const = 0;
  /// An output of the model is in this store. Its `type` has no data.
  virtual void deliver(size_t output, StoreId store, const TensorView& type) = 0;
  /// The work from here on belongs to the next step of a profile.
  virtual void start_timing() = 0;
  /// Changes when requests have been dropped by a failure, after which no store can be relied on.
  virtual uint32_t generation() const = 0;
};

}  // namespace firecrest
