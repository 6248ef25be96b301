#include "core/base/buffer.h"

#include <cstring>

#include "core/base/error.h"

namespace firecrest {

Buffer::Buffer(size_t size) : size_(size) {
  const size_t rounded = (size + padding + alignment - 1) / alignment * alignment;
  if (rounded > size) bytes_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, rounded)));
  if (!bytes_) fail(ErrorCode::out_of_memory, {"Out of memory: no room for ", size, " more bytes."});
  std::memset(bytes_.get() + size, 0, padding);
}

}  // namespace firecrest
