#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace firecrest {

/// Uninitialised, aligned storage. SIMD kernels may read, but not write, `padding` bytes past its end.
class Buffer {
 public:
  static constexpr size_t alignment = 64;
  static constexpr size_t padding = 64;

  Buffer() = default;
  /// Throws `out_of_memory` where the heap cannot grow.
  explicit Buffer(size_t size);

  std::byte* data() const { return bytes_.get(); }
  size_t size() const { return bytes_ ? size_ : 0; }

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<std::byte, Free> bytes_;
  size_t size_ = 0;
};

}  // namespace firecrest
