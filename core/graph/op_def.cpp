#include "core/graph/op_def.h"

#include "core/base/error.h"

namespace firecrest {
namespace {

size_t port_index(const OpDef& def, const std::vector<Port>& ports, std::string_view side,
                  std::string_view name) {
  for (size_t index = 0; index < ports.size(); ++index) {
    if (ports[index].name == name) return index;
  }
  fail(ErrorCode::invalid_edit, {def.name, " has no ", side, " named \"", name, "\"."});
}

}  // namespace

OpDef::OpDef(std::string_view type, std::string_view description)
    : name(type), type(type), description(description) {
  if (const size_t dot = type.rfind('.'); dot != std::string_view::npos) {
    domain = type.substr(0, dot);
    name = type.substr(dot + 1);
  }
}
OpDef::OpDef(const OpDef&) = default;
OpDef::OpDef(OpDef&&) noexcept = default;
OpDef::~OpDef() = default;

OpDef& OpDef::in_domain(std::string_view value) {
  domain = value;
  return *this;
}
OpDef& OpDef::since(int opset) {
  since_opset = opset;
  return *this;
}

OpDef& OpDef::input(std::string_view port, DTypeSet dtypes) {
  inputs.push_back({port, dtypes});
  return *this;
}

OpDef& OpDef::input(std::string_view port, Like like) {
  const size_t model = input_index(like.input);
  input(port, inputs[model].dtypes).inputs.back().dtype_of_input = static_cast<int>(model);
  return *this;
}

OpDef& OpDef::output(std::string_view port, DTypeSet dtypes) {
  outputs.push_back({port, dtypes});
  return *this;
}

OpDef& OpDef::output(std::string_view port, Like like) {
  const size_t model = input_index(like.input);
  output(port, inputs[model].dtypes).outputs.back().dtype_of_input = static_cast<int>(model);
  return *this;
}

OpDef& OpDef::optional(double value_if_absent) {
  last_port().arity = Arity::optional;
  last_port().value_if_absent = value_if_absent;
  return *this;
}

OpDef& OpDef::variadic() {
  last_port().arity = Arity::variadic;
  return *this;
}
OpDef& OpDef::mixed() {
  last_port().arity = Arity::mixed;
  return *this;
}
OpDef& OpDef::rank(size_t exactly) { return rank(exactly, exactly); }

OpDef& OpDef::rank(size_t at_least, size_t at_most) {
  last_port().min_rank = at_least;
  last_port().max_rank = at_most;
  return *this;
}

OpDef& OpDef::decides_shape() {
  last_port().need = Need::data_for_shape;
  return *this;
}
OpDef& OpDef::shape_only() {
  last_port().need = Need::shape_only;
  return *this;
}
OpDef& OpDef::destroyable() {
  last_port().is_destroyable = true;
  return *this;
}

OpDef& OpDef::integer(std::string_view attribute, int64_t fallback) {
  optional_attribute(attribute, AttributeKind::integer).attributes.back().fallback = fallback;
  return *this;
}

OpDef& OpDef::real(std::string_view attribute, float fallback) {
  optional_attribute(attribute, AttributeKind::real).attributes.back().fallback = fallback;
  return *this;
}

OpDef& OpDef::text(std::string_view attribute, std::string_view fallback) {
  optional_attribute(attribute, AttributeKind::text).attributes.back().fallback = std::string(fallback);
  return *this;
}

OpDef& OpDef::choice(std::string_view attribute, std::initializer_list<std::string_view> choices) {
  text(attribute, *choices.begin()).attributes.back().choices = choices;
  return *this;
}

OpDef& OpDef::required_attribute(std::string_view attribute, AttributeKind kind) {
  optional_attribute(attribute, kind).attributes.back().required = true;
  return *this;
}

OpDef& OpDef::optional_attribute(std::string_view attribute, AttributeKind kind) {
  attributes.push_back({attribute, kind});
  return *this;
}

OpDef& OpDef::output_dtype(InferDType function) {
  infer_dtype = function;
  return *this;
}
OpDef& OpDef::infer(Infer function) {
  infer_shapes = function;
  return *this;
}
OpDef& OpDef::reference(Kernel function) {
  reference_kernel = function;
  return *this;
}
OpDef& OpDef::decompose(Decompose function) {
  decomposition = function;
  return *this;
}
OpDef& OpDef::formula(const ElementLoops& loops) {
  emit = &loops;
  return in_place();
}
OpDef& OpDef::symbolic(Symbolic function) {
  symbolic_formula = function;
  return *this;
}
OpDef& OpDef::view() {
  is_view = true;
  return *this;
}
OpDef& OpDef::tolerates(Sharing sharing, std::string_view destroyed, std::string_view other) {
  tolerances.push_back({input_index(destroyed), input_index(other), sharing});
  return *this;
}

OpDef& OpDef::in_place() {
  for (Port& port : inputs) {
    port.is_destroyable = true;
    for (const Port& other : inputs) tolerates(Sharing::overlap, port.name, other.name);
  }
  return *this;
}

OpDef& OpDef::random() {
  is_random = true;
  return *this;
}
OpDef& OpDef::shapes_from_running() {
  has_shapes_from_running = true;
  return *this;
}
OpDef& OpDef::any_container() {
  takes_containers = true;
  return *this;
}

size_t OpDef::input_index(std::string_view port) const { return port_index(*this, inputs, "input", port); }
size_t OpDef::output_index(std::string_view port) const { return port_index(*this, outputs, "output", port); }

Sharing OpDef::tolerated_sharing(size_t destroyed, size_t other) const {
  const size_t last = inputs.size() - 1;
  for (const ToleratedSharing& entry : tolerances) {
    if (entry.destroyed_port == std::min(destroyed, last) && entry.other_port == std::min(other, last))
      return entry.sharing;
  }
  return Sharing::none;
}

}  // namespace firecrest
