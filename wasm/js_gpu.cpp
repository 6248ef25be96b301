#include "wasm/js_gpu.h"

#include "core/gpu/formula_terms.h"
#include "core/gpu/geometry.h"
#include "core/plan/plan.h"
#include "wasm/js_values.h"

namespace firecrest {
namespace {

using emscripten::val;

/// A weight passes through the heap in pieces of this size.
constexpr size_t piece_bytes = size_t{1} << 20;

bool is_weight(const Operator& op, size_t input) {
  return reads_data(op, input) && !decides_shape(op, input) && op.input(input).constant();
}

val describe_value(const Variable* value, const Port& port) {
  if (!value) return val::null();
  val object = to_js(Signature{std::string(port.name), value->type()});
  if (value->constant()) object.set("constantKey", reinterpret_cast<uintptr_t>(value));
  return object;
}

val describe_node(const Operator& op) {
  val inputs = val::array();
  for (size_t index = 0; index < op.inputs().size(); ++index) {
    val input = describe_value(op.inputs()[index], op.def().input_port(index));
    if (is_weight(op, index) && op.input(index).constant()->count() <= max_shape_elements)
      input.set("bytes", copy_to_js(*op.input(index).constant()));
    if (decides_shape(op, index)) input.set("decidesShape", true);
    inputs.set(index, input);
  }
  val outputs = val::array();
  for (size_t index = 0; index < op.outputs().size(); ++index)
    outputs.set(index, describe_value(op.outputs()[index], op.def().output_port(index)));
  val terms = val::array();
  for (const formula::TermDefinition& term : formula_terms(op)) {
    val object = val::object();
    object.set("name", to_js(term.function));
    object.set("operands", to_js_array(Ints(term.operands.begin(), term.operands.end())));
    object.set("value", term.value);
    terms.call<val>("push", object);
  }
  val node = val::object();
  node.set("type", to_js(op.type()));
  node.set("label", to_js(op.describe()));
  node.set("attributes", to_js(op.attributes()));
  node.set("inputs", inputs);
  node.set("outputs", outputs);
  node.set("terms", terms);
  return node;
}

class JsStep final : public DeviceStep {
 public:
  JsStep(const Operator& op, val step) : op_(op), step_(std::move(step)) {
    for (size_t index = 0; index < op.inputs().size(); ++index) absorbs_.push_back(is_weight(op, index));
  }
  ~JsStep() override { step_.call<val>("release"); }

  void hand_over_weights() const {
    for (const size_t index : emscripten::vecFromJSArray<size_t>(step_["missingWeights"])) {
      const Constant& weight = *op_.input(index).constant();
      const auto hand_over = [&](std::span<const std::byte> bytes) {
        step_.call<val>("takeWeight", val(index), heap_view(bytes));
      };
      const size_t size = byte_size(weight.dtype(), weight.shape());
      const Buffer buffer(piece_bytes);
      for (size_t offset = 0; offset < size; offset += piece_bytes) {
        const std::span piece(buffer.data(), std::min(piece_bytes, size - offset));
        // Only loading makes every true a 1.
        if (weight.dtype() == DType::boolean || !weight.peek(offset, piece)) {
          hand_over(weight.load().view().bytes());
          break;
        }
        hand_over(piece);
      }
    }
  }

  bool has_absorbed(size_t input) const override { return input < absorbs_.size() && absorbs_[input]; }

  void locate(std::span<const StoreId> inputs, std::span<const StoreId> outputs) override {
    step_.call<val>("locate", to_js_array(inputs), to_js_array(outputs));
  }

  size_t reshape(const KernelCall& call) override {
    val shapes = val::array();
    val deciders = val::array();
    for (size_t index = 0; index < op_.inputs().size(); ++index) {
      shapes.set(index, to_js_array(call.inputs[index].shape));
      if (decides_shape(op_, index)) deciders.set(index, heap_view(call.inputs[index].bytes()));
    }
    for (size_t index = 0; index < op_.outputs().size(); ++index)
      shapes.set(op_.inputs().size() + index, to_js_array(call.outputs[index].shape));
    step_.call<val>("reshape", shapes, deciders, to_js(geometry_of(call)));
    return 0;
  }

  void run(const KernelCall& /*call*/, std::byte* /*scratch*/) override { step_.call<val>("run"); }

 private:
  const Operator& op_;
  val step_;
  /// By input. The graph lets go of its constants once the steps are made.
  std::vector<bool> absorbs_;
};

class JsGpu final : public Gpu {
 public:
  explicit JsGpu(val gpu) : gpu_(std::move(gpu)) {}

  std::unique_ptr<DeviceStep> make_step(const Operator& op, bool only_if_heavy) override {
    const val made = gpu_.call<val>("makeStep", describe_node(op), val(only_if_heavy));
    if (made.isNull()) return nullptr;
    auto step = std::make_unique<JsStep>(op, made);
    step->hand_over_weights();
    return step;
  }

  StoreId make_store() override { return ++store_count_; }

  void upload(StoreId store, std::span<const std::byte> bytes) override {
    gpu_.call<val>("upload", val(store), heap_view(bytes));
  }

  void download(StoreId store, std::span<std::byte> into) override {
    gpu_.call<val>("download", val(store), heap_view(into));
  }

  bool keeps_output(size_t output) const override {
    return gpu_.call<val>("keepsOutput", val(output)).isTrue();
  }

  void deliver(size_t output, StoreId store, const TensorView& type) override {
    gpu_.call<val>("deliver", val(output), val(store), to_js_array(type.shape));
  }

  void start_timing() override { gpu_.call<val>("startTiming"); }

  uint32_t generation() const override { return gpu_["generation"].as<uint32_t>(); }

 private:
  val gpu_;
  StoreId store_count_ = 0;
};

}  // namespace

std::unique_ptr<Gpu> make_js_gpu(val gpu) { return std::make_unique<JsGpu>(std::move(gpu)); }

}  // namespace firecrest
