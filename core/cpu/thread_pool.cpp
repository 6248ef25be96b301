#include "core/cpu/thread_pool.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/tensor.h"
#include "core/kernels/counts.h"

namespace firecrest {

ThreadPool::ThreadPool(size_t threads) {
  if (threads <= 1) return;
  pool_.reset(pthreadpool_create(threads));
  if (!pool_) fail(ErrorCode::out_of_memory, {"A pool of ", threads, " threads could not be made."});
}

size_t ThreadPool::share_of(size_t bytes) { return round_up(bytes, Buffer::alignment); }

size_t ThreadPool::scratch_bytes(size_t bytes_each, uint64_t shared_bytes) const {
  const auto total = static_cast<int64_t>(shared_bytes + uint64_t{share_of(bytes_each)} * size());
  return byte_size(DType::uint8, {&total, 1});
}

void ThreadPool::split(size_t count, size_t item_cost, const void* context, Task task) const {
  // A few microseconds of work, which is what handing a range to a spinning worker costs.
  constexpr size_t min_range_cost = 16384;
  // More ranges than threads let a fast thread take over from one that started late.
  constexpr size_t ranges_per_thread = 8;
  const size_t range =
      std::max(min_range_cost / std::max<size_t>(item_cost, 1), pieces(count, size() * ranges_per_thread));
  if (count == 0) return;
  if (!pool_ || range >= count) return task(context, 0, count, 0);
  auto run = [&](size_t thread, size_t index) {
    task(context, index * range, std::min(index * range + range, count), thread);
  };
  pthreadpool_parallelize_1d_with_thread(
      pool_.get(),
      [](void* runner, size_t thread, size_t index) {
        (*static_cast<decltype(run)*>(runner))(thread, index);
      },
      &run, pieces(count, range), 0);
}

}  // namespace firecrest
