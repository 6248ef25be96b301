#pragma once

#include <emscripten/val.h>

#include "core/base/byte_source.h"

namespace firecrest {

/// Bytes that JavaScript holds, behind a `CoreSource` of js/wasm/glue.d.ts.
class JsSource final : public ByteSource {
 public:
  explicit JsSource(emscripten::val source) : source_(std::move(source)) {}

  uint64_t size() const override;
  void read(uint64_t offset, std::span<std::byte> into) const override;
  bool has_arrived(uint64_t offset, uint64_t size) const override;
  /// The range will never be read again.
  void discard(uint64_t offset, uint64_t size) const;

 private:
  emscripten::val source_;
};

}  // namespace firecrest
