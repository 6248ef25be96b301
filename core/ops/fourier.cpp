#include "core/ops/fourier.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/fft.h"
#include "core/ops/families.h"
#include "core/ops/single_size.h"

namespace firecrest {
namespace {

/// It keeps the tables and the work memory of a transform within what can be addressed.
constexpr int64_t max_length = 1 << 24;

Dim checked_length(Dim length, std::string_view what) {
  if (length.is_static() && (length.value() < 1 || length.value() > max_length))
    reject({what, " must lie between 1 and ", max_length, "; got ", length.value(), "."});
  return length;
}

void require_real_or_complex(const Dims& shape) {
  if (never_equal(shape.back(), 1) && never_equal(shape.back(), 2))
    reject({"The last size must be 1 for a real signal or 2 for a complex one; got shape ", to_string(shape),
            "."});
}

Dim one_side_of(Dim length) { return floor_div(length, 2) + 1; }

size_t signal_axis(int64_t axis, size_t rank) {
  if (resolve_axis(axis, rank) == rank - 1)
    reject({"The axis must not be the last, which holds a number's parts."});
  return resolve_axis(axis, rank);
}

void infer_dft(Inference& in) {
  Dims shape = in.shape(0);
  require_real_or_complex(shape);
  const bool is_one_sided = in.attributes().flag("onesided");
  const bool gives_reals = is_one_sided && in.attributes().flag("inverse");
  if (const Dim axis = in.has(2) ? single_size(in, 2) : -2; axis.is_static()) {
    Dim& size = shape[signal_axis(axis.value(), shape.size())];
    const Dim length = checked_length(in.has(1)     ? single_size(in, 1)
                                      : gives_reals ? (size - 1) * 2
                                                    : size,
                                      "The length of the transform");
    size = is_one_sided && !gives_reals ? one_side_of(length) : length;
  } else {
    shape = unknown_dims(shape.size());
  }
  shape.back() = gives_reals ? 1 : 2;
  in.set_shape(std::move(shape));
}

void infer_stft(Inference& in) {
  const Dims& signal = in.shape(0);
  // PyTorch exports a real signal without the last axis.
  if (signal.size() == 3) require_real_or_complex(signal);
  const Dim step = single_size(in, 1);
  if (step.is_static() && step.value() < 1)
    reject({"The frame_step must be at least 1; got ", step.value(), "."});
  Dim length = in.has(3) ? single_size(in, 3) : in.has(2) ? in.shape(2)[0] : signal[1];
  if (in.has(2)) length = unify(length, in.shape(2)[0], "The frame_length and the length of the window");
  checked_length(length, "The length of a frame");
  if ((length - signal[1] - 1).is_never_negative())
    reject({"A frame of ", length.to_string(), " does not fit a signal of ", signal[1].to_string(), "."});
  in.set_shape({signal[0], floor_div(signal[1] - length, step) + 1,
                in.attributes().flag("onesided") ? one_side_of(length) : length, 2});
}

/// The defining sum.
void transform(const KernelCall& call) {
  const FourierLines is(call);
  const auto x = read_as<double>(call.inputs[0]);
  const auto window = is.window ? read_as<double>(call.inputs[*is.window]) : std::vector<double>();
  std::vector<Complex> roots(is.length);
  for (size_t turn = 0; turn < is.length; ++turn)
    roots[turn] = unit_root(is.is_inverse ? is.length - turn : turn, is.length);
  std::vector<double> y(call.outputs[0].count());
  for (size_t line = 0; line < is.count; ++line) {
    for (size_t bin = 0; bin < is.output.points; ++bin) {
      Complex sum = {};
      for (size_t point = 0; point < is.input.points; ++point) {
        const double* at = &x[is.offset(is.input, line, point)];
        // A point and its conjugate give the same real part.
        const bool counts_twice = is.is_mirrored && point > 0 && 2 * point < is.length;
        const double weight = is.window ? window[point] : counts_twice ? 2 : 1;
        sum +=
            times(Complex{at[0], is.input.is_complex ? at[1] : 0}, roots[uint64_t{bin} * point % is.length]) *
            weight;
      }
      if (is.is_inverse) sum /= static_cast<double>(is.length);
      double* into = &y[is.offset(is.output, line, bin)];
      into[0] = sum[0];
      if (is.output.is_complex) into[1] = sum[1];
    }
  }
  write_from(y, call.outputs[0]);
}

int64_t integer_or(const TensorView& input, int64_t otherwise) {
  return input.present() ? read_as<int64_t>(input)[0] : otherwise;
}

}  // namespace

FourierLines::FourierLines(const KernelCall& call) {
  const IntSpan x = call.inputs[0].shape;
  const IntSpan y = call.outputs[0].shape;
  const bool has_frames = call.def.name == "STFT";
  const size_t parts = has_frames && x.size() == 2 ? 1 : x.back();
  const size_t result_parts = y.back();
  if (has_frames) {
    if (call.inputs[2].present()) window = 2;
    inner = y[1];
    length = integer_or(call.inputs[3], window ? call.inputs[2].shape[0] : x[1]);
    const size_t samples = x[1];
    const size_t step = integer_or(call.inputs[1], 0);
    const size_t bins = y[2];
    input = {samples * parts, step * parts, parts, length, parts == 2};
    output = {inner * bins * 2, bins * 2, 2, bins, true};
  } else {
    const size_t axis = signal_axis(integer_or(call.inputs[2], -2), x.size());
    const AxisSplit split = AxisSplit::of(x.first(x.size() - 1), axis, axis + 1);
    const size_t bins = y[axis];
    is_inverse = call.attributes.flag("inverse");
    is_mirrored = is_inverse && call.attributes.flag("onesided");
    inner = split.inner;
    length = is_mirrored ? bins : integer_or(call.inputs[1], x[axis]);
    const size_t points = std::min(split.length, is_mirrored ? length / 2 + 1 : length);
    input = {split.length * inner * parts, parts, inner * parts, points, parts == 2};
    output = {bins * inner * result_parts, result_parts, inner * result_parts, bins, !is_mirrored};
  }
  count = call.outputs[0].count() / output.points / result_parts;
}

void define_fourier(OpDefs& ops) {
  ops.emplace_back("DFT", "The discrete Fourier transform along an axis, or its inverse.")
      .since(17)
      .input("input", dtypes::floats)
      .rank(2, max_rank)
      .input("dft_length", dtypes::indices)
      .optional()
      .rank(0, 1)
      .decides_shape()
      .input("axis", DType::int64)
      .optional()
      .rank(0, 1)
      .decides_shape()
      .output("output", Like{"input"})
      .integer("inverse", 0)
      .integer("onesided", 0)
      .infer(infer_dft)
      .reference(transform);

  ops.emplace_back("STFT", "The Fourier transform of each frame of a signal, through a window.")
      .since(17)
      .input("signal", dtypes::floats)
      .rank(2, 3)
      .input("frame_step", dtypes::indices)
      .rank(0, 1)
      .decides_shape()
      .input("window", Like{"signal"})
      .optional()
      .rank(1)
      .input("frame_length", dtypes::indices)
      .optional()
      .rank(0, 1)
      .decides_shape()
      .output("output", Like{"signal"})
      .integer("onesided", 1)
      .infer(infer_stft)
      .reference(transform);
}

}  // namespace firecrest
