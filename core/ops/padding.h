#pragma once

#include <algorithm>
#include <vector>

#include "core/graph/op_def.h"

namespace firecrest {

/// One axis once negative pads have cropped it: `kept` elements from `first` on, between two borders.
struct PaddedAxis {
  int64_t first;
  int64_t before;
  int64_t kept;
  int64_t after;

  PaddedAxis(int64_t size, int64_t pad_before, int64_t pad_after) : first(std::max<int64_t>(-pad_before, 0)) {
    const int64_t total = size + pad_before + pad_after;
    kept = std::max<int64_t>(size - first + std::min<int64_t>(pad_after, 0), 0);
    before = std::min(std::max<int64_t>(pad_before, 0), total);
    after = total - before - kept;
  }
};

/// For a call of Pad. It reads only shapes and the inputs that decide them.
std::vector<PaddedAxis> padded_axes(const KernelCall& call);

}  // namespace firecrest
