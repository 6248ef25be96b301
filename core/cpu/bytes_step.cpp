// The steps that make 8-bit tensors element by element, other than QuantizeLinear.

#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/quantization.h"

namespace firecrest {
namespace {

const uint8_t* bytes_in(const TensorView& tensor) {
  return tensor.present() ? static_cast<const uint8_t*>(tensor.data) : nullptr;
}

void quantize_dynamically(const KernelCall& call, const ThreadPool& pool) {
  // So that each thread has a result of its own to write.
  constexpr size_t parts = 32;
  const std::span<const float> x = call.inputs[0].elements<float>();
  const size_t part_size = x.size() / parts + 1;
  Extent extents[parts];
  pool.parallel_for(parts, part_size / 4, [&](size_t begin, size_t end) {
    const size_t first = std::min(begin * part_size, x.size());
    extents[begin].include(x.subspan(first, std::min(end * part_size, x.size()) - first));
  });
  Extent whole;
  for (const Extent& part : extents) whole = {std::min(whole.low, part.low), std::max(whole.high, part.high)};
  const float scale = whole.scale();
  const uint8_t zero_point = whole.zero_point();
  call.outputs[1].elements<float>()[0] = scale;
  call.outputs[2].elements<uint8_t>()[0] = zero_point;
  const ByteQuantization form = {{1, 1, x.size()}, false, &scale, &zero_point};
  auto* y = static_cast<uint8_t*>(call.outputs[0].data);
  pool.parallel_for(x.size(), 1,
                    [&](size_t begin, size_t end) { quantize_bytes(form, x.data(), y, begin, end); });
}

void add_quantized(const KernelCall& call, const ThreadPool& pool) {
  const auto form_of = [&](const TensorView& tensor, size_t scale) {
    return ByteScale{*floats_of(call.inputs[scale]),
                     {tensor.dtype == DType::int8, bytes_in(call.inputs[scale + 1])}};
  };
  const QuantizedSum form = {form_of(call.inputs[0], 2),
                             form_of(call.inputs[1], 4),
                             form_of(call.outputs[0], 6),
                             {call.attributes.real("min"), call.attributes.real("max")}};
  const std::span<uint8_t> y = call.outputs[0].elements<uint8_t>();
  pool.parallel_for(y.size(), 1, [&](size_t begin, size_t end) {
    add_bytes(form, bytes_in(call.inputs[0]) + begin, bytes_in(call.inputs[1]) + begin,
              y.subspan(begin, end - begin));
  });
}

void look_up(const KernelCall& call, const ThreadPool& pool) {
  const std::span<uint8_t> y = call.outputs[0].elements<uint8_t>();
  pool.parallel_for(y.size(), 1, [&](size_t begin, size_t end) {
    look_up_bytes(bytes_in(call.inputs[1]), bytes_in(call.inputs[0]) + begin, y.subspan(begin, end - begin));
  });
}

class BytesStep final : public Step {
 public:
  using Kernel = void (*)(const KernelCall&, const ThreadPool&);

  BytesStep(Kernel kernel, const ThreadPool& pool) : kernel_(kernel), pool_(pool) {}

  size_t reshape(const KernelCall& /*call*/) override { return 0; }
  void run(const KernelCall& call, std::byte* /*scratch*/) override { kernel_(call, pool_); }

 private:
  Kernel kernel_;
  const ThreadPool& pool_;
};

constexpr std::pair<std::string_view, BytesStep::Kernel> kernels[] = {
    {"DynamicQuantizeLinear", quantize_dynamically}, {"QuantizedAdd", add_quantized}, {"Lookup", look_up}};

}  // namespace

StepPointer make_bytes_step(const Operator& op, const ThreadPool& pool) {
  for (const auto& [op_type, kernel] : kernels) {
    if (op.is(op_type)) return std::make_unique<BytesStep>(kernel, pool);
  }
  return nullptr;
}

}  // namespace firecrest
