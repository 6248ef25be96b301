#pragma once

#include <pthreadpool.h>

#include <cstddef>
#include <memory>

namespace firecrest {

/// The threads that all steps of a model share.
class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);

  size_t size() const { return pthreadpool_get_threads_count(pool_.get()); }

  /// Calls `body(begin, end)` on ranges that cover [0, count), on several threads where the work pays for
  /// waking them. `item_cost` is about the elements that one item touches. `body` must not throw or allocate.
  template <typename Body>
  void parallel_for(size_t count, size_t item_cost, const Body& body) const {
    split(count, item_cost, &body, [](const void* context, size_t begin, size_t end, size_t /*thread*/) {
      (*static_cast<const Body*>(context))(begin, end);
    });
  }

  /// The same for `body(item, own)`, where `own` is the calling thread's share of `scratch`.
  template <typename Body>
  void for_each(size_t count, size_t item_cost, std::byte* scratch, size_t bytes_each,
                const Body& body) const {
    const auto run = [&](size_t begin, size_t end, size_t thread) {
      for (size_t item = begin; item < end; ++item) body(item, scratch + thread * share_of(bytes_each));
    };
    split(count, item_cost, &run, [](const void* context, size_t begin, size_t end, size_t thread) {
      (*static_cast<decltype(&run)>(context))(begin, end, thread);
    });
  }

  /// What `for_each` needs, after so many bytes that all threads share. Throws where that is too much.
  size_t scratch_bytes(size_t bytes_each, uint64_t shared_bytes = 0) const;

 private:
  using Task = void (*)(const void* context, size_t begin, size_t end, size_t thread);

  static size_t share_of(size_t bytes);
  void split(size_t count, size_t item_cost, const void* context, Task task) const;

  struct Destroy {
    void operator()(pthreadpool_t pool) const { pthreadpool_destroy(pool); }
  };
  /// Null on one thread.
  std::unique_ptr<pthreadpool, Destroy> pool_;
};

}  // namespace firecrest
