#pragma once

#include <memory>

#include "core/graph/graph.h"

namespace firecrest {

class Device;
class DeviceStep;

/// One operator on a tuned kernel.
class Step {
 public:
  virtual ~Step() = default;

  /// Whether the step took what it needs from this constant input when it was made, as with packed weights.
  /// That input then comes with its shape but no data.
  virtual bool has_absorbed(size_t /*input*/) const { return false; }

  /// Called before the first run, and again when a shape or an input that decides one has changed. Only
  /// those inputs and constants have data yet. Returns the scratch bytes that `run` needs.
  virtual size_t reshape(const KernelCall& call) = 0;

  /// Allocates nothing. Any pointer may differ from the last run's. Tensors and scratch are aligned and
  /// padded as a `Buffer` is. Neither call is made when all outputs are empty, but inputs may be empty.
  virtual void run(const KernelCall& call, std::byte* scratch) = 0;

  /// Null for a step that works in the core's own memory.
  virtual DeviceStep* on_device() { return nullptr; }
};

/// A set of tuned kernels. It outlives its steps.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Whether convolutions and pooling should be rewritten to their channels-last forms.
  virtual bool prefers_channels_last() const = 0;

  /// Null where there is no tuned kernel for the operator with these dtypes, attributes and constants.
  virtual std::unique_ptr<Step> make_step(const Operator& op) = 0;

  /// Null unless some of its steps run on a device.
  virtual Device* device() { return nullptr; }
  /// The part of it that needs no device.
  virtual Backend& host() { return *this; }
};

}  // namespace firecrest
