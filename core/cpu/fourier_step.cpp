#include <algorithm>
#include <optional>

#include "core/cpu/steps.h"
#include "core/kernels/fft.h"
#include "core/ops/fourier.h"

namespace firecrest {
namespace {

/// A float32 or float64 tensor.
class Reals {
 public:
  explicit Reals(const TensorView& tensor) : data_(tensor.data), is_wide_(tensor.dtype == DType::float64) {}

  double get(size_t at) const {
    return is_wide_ ? static_cast<double*>(data_)[at] : static_cast<float*>(data_)[at];
  }
  void set(size_t at, double value) const {
    if (is_wide_) {
      static_cast<double*>(data_)[at] = value;
    } else {
      static_cast<float*>(data_)[at] = static_cast<float>(value);
    }
  }

 private:
  void* data_;
  bool is_wide_;
};

class FourierStep final : public Step {
 public:
  explicit FourierStep(const ThreadPool& pool) : pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    const FourierLines lines(call);
    const bool is_alike = lines.length == is_.length && lines.input.is_complex == is_.input.is_complex;
    if (!fft_ || !is_alike) fft_.emplace(lines.length, !lines.input.is_complex);
    is_ = lines;
    shares_ = std::min(pool_.size(), is_.count);
    return byte_size(DType::uint8, Ints{shares_, fft_->work_size(), sizeof(Complex)});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    pool_.parallel_for(shares_, is_.count / shares_ * is_.length, [&](size_t begin, size_t end) {
      Complex* work = reinterpret_cast<Complex*>(scratch) + begin * fft_->work_size();
      const auto first_line = [&](uint64_t share) {
        return static_cast<size_t>(share * is_.count / shares_);
      };
      for (size_t line = first_line(begin); line < first_line(end); ++line) transform(call, line, work);
    });
  }

 private:
  /// The inverse is the forward transform between two conjugations.
  void transform(const KernelCall& call, size_t line, Complex* work) const {
    const Reals x(call.inputs[0]);
    const Reals window(call.inputs[is_.window.value_or(0)]);
    const Complex signs = {1, is_.is_inverse ? -1.0 : 1.0};
    size_t at = is_.offset(is_.input, line, 0);
    for (size_t point = 0; point < is_.length; ++point, at += is_.input.stride) {
      if (point < is_.input.points) {
        work[point] = Complex{x.get(at), is_.input.is_complex ? x.get(at + 1) : 0} * signs;
        if (is_.window) work[point] *= window.get(point);
      } else {
        work[point] =
            is_.is_mirrored && 2 * point > is_.length ? conjugate(work[is_.length - point]) : Complex{};
      }
    }
    fft_->transform(work);
    const Reals y(call.outputs[0]);
    const Complex scale = is_.is_inverse ? signs / static_cast<double>(is_.length) : signs;
    at = is_.offset(is_.output, line, 0);
    for (size_t bin = 0; bin < is_.output.points; ++bin, at += is_.output.stride) {
      const Complex value = work[bin] * scale;
      y.set(at, value[0]);
      if (is_.output.is_complex) y.set(at + 1, value[1]);
    }
  }

  const ThreadPool& pool_;
  FourierLines is_;
  std::optional<Fft> fft_;
  /// Each has work memory of its own.
  size_t shares_ = 1;
};

}  // namespace

StepPointer make_fourier_step(const Operator& op, const ThreadPool& pool) {
  if (!op.is("DFT") && !op.is("STFT")) return nullptr;
  if (!(DType::float32 | DType::float64).contains(op.input(0).dtype())) return nullptr;
  return std::make_unique<FourierStep>(pool);
}

}  // namespace firecrest
