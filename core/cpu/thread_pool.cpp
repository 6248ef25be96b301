#include "core/cpu/thread_pool.h"

#include <algorithm>

#include "core/base/error.h"

namespace firecrest {

ThreadPool::ThreadPool(size_t threads) {
  if (threads <= 1) return;
  pool_.reset(pthreadpool_create(threads));
  if (!pool_) fail(ErrorCode::out_of_memory, {"A pool of ", threads, " threads could not be made."});
}

void ThreadPool::split(size_t count, size_t item_cost, const void* context,
                       pthreadpool_task_1d_tile_1d_t task) const {
  // A few microseconds of work, which is what handing a range to a spinning worker costs.
  constexpr size_t min_range_cost = 16384;
  // More ranges than threads let a fast thread take over from one that started late.
  constexpr size_t ranges_per_thread = 4;
  const size_t range =
      std::max(min_range_cost / std::max<size_t>(item_cost, 1), count / (size() * ranges_per_thread) + 1);
  void* argument = const_cast<void*>(context);
  if (pool_ && range < count) {
    pthreadpool_parallelize_1d_tile_1d(handle(), task, argument, count, range, 0);
  } else if (count > 0) {
    task(argument, 0, count);
  }
}

}  // namespace firecrest
