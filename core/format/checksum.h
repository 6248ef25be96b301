#pragma once

#include <cstdint>
#include <span>

namespace firecrest::format {

/// XXH64 with seed 0.
uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace firecrest::format
