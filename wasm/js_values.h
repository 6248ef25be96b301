#pragma once

#include <emscripten/val.h>

#include "core/base/error.h"
#include "core/passes/state.h"
#include "core/runtime/session.h"

// The core's values as JavaScript objects, and back. js/wasm/glue.d.ts gives their types.

namespace firecrest {

/// A Uint8Array over these bytes; no copy.
emscripten::val heap_view(std::span<const std::byte> bytes);

/// A Uint8Array of its own.
emscripten::val copy_to_js(const Constant& constant);

emscripten::val to_js(int64_t number);
emscripten::val to_js(std::string_view text);
/// An integer, or the name of a symbol.
emscripten::val to_js(Dim dim);
emscripten::val to_js(const TensorView& tensor);
emscripten::val to_js(const Tensor& tensor);
/// Null for an empty optional.
emscripten::val to_js(const Container& container);
/// Numbers, texts, lists of numbers, and the bytes of small tensors. Other kinds are left out.
emscripten::val to_js(const Attributes& attributes);
emscripten::val to_js(const Signature& signature);
emscripten::val to_js(const StateLink& link);
emscripten::val to_js(const StepTiming& timing);
emscripten::val to_js(const SessionStats& stats);

template <typename Range>
emscripten::val to_js_array(const Range& items) {
  emscripten::val array = emscripten::val::array();
  unsigned index = 0;
  for (const auto& item : items) array.set(index++, to_js(item));
  return array;
}

/// An Error with a `code`. It allocates nothing in the heap, which may be full.
emscripten::val js_error(ErrorCode code, const char* message);

DType dtype_of(const emscripten::val& tensor);
Ints shape_of(const emscripten::val& tensor);
std::vector<StateNames> state_names_of(const emscripten::val& names);
void copy_elements(const emscripten::val& tensor, const TensorView& into);
std::vector<Tensor> tensors_of(const emscripten::val& array);

}  // namespace firecrest
