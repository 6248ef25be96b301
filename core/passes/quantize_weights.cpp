#include "core/passes/quantize_weights.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/kernels/weight_rounding.h"
#include "core/passes/driver.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Below this, the scales and the extra operators take about what rounding saves.
constexpr int64_t min_weights = 1024;

/// Narrower tables tend to hold the sines and cosines of rotary embeddings, which 4 bits would spoil.
constexpr int64_t min_blocked_width = 129;

bool is_rounded(const Operator& op, size_t input) {
  if (op.is("Gather")) return input == 0;
  return input == 1 && (op.is("MatMul") || op.is("Gemm") || op.is("Conv") || op.is("ConvTranspose"));
}

/// ONNX Runtime's products of unsigned by signed bytes saturate on many processors, and unsigned ones do not.
Constant moved_up_by_128(const Constant& values) {
  const auto fill = [values](const TensorView& into) {
    const Tensor from = values.load();
    std::ranges::transform(from.elements<int8_t>(), into.elements<uint8_t>().begin(),
                           [](int8_t value) { return value + 128; });
  };
  return {DType::uint8, values.shape(), fill, {values}};
}

/// How a tensor is rounded for one kind of reader.
enum class Form : uint8_t { int8_by_first_axis, int8_by_second_axis, blocks_of_rows, blocks_of_columns };

struct Rounded {
  Constant values;
  Constant scales;
};

class Quantizer {
 public:
  explicit Quantizer(const WeightQuantization& quantization) : quantization_(quantization) {}

  void quantize(Graph& graph) {
    for (const Operator* op : graph.sorted_operators()) {
      for (Graph* body : op->bodies()) quantize(*body);
    }
    const auto open_layer = [](const Operator& op, Builder& b) {
      if (op.is("Linear") || op.is("FusedConv") || op.is("FusedConvTranspose"))
        return op.def().decomposition(op, b);
      return op.is("Gemm") ? rules::make_linear(op, b) : no_change;
    };
    const auto fold = [](const Operator& op, Builder& b) { return rules::fold_weights(op, b, is_rounded); };
    const Rule preparing[] = {{"fold_weights", fold}, {"open_layer", open_layer}};
    rewrite(graph, preparing);
    // Apart, or folding would undo it.
    const Rule rounding[] = {{"quantize", [&](const Operator& op, Builder& b) { return replace(op, b); }}};
    rewrite(graph, rounding);
  }

  std::vector<QuantizedWeight> take_report() { return std::move(report_); }

 private:
  Replacement replace(const Operator& op, Builder& b) {
    if (op.is("MatMul") && op.input(1).type().has_rank(2)) return replace_product(op, b);
    if (op.is("Gather") && op.input(0).type().has_rank(2) &&
        resolve_axis(op.attributes().integer("axis"), 2) == 0)
      return replace_table(op, b);
    if (op.is("Conv")) return dequantize_input(op, 1, 0, b);
    return op.is("ConvTranspose") ? dequantize_input(op, 1, 1, b) : no_change;
  }

  Replacement dequantize_input(const Operator& op, size_t input, int64_t axis, Builder& b) {
    const Rounded* rounded =
        round(op, input, axis == 0 ? Form::int8_by_first_axis : Form::int8_by_second_axis);
    if (!rounded) return no_change;
    std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
    Ints spread(rounded->values.shape().size() - axis, 1);
    spread[0] = -1;
    // ONNX Runtime fails to load a DequantizeLinear of a product's weights inside a body.
    inputs[input] = &b.add("Mul", {&b.cast(b.constant(rounded->values), DType::float32),
                                   &b.reshape(b.constant(rounded->scales), spread)});
    return b.copy(op, inputs, op.attributes());
  }

  Replacement replace_product(const Operator& op, Builder& b) {
    if (quantization_.scheme == QuantizationScheme::int8) return dequantize_input(op, 1, 1, b);
    const bool is_blocked = quantization_.scheme == QuantizationScheme::int4;
    const Rounded* rounded = round(op, 1, is_blocked ? Form::blocks_of_columns : Form::int8_by_second_axis);
    if (!rounded) return no_change;
    Variable& scales = b.constant(rounded->scales);
    if (is_blocked) {
      const Ints& shape = op.input(1).constant()->shape();
      return b.add(
          "com.microsoft.MatMulNBits", {&op.input(0), &b.constant(rounded->values), &scales},
          {{"K", shape[0]}, {"N", shape[1]}, {"bits", int64_t{4}}, {"block_size", quantization_.block_size}});
    }
    const std::vector<Variable*> x =
        b.add_with_outputs("DynamicQuantizeLinear", {&op.input(0)}, {}, {true, true, true});
    Variable& sums = b.cast(b.add("MatMulInteger", {x[0], &b.constant(moved_up_by_128(rounded->values)), x[2],
                                                    &b.scalar(128, DType::uint8)}),
                            DType::float32);
    return b.add("Mul", {&sums, &b.add("Mul", {x[1], &scales})});
  }

  Replacement replace_table(const Operator& op, Builder& b) {
    const Dim width = op.input(0).shape()->back();
    const int64_t block_size = quantization_.block_size;
    if (quantization_.scheme == QuantizationScheme::int4 && width.is_static() &&
        width.value() >= min_blocked_width && width.value() % block_size == 0) {
      const Rounded* rounded = round(op, 0, Form::blocks_of_rows);
      if (!rounded) return no_change;
      return b.add("com.microsoft.GatherBlockQuantized",
                   {&b.constant(rounded->values), &op.input(1), &b.constant(rounded->scales)},
                   {{"block_size", block_size}});
    }
    const Rounded* rounded = round(op, 0, Form::int8_by_first_axis);
    if (!rounded) return no_change;
    // Only the rows that are picked get widened.
    const auto pick = [&](const Constant& table) {
      return &b.add("Gather", {&b.constant(table), &op.input(1)});
    };
    return b.add(
        "Mul", {&b.cast(*pick(rounded->values), DType::float32), &b.unsqueeze(*pick(rounded->scales), {-1})});
  }

  /// Null where the input is to stay as it is.
  const Rounded* round(const Operator& reader, size_t input, Form form) {
    const Constant* weights = reader.input(input).constant();
    if (!weights || weights->dtype() != DType::float32 || weights->count() < min_weights) return nullptr;
    const auto [entry, is_new] = rounded_.try_emplace({weights->identity(), form}, Entry{*weights});
    if (is_new) entry->second.rounded = round_anew(reader, weights->load(), form);
    return entry->second.rounded ? &*entry->second.rounded : nullptr;
  }

  std::optional<Rounded> round_anew(const Operator& reader, const Tensor& weights, Form form) {
    const std::span<const float> floats = weights.elements<float>();
    if (!std::ranges::all_of(floats, [](float weight) { return std::isfinite(weight); })) return std::nullopt;
    const RoundedWeights rounded =
        form == Form::int8_by_first_axis || form == Form::int8_by_second_axis
            ? round_to_int8(weights, form == Form::int8_by_first_axis ? 0 : 1)
            : round_to_blocks(weights, form == Form::blocks_of_columns, quantization_.block_size);
    report_.push_back({reader.describe(), floats.size(), rounded.squared_error, rounded.squared_norm});
    return Rounded{Constant(rounded.values), Constant(rounded.scales)};
  }

  struct Entry {
    /// Keeps its identity from passing to another constant.
    Constant original;
    std::optional<Rounded> rounded;
  };

  WeightQuantization quantization_;
  std::map<std::pair<const void*, Form>, Entry> rounded_;
  std::vector<QuantizedWeight> report_;
};

}  // namespace

std::vector<QuantizedWeight> quantize_weights(Graph& graph, const WeightQuantization& quantization) {
  Quantizer quantizer(quantization);
  quantizer.quantize(graph);
  return quantizer.take_report();
}

}  // namespace firecrest
