#pragma once

#include <xnnpack.h>

#include <memory>

#include "core/cpu/thread_pool.h"

namespace firecrest {

/// Throws the `Error` that matches a status other than success. `action` reads on from "XNNPACK could not".
void check_xnn(xnn_status status, const char* action);

/// XNNPACK computes the sizes of its own tables in 32 bits, unchecked. This throws before one could wrap.
void check_xnn_table(double bytes, const char* table);

/// The same check for the packed form of `groups` sets of `filters` filters.
void check_xnn_weights(size_t groups, size_t filters, size_t taps, size_t channels);

/// Owns one operator of XNNPACK's operator API.
class XnnOperator {
 public:
  /// `create(xnn_operator_t*)` calls one of the `xnn_create_` functions and returns its status.
  template <typename Create>
  explicit XnnOperator(const Create& create) {
    initialize_once();
    xnn_operator_t created = nullptr;
    check_xnn(create(&created), "pack the weights");
    handle_.reset(created);
  }

  xnn_operator_t get() const { return handle_.get(); }
  void run(const ThreadPool& pool) const { check_xnn(xnn_run_operator(get(), pool.handle()), "run"); }

 private:
  static void initialize_once();

  struct Delete {
    void operator()(xnn_operator_t handle) const { xnn_delete_operator(handle); }
  };
  std::unique_ptr<xnn_operator, Delete> handle_;
};

}  // namespace firecrest
