#include <cmath>
#include <numbers>

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/ops/families.h"
#include "core/ops/single_size.h"

namespace firecrest {
namespace {

DType chosen_dtype(const Operator& op, size_t /*output*/) {
  return dtype_numbered(op.attributes().integer("output_datatype"));
}

void infer_window(Inference& in) { in.set_shape({single_size(in, 0)}); }

/// a0 - a1 * cos(t) + a2 * cos(2t), over one period.
void write_window(const KernelCall& call, double a0, double a1, double a2) {
  // The formula has no value for a symmetric window of one point, which NumPy and PyTorch take to be 1.
  std::vector<double> window(call.outputs[0].count(), 1);
  const size_t period = window.size() - (call.attributes.flag("periodic") ? 0 : 1);
  for (size_t i = 0; i < window.size() && period > 0; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(period);
    // In this order the peak is exactly 1, and so is not truncated to an integer 0.
    window[i] = a0 + a2 * std::cos(2 * angle) - a1 * std::cos(angle);
  }
  write_from(window, call.outputs[0]);
}

void window(OpDefs& ops, std::string_view name, std::string_view description, OpDef::Kernel kernel) {
  ops.emplace_back(name, description)
      .since(17)
      .input("size", dtypes::indices)
      .rank(0, 1)
      .decides_shape()
      .output("output", dtypes::numbers)
      .integer("output_datatype", 1)
      .integer("periodic", 1)
      .output_dtype(chosen_dtype)
      .infer(infer_window)
      .reference(kernel);
}

void infer_mel_weights(Inference& in) {
  for (const size_t input : {2, 3, 4}) require_single(in, input);
  in.set_shape({floor_div(single_size(in, 1), 2) + 1, single_size(in, 0)});
}

void mel_weights(const KernelCall& call) {
  const auto number = [&](size_t input) { return read_as<double>(call.inputs[input])[0]; };
  const auto mel_of = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const int64_t bins = call.outputs[0].shape[0];
  const int64_t bands = call.outputs[0].shape[1];
  const double lowest = mel_of(number(3));
  // ONNX's own implementations leave the last edge one step short of the upper frequency.
  const double step = (mel_of(number(4)) - lowest) / static_cast<double>(bands + 2);
  const auto edge = [&](int64_t index) {
    const double hertz = 700 * (std::pow(10, (lowest + step * static_cast<double>(index)) / 2595) - 1);
    const double bin = std::floor((number(1) + 1) * hertz / number(2));
    if (!(bin >= 0 && bin < static_cast<double>(bins)))
      reject({"The edges must lie between 0 and half the sample_rate."});
    return static_cast<int64_t>(bin);
  };
  std::vector<double> weights(call.outputs[0].count());
  for (int64_t band = 0; band < bands; ++band) {
    const int64_t low = edge(band);
    const int64_t peak = edge(band + 1);
    const int64_t high = edge(band + 2);
    weights[peak * bands + band] = 1;
    for (int64_t bin = low; bin < peak; ++bin)
      weights[bin * bands + band] = static_cast<double>(bin - low) / static_cast<double>(peak - low);
    for (int64_t bin = peak; bin < high; ++bin)
      weights[bin * bands + band] = static_cast<double>(high - bin) / static_cast<double>(high - peak);
  }
  write_from(weights, call.outputs[0]);
}

}  // namespace

void define_spectral_weights(OpDefs& ops) {
  window(ops, "HannWindow", "A raised cosine that ends at 0.",
         [](const KernelCall& call) { write_window(call, 0.5, 0.5, 0); });
  window(ops, "HammingWindow", "A raised cosine that ends at 2 / 23.",
         [](const KernelCall& call) { write_window(call, 25.0 / 46, 21.0 / 46, 0); });
  window(ops, "BlackmanWindow", "0.42 - 0.5 * cos(t) + 0.08 * cos(2t), over one period.",
         [](const KernelCall& call) { write_window(call, 0.42, 0.5, 0.08); });

  ops.emplace_back("MelWeightMatrix", "Triangular filters that turn a one-sided spectrum into mel bands.")
      .since(17)
      .input("num_mel_bins", dtypes::indices)
      .rank(0, 1)
      .decides_shape()
      .input("dft_length", dtypes::indices)
      .rank(0, 1)
      .decides_shape()
      .input("sample_rate", dtypes::indices)
      .input("lower_edge_hertz", dtypes::floats)
      .input("upper_edge_hertz", Like{"lower_edge_hertz"})
      .output("output", dtypes::numbers)
      .integer("output_datatype", 1)
      .output_dtype(chosen_dtype)
      .infer(infer_mel_weights)
      .reference(mel_weights);
}

}  // namespace firecrest
