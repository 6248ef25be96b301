#pragma once

namespace firecrest::fuzz {

/// While one lives, memory runs out early. So no file is slow merely for having large tensors, and the paths
/// of that failure are tried all the time.
struct SmallMemory {
  SmallMemory();
  ~SmallMemory();
};

}  // namespace firecrest::fuzz
