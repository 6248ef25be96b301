#include "wasm/js_source.h"

#include "core/base/error.h"
#include "wasm/js_values.h"

namespace firecrest {

uint64_t JsSource::size() const { return static_cast<uint64_t>(source_["size"].as<double>()); }

bool JsSource::has_arrived(uint64_t offset, uint64_t size) const {
  return source_.call<emscripten::val>("hasArrived", static_cast<double>(offset + size)).isTrue();
}

void JsSource::discard(uint64_t offset, uint64_t size) const {
  source_.call<void>("discard", static_cast<double>(offset), static_cast<double>(size));
}

void JsSource::read(uint64_t offset, std::span<std::byte> into) const {
  if (!source_.call<emscripten::val>("read", static_cast<double>(offset), heap_view(into)).isTrue()) {
    fail(ErrorCode::invalid_model, {"The bytes at offset ", offset, " could not be read."});
  }
}

}  // namespace firecrest
