#pragma once

#include <cstddef>
#include <span>

namespace firecrest {

/// Where a writer's bytes go, in order: a file, or memory.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::span<const std::byte> bytes) = 0;
};

}  // namespace firecrest
