#include "wasm/js_source.h"

#include "core/base/error.h"
#include "wasm/js_values.h"

namespace firecrest {

JsSource::JsSource(emscripten::val source)
    : source_(std::move(source)), size_(static_cast<uint64_t>(source_["size"].as<double>())) {}

void JsSource::read(uint64_t offset, std::span<std::byte> into) const {
  if (!source_.call<emscripten::val>("read", static_cast<double>(offset), heap_view(into)).isTrue()) {
    fail(ErrorCode::invalid_model, {"The bytes at offset ", offset, " could not be read."});
  }
}

}  // namespace firecrest
