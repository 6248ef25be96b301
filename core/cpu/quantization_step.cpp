#include "core/cpu/steps.h"
#include "core/kernels/quantization.h"
#include "core/ops/quantization.h"

namespace firecrest {
namespace {

class QuantizationStep final : public Step {
 public:
  QuantizationStep(DType bytes, const ThreadPool& pool) : pool_(pool) {
    form_.is_signed = bytes == DType::int8;
  }

  size_t reshape(const KernelCall& call) override {
    form_.split = split_by_scale(call);
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    const TensorView& x = call.inputs[0];
    void* y = call.outputs[0].data;
    form_.scales = static_cast<const float*>(call.inputs[1].data);
    form_.zero_points = static_cast<const uint8_t*>(call.inputs[2].data);
    pool_.parallel_for(x.count(), 1, [&](size_t begin, size_t end) {
      if (x.dtype == DType::float32) {
        quantize_bytes(form_, static_cast<const float*>(x.data), static_cast<uint8_t*>(y), begin, end);
      } else {
        dequantize_bytes(form_, static_cast<const uint8_t*>(x.data), static_cast<float*>(y), begin, end);
      }
    });
  }

 private:
  const ThreadPool& pool_;
  ByteQuantization form_;
};

}  // namespace

StepPointer make_quantization_step(const Operator& op, const ThreadPool& pool) {
  const bool quantizes = op.is("QuantizeLinear");
  if (!quantizes && !op.is("DequantizeLinear")) return nullptr;
  const DType bytes = (quantizes ? op.output() : op.input(0)).dtype();
  const DType floats = (quantizes ? op.input(0) : op.output()).dtype();
  const int64_t precision = quantizes ? op.attributes().integer("precision") : 0;
  const bool is_float32 = floats == DType::float32 && op.input(1).dtype() == DType::float32 &&
                          (precision == 0 || precision == static_cast<int64_t>(DType::float32));
  if (!is_float32 || !(DType::int8 | DType::uint8).contains(bytes) || op.attributes().flag("block_size"))
    return nullptr;
  return std::make_unique<QuantizationStep>(bytes, pool);
}

}  // namespace firecrest
