#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/onnx/opsets.h"
#include "core/onnx/schema.h"
#include "core/ops/registry.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/proto_tree.h"

namespace firecrest::fuzz {
namespace {

using namespace onnx;
using Wire = protozero::pbf_wire_type;
using Fields = std::vector<Field>;

/// Thrown where a model has nothing for a change to work on.
struct NoPlace : std::exception {};

template <typename Element>
std::string bytes_of(Element value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  return {bytes.begin(), bytes.end()};
}

class Mutator {
 public:
  Mutator(Field& model, std::string_view other, Dice& dice) : model_(model), other_(other), dice_(dice) {}

  void mutate() {
    using Self = Mutator;
    // Those that reach far into the core are listed more often.
    constexpr void (Self::* changes[])() = {
        &Self::change_any_field, &Self::drop_or_repeat_field, &Self::change_attribute,
        &Self::change_attribute, &Self::change_attribute,     &Self::add_attribute,
        &Self::add_attribute,    &Self::add_attribute,        &Self::change_elements,
        &Self::change_elements,  &Self::change_shape,         &Self::change_shape,
        &Self::resize_all_equal, &Self::resize_all_equal,     &Self::change_dtypes,
        &Self::rewire,           &Self::read_new_tensor,      &Self::swap_operator,
        &Self::insert_node,      &Self::make_constant,        &Self::make_dynamic,
        &Self::expose_value,     &Self::change_opset,         &Self::take_from_other,
        &Self::append_other};
    (this->*dice_.pick(changes))();
  }

 private:
  Field& any(const std::vector<Field*>& fields) {
    if (fields.empty()) throw NoPlace();
    return *dice_.pick(fields);
  }
  Field& any(Kind kind) { return any(model_.descendants(kind)); }
  Field& any_within(Field& message, uint32_t tag) { return any(message.all(tag)); }

  std::string new_name() { return concat({"v", dice_.below(1 << 20)}); }

  std::string any_value(Field& graph) {
    if (dice_.one_in(2)) return any_within(any_within(graph, graph_field::node), node_field::output).bytes;
    if (dice_.one_in(2))
      return any_within(any_within(graph, graph_field::input), value_info_field::name).bytes;
    return any_within(any_within(graph, graph_field::initializer), tensor_field::name).bytes;
  }

  DType any_dtype() {
    constexpr DType common[] = {DType::float32, DType::int64, DType::int32,   DType::boolean,
                                DType::uint8,   DType::int8,  DType::float16, DType::float64};
    const auto number = static_cast<DType>(dice_.between(1, static_cast<int64_t>(DType::int2)));
    return dice_.one_in(4) && dtypes::all.contains(number) ? number : dice_.pick(common);
  }

  std::string new_element(DType dtype) {
    if (dtype == DType::float32) return bytes_of(dice_.telling_real());
    if (dtype == DType::float64) return bytes_of(double{dice_.telling_real()});
    return bytes_of(dice_.telling_integer()).substr(0, std::max<size_t>(1, bits_of(dtype) / 8));
  }

  static DType dtype_of(Field& tensor) {
    const Field* field = tensor.first(tensor_field::data_type);
    if (!field || field->number > static_cast<uint64_t>(DType::int2)) throw NoPlace();
    const auto dtype = static_cast<DType>(field->number);
    if (!dtypes::all.contains(dtype)) throw NoPlace();
    return dtype;
  }

  /// Gives a tensor as many elements as its shape says, and keeps those that it has as raw data.
  void refill(Field& tensor) {
    const DType dtype = dtype_of(tensor);
    uint64_t count = 1;
    for (const Field* dim : tensor.all(tensor_field::dims)) count *= dim->number;
    if (count > 2048) return;
    const Field* raw = tensor.first(tensor_field::raw_data);
    std::string bytes = raw ? raw->bytes : "";
    std::erase_if(tensor.fields, [](const Field& field) {
      return field.tag > tensor_field::data_type && field.tag != tensor_field::name;
    });
    if (dtype == DType::string) {
      tensor.fields.insert(tensor.fields.end(), count, Field::text(tensor_field::string_data, "a b"));
      return;
    }
    const size_t size = (count * bits_of(dtype) + 7) / 8;
    while (bytes.size() < size) bytes += new_element(dtype);
    tensor.fields.push_back(Field::text(tensor_field::raw_data, bytes.substr(0, size)));
  }

  Field new_tensor(uint32_t tag, std::string_view name, DType dtype, const Ints& shape) {
    Field tensor = Field::message(tag, Kind::tensor,
                                  {Field::text(tensor_field::name, name),
                                   Field::integer(tensor_field::data_type, static_cast<int64_t>(dtype))});
    for (const int64_t size : shape) tensor.fields.push_back(Field::integer(tensor_field::dims, size));
    refill(tensor);
    return tensor;
  }

  Ints new_shape() {
    Ints shape(dice_.below(dice_.one_in(3) ? 5 : 2));
    std::ranges::generate(shape, [&] { return dice_.between(0, 4); });
    return shape;
  }

  /// Returns its name.
  std::string add_initializer(Field& graph, DTypeSet allowed = dtypes::all) {
    DType dtype = dice_.one_in(2) ? DType::int64 : DType::float32;
    for (int tries = 0; tries < 8 && !allowed.contains(dtype); ++tries) dtype = any_dtype();
    std::string name = new_name();
    graph.fields.push_back(new_tensor(graph_field::initializer, name, dtype, new_shape()));
    return name;
  }

  Field new_attribute(const AttributeDef& def) {
    Fields fields = {Field::text(attribute_field::name, def.name)};
    const auto of_type = [&](AttributeType type, size_t count, const auto& make_value) {
      fields.push_back(Field::integer(attribute_field::type, static_cast<int64_t>(type)));
      std::generate_n(std::back_inserter(fields), count, make_value);
      return Field::message(node_field::attribute, Kind::attribute, fields);
    };
    const auto integer = [&](uint32_t tag) {
      return [=, this] { return Field::integer(tag, dice_.telling_integer()); };
    };
    const auto real = [&](uint32_t tag) {
      return [=, this] { return Field::real(tag, dice_.telling_real()); };
    };
    const auto text = [&](uint32_t tag) {
      return [=, this] { return Field::text(tag, def.choices.empty() ? "Relu" : dice_.pick(def.choices)); };
    };
    const auto tensor = [&] { return new_tensor(attribute_field::t, "", any_dtype(), new_shape()); };
    switch (def.kind) {
      case AttributeKind::integer:
        return of_type(AttributeType::integer, 1, integer(attribute_field::i));
      case AttributeKind::real:
        return of_type(AttributeType::real, 1, real(attribute_field::f));
      case AttributeKind::text:
        return of_type(AttributeType::text, 1, text(attribute_field::s));
      case AttributeKind::reals:
        return of_type(AttributeType::reals, dice_.below(5), real(attribute_field::floats));
      case AttributeKind::texts:
        return of_type(AttributeType::texts, dice_.below(5), text(attribute_field::strings));
      case AttributeKind::tensor:
        return of_type(AttributeType::tensor, 1, tensor);
      default:
        return of_type(AttributeType::integers, dice_.below(5), integer(attribute_field::ints));
    }
  }

  void change_value(Field& field) {
    if (field.wire == Wire::fixed32) {
      field = Field::real(field.tag, dice_.telling_real());
    } else if (field.wire != Wire::length_delimited) {
      field.number = dice_.one_in(4) ? field.number + dice_.between(-1, 1) : dice_.telling_integer();
    } else {
      field = Field::text(field.tag, mutate_bytes(encode(field), dice_));
    }
  }

  void drop_or_repeat(Field& message, const Field& field) {
    const auto place = message.fields.begin() + (&field - message.fields.data());
    dice_.one_in(2) ? message.fields.erase(place) : message.fields.insert(place, Field(field));
  }

  void change_any_field() { change_value(any(model_.descendants())); }

  void drop_or_repeat_field() {
    Field& message = any(any(model_.descendants()).kind);
    if (!message.fields.empty()) drop_or_repeat(message, dice_.pick(message.fields));
  }

  void change_attribute() {
    Field& attribute = any(Kind::attribute);
    std::vector<Field*> values;
    for (Field& field : attribute.fields) {
      if (field.tag != attribute_field::name && field.tag != attribute_field::type &&
          field.kind == Kind::no_message)
        values.push_back(&field);
    }
    Field& value = any(values);
    if (dice_.one_in(6)) return drop_or_repeat(attribute, value);
    change_value(value);
    if (dice_.one_in(4)) {
      for (Field* other : values) *other = Field(value);
    }
  }

  void add_attribute() {
    Field& node = any(Kind::node);
    const Field* domain = node.first(node_field::domain);
    const OpDef* def =
        find_operator(domain ? domain->bytes : "", any_within(node, node_field::op_type).bytes);
    if (!def || def->attributes.empty()) throw NoPlace();
    const AttributeDef& added = dice_.pick(def->attributes);
    std::erase_if(node.fields, [&](const Field& field) {
      return field.kind == Kind::attribute && std::ranges::count(field.fields, added.name, &Field::bytes) > 0;
    });
    node.fields.push_back(new_attribute(added));
  }

  void change_elements() {
    Field& tensor = any(Kind::tensor);
    if (Field* listed = tensor.first(tensor_field::int64_data)) return change_value(*listed);
    const std::string element = new_element(dtype_of(tensor));
    std::string& bytes = any_within(tensor, tensor_field::raw_data).bytes;
    if (bytes.size() < element.size()) throw NoPlace();
    bytes.replace(dice_.below(bytes.size() / element.size()) * element.size(), element.size(), element);
  }

  void change_shape() {
    if (dice_.one_in(2)) {
      Field& shape = any(Kind::shape);
      Field& dimension = any_within(shape, shape_field::dim);
      if (dice_.one_in(2)) return drop_or_repeat(shape, dimension);
      dimension.fields = {Field::integer(dimension_field::dim_value, dice_.telling_integer())};
      return;
    }
    Field& tensor = any(Kind::tensor);
    Field& dim = any_within(tensor, tensor_field::dims);
    dice_.one_in(2) ? drop_or_repeat(tensor, dim) : change_value(dim);
    refill(tensor);
  }

  /// Sizes that must agree go on doing so.
  void resize_all_equal() {
    const uint64_t before = dice_.one_in(2)
                                ? any_within(any(Kind::tensor), tensor_field::dims).number
                                : any_within(any(Kind::dimension), dimension_field::dim_value).number;
    const int64_t after = dice_.one_in(4) ? 0 : dice_.telling_integer();
    replace_all(Kind::dimension, dimension_field::dim_value, tensor_field::dims, before, after);
  }

  void change_dtypes() {
    const uint64_t before = any_within(any(Kind::tensor_type), tensor_type_field::elem_type).number;
    replace_all(Kind::tensor_type, tensor_type_field::elem_type, tensor_field::data_type, before,
                static_cast<int64_t>(any_dtype()));
  }

  /// In the declared types and in the tensors.
  void replace_all(Kind kind, uint32_t type_tag, uint32_t tensor_tag, uint64_t before, int64_t after) {
    const auto replace = [&](Field& message, uint32_t tag) {
      bool has_changed = false;
      for (Field* field : message.all(tag)) {
        if (field->number != before) continue;
        field->number = after;
        has_changed = true;
      }
      return has_changed;
    };
    for (Field* message : model_.descendants(kind)) replace(*message, type_tag);
    for (Field* tensor : model_.descendants(Kind::tensor)) {
      if (replace(*tensor, tensor_tag)) refill(*tensor);
    }
  }

  /// One of its inputs, or a further one.
  Field& any_input(Field& node) {
    return dice_.one_in(4) ? node.fields.emplace_back(Field::text(node_field::input, ""))
                           : any_within(node, node_field::input);
  }

  void rewire() {
    Field& graph = any(Kind::graph);
    const std::string name = dice_.one_in(4) ? "" : any_value(graph);
    any_input(any_within(graph, graph_field::node)).bytes = name;
  }

  void read_new_tensor() {
    Field& graph = any(Kind::graph);
    const std::string name = add_initializer(graph);
    any_input(any_within(graph, graph_field::node)).bytes = name;
  }

  const OpDef& any_operator() {
    const std::span<const OpDef> operators = all_operators();
    const OpDef& def = dice_.pick(operators);
    import_domain(def.domain);
    return def;
  }

  void import_domain(std::string_view domain) {
    const auto names_it = [&](const Field* opset) {
      return std::ranges::count(opset->fields, domain, &Field::bytes) > 0;
    };
    if (domain.empty() || std::ranges::any_of(model_.all(model_field::opset_import), names_it)) return;
    model_.fields.push_back(
        Field::message(model_field::opset_import, Kind::opset,
                       {Field::text(opset_field::domain, domain),
                        Field::integer(opset_field::version, domain == ml_domain ? 5 : 1)}));
  }

  void become(Field& node, const OpDef& def) {
    for (const uint32_t tag : {node_field::op_type, node_field::domain, node_field::attribute})
      node.erase(tag);
    node.fields.push_back(Field::text(node_field::op_type, def.name));
    node.fields.push_back(Field::text(node_field::domain, def.domain));
    for (const AttributeDef& attribute : def.attributes) {
      if (attribute.required || dice_.one_in(6)) node.fields.push_back(new_attribute(attribute));
    }
  }

  void swap_operator() {
    const OpDef& def = any_operator();
    become(any(Kind::node), def);
  }

  void insert_node() {
    const OpDef& def = any_operator();
    Field& graph = any(Kind::graph);
    Field node = Field::message(graph_field::node, Kind::node, {});
    become(node, def);
    for (const Port& port : def.inputs) {
      const bool is_first = &port == def.inputs.data();
      const std::string name = port.arity == Arity::optional && dice_.one_in(2) ? ""
                               : is_first || dice_.one_in(2) ? any_value(graph)
                                                             : add_initializer(graph, port.dtypes);
      node.fields.push_back(Field::text(node_field::input, name));
    }
    for (size_t index = 0; index < def.outputs.size(); ++index) {
      node.fields.push_back(Field::text(node_field::output, new_name()));
      expose(graph, node.fields.back().bytes);
    }
    graph.fields.push_back(node);
  }

  /// So that it is folded, or packed as a weight.
  void make_constant() {
    Field& graph = any_within(model_, model_field::graph);
    Field& input = any_within(graph, graph_field::input);
    Ints shape;
    for (Field* dimension : input.descendants(Kind::dimension)) {
      const Field* size = dimension->first(dimension_field::dim_value);
      shape.push_back(size ? static_cast<int64_t>(size->number) : 2);
    }
    const uint64_t dtype =
        any_within(any(input.descendants(Kind::tensor_type)), tensor_type_field::elem_type).number;
    input = new_tensor(graph_field::initializer, any_within(input, value_info_field::name).bytes,
                       static_cast<DType>(dtype), shape);
  }

  void make_dynamic() {
    if (dice_.one_in(4)) return any(Kind::tensor_type).erase(tensor_type_field::shape);
    any(Kind::dimension).fields = {Field::text(dimension_field::dim_param, "n")};
  }

  static void expose(Field& graph, std::string_view name) {
    graph.fields.push_back(
        Field::message(graph_field::output, Kind::value_info, {Field::text(value_info_field::name, name)}));
  }

  void expose_value() {
    Field& graph = any(Kind::graph);
    if (dice_.one_in(2)) return expose(graph, any_value(graph));
    const std::string name = new_name();
    any_within(graph, graph_field::node).fields.push_back(Field::text(node_field::output, name));
    expose(graph, name);
  }

  void change_opset() {
    any_within(any(Kind::opset), opset_field::version).number = dice_.between(1, newest_opset);
  }

  void take_from_other() {
    Field other = parse_model(other_);
    Field& piece = any(other.descendants());
    Field& replaced = any(piece.kind);
    piece.tag = replaced.tag;
    replaced = piece;
  }

  /// Joins the two graphs, so that passes meet operators that no seed has side by side.
  void append_other() {
    Field other = parse_model(other_);
    Field& appended = any_within(other, model_field::graph);
    const std::string prefix = new_name();
    const auto rename_all = [&](Kind kind, uint32_t tag, auto rename) {
      for (Field* message : appended.descendants(kind)) {
        for (Field* name : message->all(tag)) rename(name->bytes);
      }
    };
    const auto add_prefix = [&](std::string& name) { name.insert(0, name.empty() ? "" : prefix); };
    rename_all(Kind::node, node_field::input, add_prefix);
    rename_all(Kind::node, node_field::output, add_prefix);
    rename_all(Kind::tensor, tensor_field::name, add_prefix);
    rename_all(Kind::value_info, value_info_field::name, add_prefix);

    Field& graph = any_within(model_, model_field::graph);
    Field& result = any_within(graph, graph_field::output);
    Field& input = any_within(appended, graph_field::input);
    input =
        Field::message(graph_field::node, Kind::node,
                       {Field::text(node_field::op_type, "Identity"),
                        Field::text(node_field::input, any_within(result, value_info_field::name).bytes),
                        Field::text(node_field::output, any_within(input, value_info_field::name).bytes)});
    graph.fields.erase(graph.fields.begin() + (&result - graph.fields.data()));
    graph.fields.insert(graph.fields.end(), appended.fields.begin(), appended.fields.end());
  }

  Field& model_;
  std::string_view other_;
  Dice& dice_;
};

}  // namespace

std::string mutate_onnx(std::string_view file, std::string_view other, Dice& dice) {
  Field model = parse_model(file);
  int changes = dice.one_in(3) ? 2 : 1;
  for (int tries = 0; tries < 20 && changes > 0; ++tries) {
    try {
      Mutator(model, other, dice).mutate();
      --changes;
    } catch (const NoPlace&) {
      continue;
    }
  }
  return encode(model);
}

}  // namespace firecrest::fuzz
