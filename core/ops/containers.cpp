#include "core/ops/containers.h"

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/kernels/copy_bytes.h"

namespace firecrest {
namespace {

constexpr size_t type_fields = 4;

void copy_elements(const TensorView& from, const TensorView& into) {
  const std::span<std::byte> bytes = from.bytes();
  copy_bytes(bytes.data(), bytes.size(), into.bytes().data());
}

}  // namespace

bool is_same_kind(const ValueType& a, const ValueType& b) {
  return a.is_sequence == b.is_sequence && a.is_optional == b.is_optional && a.key_dtype == b.key_dtype;
}

std::optional<Dims> either_shape(std::optional<Dims> a, const std::optional<Dims>& b) {
  if (!a || !b || a->size() != b->size()) return std::nullopt;
  for (size_t axis = 0; axis < a->size(); ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = Dim::unknown();
  }
  return a;
}

std::optional<Dims> integer_sizes_of(std::optional<Dims> shape) {
  if (!shape) return shape;
  for (Dim& size : *shape) {
    if (!size.is_static()) size = Dim::unknown();
  }
  return shape;
}

const ValueType& tensor_input(const Inference& in, size_t input) {
  const ValueType& type = in.type(input);
  if (!type.is_tensor())
    reject({"Input \"", in.def().input_port(input).name, "\" is ", type.to_string(), "; expected a tensor."});
  return type;
}

bool handles_containers(const Operator& op) {
  return op.def().takes_containers && (!op.def().is_view || !op.output().type().is_tensor());
}

Tensor owned_copy(const TensorView& tensor) {
  Tensor copy(tensor.dtype, Ints(tensor.shape.begin(), tensor.shape.end()));
  copy_elements(tensor, copy.view());
  return copy;
}

SharedContainer wrap(const TensorView& tensor) {
  SharedContainer container = std::make_shared<Container>();
  container->items.push_back(owned_copy(tensor));
  return container;
}

void write_output(const KernelCall& call, const TensorView& value) {
  copy_elements(value, call.late->allocate_output(0, value.shape));
}

int64_t single_value(const TensorView& tensor, std::string_view what) {
  if (tensor.count() != 1)
    reject({what, " has shape ", to_string(tensor.shape), "; expected a single value."});
  int64_t value = 0;
  widen<int64_t>(tensor.dtype, tensor.data, {&value, 1});
  return value;
}

Ints type_as_attribute(const ValueType& type) {
  Ints attribute = {static_cast<int64_t>(type.dtype), static_cast<int64_t>(type.key_dtype), type.is_sequence,
                    type.shape.has_value()};
  for (const Dim size : type.shape.value_or(Dims()))
    attribute.push_back(size.is_static() ? size.value() : -1);
  return attribute;
}

ValueType type_in_attribute(IntSpan attribute) {
  if (attribute.size() < type_fields) reject({"The attribute \"type\" holds no type."});
  ValueType type{.dtype = dtype_numbered(attribute[0]), .is_sequence = attribute[2] != 0};
  if (attribute[1] != 0) type.key_dtype = dtype_numbered(attribute[1]);
  if (attribute[3] == 0) return type;
  type.shape.emplace();
  for (const int64_t size : attribute.subspan(type_fields))
    type.shape->push_back(size < 0 ? Dim::unknown() : Dim(size));
  return type;
}

}  // namespace firecrest
