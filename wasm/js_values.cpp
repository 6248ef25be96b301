#include "wasm/js_values.h"

namespace firecrest {

using emscripten::val;

val heap_view(std::span<const std::byte> bytes) {
  return val(emscripten::typed_memory_view(bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data())));
}

val copy_to_js(const Constant& constant) {
  return heap_view(constant.load().view().bytes()).call<val>("slice");
}

val to_js(int64_t number) { return val(static_cast<double>(number)); }

val to_js(std::string_view text) { return val(std::string(text)); }

val to_js(Dim dim) { return dim.is_static() ? to_js(dim.value()) : to_js(dim.to_string()); }

val to_js(const TensorView& tensor) {
  val object = val::object();
  object.set("dtype", to_js(dtype_name(tensor.dtype)));
  object.set("shape", to_js_array(tensor.shape));
  object.set("bytes", heap_view(tensor.bytes()));
  return object;
}

val to_js(const Tensor& tensor) { return to_js(tensor.view()); }

val to_js(const Container& container) {
  if (!container.present) return val::null();
  val object = val::object();
  object.set("items", to_js_array(container.items));
  object.set("keys", to_js_array(container.keys));
  return object;
}

val to_js(const Attributes& attributes) {
  val object = val::object();
  for (const auto& [name, attribute] : attributes) {
    val value;
    if (const auto* integer = std::get_if<int64_t>(&attribute)) value = to_js(*integer);
    if (const auto* real = std::get_if<float>(&attribute)) value = val(*real);
    if (const auto* text = std::get_if<std::string>(&attribute)) value = to_js(*text);
    if (const auto* integers = std::get_if<Ints>(&attribute)) value = to_js_array(*integers);
    if (const auto* reals = std::get_if<Floats>(&attribute)) value = val::array(reals->begin(), reals->end());
    const auto* tensor = std::get_if<Constant>(&attribute);
    if (tensor && tensor->count() <= max_shape_elements) value = copy_to_js(*tensor);
    object.set(name.c_str(), value);
  }
  return object;
}

val to_js(const Signature& signature) {
  const ValueType& type = signature.type;
  val object = val::object();
  object.set("name", to_js(signature.name));
  object.set("dtype", to_js(dtype_name(type.dtype)));
  object.set("shape", type.shape ? to_js_array(*type.shape) : val::null());
  if (type.has_keys()) object.set("keys", to_js(dtype_name(type.key_dtype)));
  if (type.is_sequence) object.set("sequence", true);
  if (type.is_optional) object.set("optional", true);
  return object;
}

val to_js(const StateLink& link) {
  val object = val::object();
  object.set("output", link.output);
  object.set("input", link.input);
  return object;
}

val to_js(const StepTiming& timing) {
  val object = val::object();
  object.set("operator", to_js(timing.op_type));
  object.set("name", to_js(timing.name));
  object.set("backend", val(timing.is_on_device ? "webgpu" : timing.is_tuned ? "cpu" : "reference"));
  object.set("shape", to_js_array(timing.output_shape));
  object.set("milliseconds", timing.milliseconds);
  return object;
}

val to_js(const SessionStats& stats) {
  val object = val::object();
  object.set("optimizedOperators", static_cast<double>(stats.optimized_operators));
  object.set("tunedSteps", static_cast<double>(stats.tuned_steps));
  object.set("referenceSteps", static_cast<double>(stats.reference_steps));
  object.set("gpuSteps", static_cast<double>(stats.device_steps));
  object.set("weightBytes", static_cast<double>(stats.weight_bytes));
  object.set("workingBytes", static_cast<double>(stats.working_bytes));
  object.set("unplannedBytes", static_cast<double>(stats.unplanned_bytes));
  return object;
}

val js_error(ErrorCode code, const char* message) {
  val error = val::global("Error").new_(val::u8string(message));
  error.set("code", heap_view(std::as_bytes(std::span(code_name(code)))));
  return error;
}

DType dtype_of(const val& tensor) { return dtype_named(tensor["dtype"].as<std::string>()).value(); }

Ints shape_of(const val& tensor) {
  const std::vector<double> sizes = emscripten::vecFromJSArray<double>(tensor["shape"]);
  return {sizes.begin(), sizes.end()};
}

std::vector<StateNames> state_names_of(const val& names) {
  std::vector<StateNames> pairs(names["length"].as<size_t>() / 2);
  for (size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = {names[2 * i].as<std::string>(), names[2 * i + 1].as<std::string>()};
  return pairs;
}

void copy_elements(const val& tensor, const TensorView& into) {
  heap_view(into.bytes()).call<void>("set", tensor["bytes"]);
}

std::vector<Tensor> tensors_of(const val& array) {
  std::vector<Tensor> tensors;
  for (const val& tensor : emscripten::vecFromJSArray<val>(array))
    copy_elements(tensor, tensors.emplace_back(dtype_of(tensor), shape_of(tensor)).view());
  return tensors;
}

}  // namespace firecrest
