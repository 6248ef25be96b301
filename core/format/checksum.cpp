#include "core/format/checksum.h"

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#define XXH_NO_XXH3
// Where it optimises for size, the library hashes several times more slowly.
#define XXH_SIZE_OPT 0
#include <xxhash.h>

namespace firecrest::format {

uint64_t checksum(std::span<const std::byte> bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

}  // namespace firecrest::format
