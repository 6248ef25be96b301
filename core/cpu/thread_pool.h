#pragma once

#include <pthreadpool.h>

#include <cstddef>
#include <memory>

namespace firecrest {

/// The threads that XNNPACK's operators and our own kernels share.
class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);

  /// For XNNPACK. Null on one thread.
  pthreadpool_t handle() const { return pool_.get(); }
  size_t size() const { return pthreadpool_get_threads_count(handle()); }

  /// Calls `body(begin, end)` on ranges that cover [0, count), on several threads where the work pays for
  /// waking them. `item_cost` is about the elements that one item touches. `body` must not throw or allocate.
  template <typename Body>
  void parallel_for(size_t count, size_t item_cost, const Body& body) const {
    split(count, item_cost, &body, [](void* context, size_t begin, size_t size) {
      (*static_cast<const Body*>(context))(begin, begin + size);
    });
  }

 private:
  void split(size_t count, size_t item_cost, const void* context, pthreadpool_task_1d_tile_1d_t task) const;

  struct Destroy {
    void operator()(pthreadpool_t pool) const { pthreadpool_destroy(pool); }
  };
  std::unique_ptr<pthreadpool, Destroy> pool_;
};

}  // namespace firecrest
