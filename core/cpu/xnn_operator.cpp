#include "core/cpu/xnn_operator.h"

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/limits.h"

namespace firecrest {

static_assert(Buffer::padding >= XNN_EXTRA_BYTES);

void check_xnn(xnn_status status, const char* action) {
  if (status == xnn_status_success) return;
  if (status == xnn_status_out_of_memory)
    fail(ErrorCode::out_of_memory, {"Out of memory: XNNPACK could not ", action, "."});
  fail(ErrorCode::internal,
       {"XNNPACK could not ", action, "; its status is ", static_cast<int>(status), "."});
}

void check_xnn_table(double bytes, const char* table) {
  if (bytes > max_tensor_bytes)
    fail(ErrorCode::out_of_memory, {"The ", table, " would pass the limit of 2 GiB."});
}

void check_xnn_weights(size_t groups, size_t filters, size_t taps, size_t channels) {
  // Packing rounds the filters up to a multiple of at most 8 and the channels of at most 4, and adds the
  // bias.
  check_xnn_table((filters + 7.0) * groups * ((channels + 3.0) * taps + 1) * sizeof(float), "packed weights");
}

void XnnOperator::initialize_once() {
  static const xnn_status status = xnn_initialize(nullptr);
  check_xnn(status, "start");
}

}  // namespace firecrest
