#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace firecrest {

/// Bytes that are held outside the core, by JavaScript or in a file, and copied in piece by piece.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  virtual uint64_t size() const = 0;
  /// Callers keep the range within `size()`.
  virtual void read(uint64_t offset, std::span<std::byte> into) const = 0;
  /// False for a range that is still being downloaded, and must not be read yet.
  virtual bool has_arrived(uint64_t /*offset*/, uint64_t /*size*/) const { return true; }
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::span<const std::byte> bytes) : bytes_(bytes.begin(), bytes.end()) {}

  uint64_t size() const override { return bytes_.size(); }
  void read(uint64_t offset, std::span<std::byte> into) const override {
    std::ranges::copy(std::span(bytes_).subspan(offset, into.size()), into.begin());
  }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace firecrest
