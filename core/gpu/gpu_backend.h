#pragma once

#include <memory>

#include "core/runtime/device.h"

namespace firecrest {

/// A device with the shaders that it has for operators.
class Gpu : public Device {
 public:
  /// Null where it has no shader. If `only_if_heavy`, also where the operator is not worth an upload.
  virtual std::unique_ptr<DeviceStep> make_step(const Operator& op, bool only_if_heavy) = 0;
};

/// Gives each operator to the GPU if it can. The others are decomposed, or run on `host`.
std::unique_ptr<Backend> make_gpu_backend(std::unique_ptr<Gpu> gpu, std::unique_ptr<Backend> host);

}  // namespace firecrest
