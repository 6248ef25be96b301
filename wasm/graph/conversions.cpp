#include "wasm/graph/conversions.h"

#include <algorithm>

#include "core/graph/copy.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

/// In the order of `AttributeKind`.
constexpr std::string_view kind_names[] = {"int",     "float",  "string", "ints", "floats",
                                           "strings", "tensor", "sizes",  "graph"};

val bytes_to_js(std::span<const std::byte> bytes) { return heap_view(bytes).call<val>("slice"); }

val text_to_js(std::string_view text) { return bytes_to_js(std::as_bytes(std::span(text))); }

/// Numbers cross as bytes, which keeps every int64 exact.
template <typename Number>
std::vector<Number> numbers_from_js(const val& bytes) {
  std::vector<Number> numbers(bytes["length"].as<size_t>() / sizeof(Number));
  const val into = heap_view(std::as_bytes(std::span(numbers)));
  into.call<void>("set", bytes);
  return numbers;
}

struct AttributeWriter {
  val operator()(const int64_t& number) const { return bytes_to_js(std::as_bytes(std::span(&number, 1))); }
  val operator()(const float& number) const { return bytes_to_js(std::as_bytes(std::span(&number, 1))); }
  val operator()(const std::string& text) const { return text_to_js(text); }
  val operator()(const Ints& numbers) const { return bytes_to_js(std::as_bytes(std::span(numbers))); }
  val operator()(const Floats& numbers) const { return bytes_to_js(std::as_bytes(std::span(numbers))); }
  val operator()(const Strings& texts) const { return array_of(texts, text_to_js); }
  val operator()(const Constant& tensor) const { return tensor_to_js(tensor.load().view(), strings); }
  val operator()(const Dims& sizes) const { return to_js_array(sizes); }
  val operator()(const Body& /*body*/) const { return val::null(); }

  const StringTable& strings;
};

}  // namespace

val tensor_to_js(const TensorView& tensor, const StringTable& strings) {
  val object = to_js(tensor);
  object.set("bytes", bytes_to_js(tensor.bytes()));
  if (tensor.dtype == DType::string) {
    object.set("texts", array_of(tensor.elements<uint32_t>(),
                                 [&](uint32_t handle) { return text_to_js(strings.text(handle)); }));
  }
  return object;
}

void fill_from_js(const val& tensor, const TensorView& into, StringTable& strings) {
  if (into.dtype != DType::string) return copy_elements(tensor, into);
  std::ranges::transform(texts_of(tensor["texts"]), into.elements<uint32_t>().begin(),
                         [&](const std::string& text) { return strings.intern(text); });
}

Tensor tensor_from_js(const val& tensor, StringTable& strings) {
  Tensor copy(dtype_of(tensor), shape_of(tensor));
  fill_from_js(tensor, copy.view(), strings);
  return copy;
}

ValueType type_from_js(const val& type) {
  ValueType result{dtype_of(type)};
  result.is_sequence = type["sequence"].isTrue();
  result.is_optional = type["optional"].isTrue();
  if (type["shape"].isNull()) return result;
  Dims shape;
  Ints least;
  for (const val& size : items_of(type["shape"])) {
    least.push_back(size.isString() ? 1 : static_cast<int64_t>(size.as<double>()));
    shape.push_back(size.isString() ? Dim::symbol(text_of(size)) : least.back());
  }
  byte_size(result.dtype, least);
  result.shape = std::move(shape);
  return result;
}

AttributeKind kind_from_js(const val& kind) {
  return static_cast<AttributeKind>(std::ranges::find(kind_names, text_of(kind)) - kind_names);
}

val kind_to_js(AttributeKind kind) { return to_js(kind_names[static_cast<size_t>(kind)]); }

val attribute_to_js(const Attribute& value, const StringTable& strings) {
  return object_of(
      {{"kind", kind_to_js(kind_of(value))}, {"value", std::visit(AttributeWriter{strings}, value)}});
}

val attributes_to_js(const Attributes& attributes, const StringTable& strings) {
  return array_of(attributes, [&](const Attributes::Entry& entry) {
    val attribute = attribute_to_js(entry.second, strings);
    attribute.set("name", to_js(entry.first));
    return attribute;
  });
}

Attribute attribute_from_js(const val& attribute, StringTable& strings) {
  const val value = attribute["value"];
  switch (kind_from_js(attribute["kind"])) {
    case AttributeKind::integer:
      if (value.isString()) return static_cast<int64_t>(dtype_named(text_of(value)).value());
      return numbers_from_js<int64_t>(value)[0];
    case AttributeKind::real:
      return numbers_from_js<float>(value)[0];
    case AttributeKind::text:
      return text_of(value);
    case AttributeKind::integers:
      return numbers_from_js<int64_t>(value);
    case AttributeKind::reals:
      return numbers_from_js<float>(value);
    case AttributeKind::texts:
      return texts_of(value);
    case AttributeKind::tensor:
      return Constant(tensor_from_js(value, strings));
    default: {
      const std::shared_ptr<OpenGraph> body = workbench().find(value);
      const OpenGraph::Use use(*body, Access::whole);
      return std::make_shared<Graph>(copy_graph(body->graph()));
    }
  }
}

Attributes attributes_from_js(const val& attributes, StringTable& strings) {
  Attributes result;
  for (const val& attribute : items_of(attributes))
    result.set(text_of(attribute["name"]), attribute_from_js(attribute, strings));
  return result;
}

}  // namespace firecrest::editing
