// ONNX Runtime's quantised forms of whole layers.

#include "core/ops/families.h"
#include "core/ops/integer_products.h"
#include "core/ops/quantization.h"
#include "core/ops/recurrent.h"

namespace firecrest {
namespace {

/// The scale and zero point of W follow LSTM's own inputs, and then come those of R.
constexpr size_t first_lstm_scale = recurrent_input::peepholes + 1;

void infer_lstm(Inference& in) {
  const Dims& x = in.shape(recurrent_input::x);
  const Dims& r = in.shape(recurrent_input::r);
  in.set_shape({x[0], r[0], x[1], r[1]});
  for (const size_t state : {1, 2}) in.set_shape({r[0], x[1], r[1]}, state);
}

// X is rounded as ONNX Runtime rounds it. The hidden state, which that also rounds at each step, stays exact.
Replacement decompose_lstm(const Operator& op, Builder& b) {
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().begin() + first_lstm_scale);
  inputs[0] = &b.add("DequantizeLinear",
                     b.add_with_outputs("DynamicQuantizeLinear", {inputs[0]}, {}, {true, true, true}));
  const auto by_gate = [&](size_t input) {
    return &b.cast(b.reshape(op.input(input), {0, -1, 1}), DType::float32);
  };
  for (const size_t weights : {recurrent_input::w, recurrent_input::r}) {
    const size_t scale = first_lstm_scale + 2 * (weights - recurrent_input::w);
    Variable& wide = b.cast(b.transpose(*inputs[weights], {0, 2, 1}), DType::float32);
    inputs[weights] = &b.add("Mul", {&b.add("Sub", {&wide, by_gate(scale + 1)}), by_gate(scale)});
  }
  return b.add_with_outputs("LSTM", std::move(inputs), op.attributes(), op.wanted_outputs());
}

}  // namespace

void define_quantized_layers(OpDefs& ops) {
  OpDef& lstm =
      add_like(ops, "LSTM", "com.microsoft.DynamicQuantizeLSTM", "LSTM with transposed 8-bit weights.");
  std::erase_if(lstm.attributes, [](const AttributeDef& attribute) { return attribute.name == "layout"; });
  lstm.inputs[recurrent_input::x].dtypes = DType::float32;
  for (const size_t weights : {recurrent_input::w, recurrent_input::r}) {
    lstm.inputs[weights].dtypes = byte_dtypes;
    lstm.inputs[weights].dtype_of_input = -1;
  }
  lstm.input("W_scale", DType::float32)
      .input("W_zero_point", Like{"W"})
      .input("R_scale", DType::float32)
      .input("R_zero_point", Like{"R"})
      .infer(infer_lstm)
      .decompose(decompose_lstm);
}

}  // namespace firecrest
