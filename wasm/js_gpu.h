#pragma once

#include <emscripten/val.h>

#include "core/gpu/gpu_backend.h"

namespace firecrest {

/// The GPU that JavaScript owns, behind a `CoreGpu` of js/engine/core_gpu.ts.
std::unique_ptr<Gpu> make_js_gpu(emscripten::val gpu);

}  // namespace firecrest
