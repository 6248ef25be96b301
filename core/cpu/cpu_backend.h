#pragma once

#include <memory>

#include "core/runtime/backend.h"

namespace firecrest {

/// The SIMD kernels. `threads` counts the calling thread; in WebAssembly the other
/// `threads - 1` workers must have been started already.
std::unique_ptr<Backend> make_cpu_backend(size_t threads);

}  // namespace firecrest
