#pragma once

#include <emscripten/val.h>

#include "core/base/byte_source.h"

namespace firecrest {

/// Bytes that JavaScript holds, behind an object with a `size` and a `read(offset, into)` that returns
/// whether it succeeded.
class JsSource final : public ByteSource {
 public:
  explicit JsSource(emscripten::val source);

  uint64_t size() const override { return size_; }
  void read(uint64_t offset, std::span<std::byte> into) const override;

 private:
  emscripten::val source_;
  uint64_t size_;
};

}  // namespace firecrest
