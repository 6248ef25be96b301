// Takes the place of core/base/buffer.cpp and of `new`.
#include "tests/fuzz/small_memory.h"

#include <cstring>
#include <new>

#include "core/base/buffer.h"
#include "core/base/error.h"

namespace {

constexpr size_t largest_object = 1 << 23;

#ifdef __EMSCRIPTEN__
/// Tuned kernels are quicker, and have scratch.
constexpr size_t largest_buffer = 1 << 20;
constexpr size_t readable_padding = firecrest::Buffer::padding;
#else
constexpr size_t largest_buffer = 1 << 15;
/// Only tuned kernels may read past the end.
constexpr size_t readable_padding = 0;
#endif

bool is_small = false;

}  // namespace

firecrest::fuzz::SmallMemory::SmallMemory() { is_small = true; }
firecrest::fuzz::SmallMemory::~SmallMemory() { is_small = false; }

firecrest::Buffer::Buffer(size_t size) : size_(size) {
  void* bytes = nullptr;
  if ((is_small && size > largest_buffer) || posix_memalign(&bytes, alignment, size + readable_padding) != 0)
    fail(ErrorCode::out_of_memory, {"Out of memory."});
  bytes_.reset(static_cast<std::byte*>(bytes));
  // What is read before it is written is then no bool, index or string.
  std::memset(bytes, 0x7b, size);
  std::memset(bytes_.get() + size, 0, readable_padding);
}

void* operator new(size_t size) {
  void* bytes = is_small && size > largest_object ? nullptr : std::malloc(size);
  if (!bytes) throw std::bad_alloc();
  return bytes;
}

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
void operator delete(void* bytes) noexcept { std::free(bytes); }
void operator delete(void* bytes, size_t /*size*/) noexcept { std::free(bytes); }
