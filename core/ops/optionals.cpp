#include "core/graph/graph.h"
#include "core/ops/containers.h"
#include "core/ops/families.h"

namespace firecrest {
namespace {

DType optional_dtype(const Operator& op, size_t /*output*/) {
  if (const Variable* input = op.optional_input(0)) return input->dtype();
  if (!op.attributes().has("type")) reject({"It needs an input, or the attribute \"type\"."});
  return type_in_attribute(op.attributes().ints("type")).dtype;
}

void set_output_like(Inference& in, const ValueType& type, bool is_optional) {
  in.output() = kind_only(type);
  in.output().shape = integer_sizes_of(type.shape);
  in.output().is_optional = is_optional;
}

void infer_optional(Inference& in) {
  const ValueType type = in.has(0) ? in.type(0) : type_in_attribute(in.attributes().ints("type"));
  if (type.is_optional) reject({"Its input is ", type.to_string(), "; expected a tensor or a sequence."});
  set_output_like(in, type, true);
}

void make_optional_value(const KernelCall& call) {
  SharedContainer value = call.late->take_container(0);
  if (!value && call.inputs[0].present()) value = wrap(call.inputs[0]);
  if (!value) value = std::make_shared<Container>(Container{.present = false});
  call.late->set_container(0, std::move(value));
}

void infer_has_element(Inference& in) {
  in.set_shape({});
  if (!in.has(0) || !in.type(0).is_optional) in.output().elements = Dims{in.has(0) ? 1 : 0};
}

void has_element(const KernelCall& call) {
  const SharedContainer value = call.late->take_container(0);
  call.late->allocate_output(0, {}).elements<uint8_t>()[0] =
      value ? value->present : call.inputs[0].present();
}

void get_element(const KernelCall& call) {
  SharedContainer value = call.late->take_container(0);
  if (!value) return write_output(call, call.inputs[0]);
  if (!value->present) reject({"The optional is empty."});
  call.late->set_container(0, std::move(value));
}

}  // namespace

void define_optionals(OpDefs& ops) {
  on_containers(ops.emplace_back("Optional", "An optional that holds its input, or an empty one of `type`."))
      .since(15)
      .input("input", dtypes::all)
      .optional()
      .output("output", dtypes::all)
      .optional_attribute("type", AttributeKind::integers)
      .output_dtype(optional_dtype)
      .infer(infer_optional)
      .reference(make_optional_value);

  on_containers(ops.emplace_back("OptionalHasElement", "False for an empty optional, or no input."))
      .since(15)
      .input("input", dtypes::all)
      .optional()
      .output("output", DType::boolean)
      .infer(infer_has_element)
      .reference(has_element);

  on_containers(ops.emplace_back("OptionalGetElement", "What an optional holds. An empty one is an error."))
      .since(15)
      .input("input", dtypes::all)
      .output("output", Like{"input"})
      .infer([](Inference& in) { set_output_like(in, in.type(0), false); })
      .reference(get_element);
}

}  // namespace firecrest
