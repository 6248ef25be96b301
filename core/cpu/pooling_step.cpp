#include "core/cpu/steps.h"
#include "core/kernels/image_window.h"
#include "core/kernels/quantization.h"
#include "core/ops/window.h"

namespace firecrest {
namespace {

enum class Pooling : uint8_t { max, mean_of_image, mean_with_padding };

class PoolingStep final : public Step {
 public:
  PoolingStep(Pooling pooling, const ThreadPool& pool) : pooling_(pooling), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const IntSpan x = call.inputs[0].shape;
    const Window axes =
        resolve_window(call.attributes, x.subspan(1, 2), call.attributes.ints("kernel_shape"));
    window_ = {axes[0], axes[1], static_cast<size_t>(x[3])};
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const DType dtype = call.inputs[0].dtype;
    const auto* x = static_cast<const float*>(call.inputs[0].data);
    auto* y = static_cast<float*>(call.outputs[0].data);
    const size_t rows = element_count(call.outputs[0].shape.first(2));
    pool_.parallel_for(rows, window_.row_cost(), [&](size_t begin, size_t end) {
      if (dtype != DType::float32) {
        return max_pool_byte_rows(window_, dtype == DType::int8, reinterpret_cast<const uint8_t*>(x),
                                  reinterpret_cast<uint8_t*>(y), begin, end);
      }
      if (pooling_ == Pooling::max) return max_pool_rows(window_, x, y, begin, end);
      average_pool_rows(window_, pooling_ == Pooling::mean_with_padding, x, y, begin, end);
    });
  }

 private:
  Pooling pooling_;
  const ThreadPool& pool_;
  ImageWindow window_;
};

}  // namespace

StepPointer make_pooling_step(const Operator& op, const ThreadPool& pool) {
  if (op.is("MaxPoolNhwc")) return std::make_unique<PoolingStep>(Pooling::max, pool);
  if (!op.is("AveragePoolNhwc")) return nullptr;
  const bool counts_padding = op.attributes().flag("count_include_pad");
  return std::make_unique<PoolingStep>(counts_padding ? Pooling::mean_with_padding : Pooling::mean_of_image,
                                       pool);
}

}  // namespace firecrest
