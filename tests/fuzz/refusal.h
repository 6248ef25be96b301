#pragma once

#include <new>

#include "core/base/error.h"

namespace firecrest::fuzz {

/// False if the work was refused, as any file may be. An `internal` error is a finding, and so is a foreign
/// exception: nothing catches those, so they end the process.
template <typename Work>
bool unless_refused(Work work) {
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::internal) throw;
    return false;
  }
}

}  // namespace firecrest::fuzz
