#include "core/onnx/lowest_opset.h"

#include <algorithm>
#include <bit>

#include "core/ops/registry.h"

namespace firecrest::onnx {
namespace {

/// Most of the changes of form that the importer upgrades ended here.
constexpr int oldest_written = 13;

struct DTypeVersion {
  DTypeSet dtypes;
  int in_cast;
  /// By then every operator had it that has it now.
  int elsewhere;
};

constexpr DTypeVersion dtype_versions[] = {
    {DType::bfloat16, 13, 22},   {dtypes::float8s, 19, 21},   {DType::int4 | DType::uint4, 21, 21},
    {DType::float4e2m1, 23, 23}, {DType::float8e8m0, 24, 24}, {DType::int2 | DType::uint2, 25, 25},
};

bool has_axes_input(const Operator& op) { return op.optional_input("axes") != nullptr; }

// ReduceSum had this form before the other reductions.
bool reduces_by_input(const Operator& op) {
  return !op.is("ReduceSum") && (has_axes_input(op) || op.attributes().flag("noop_with_empty_axes"));
}

template <DType... wanted>
bool involves(const Operator& op) {
  const auto has_it = [](const Variable* value) { return value && ((value->dtype() == wanted) || ...); };
  return std::ranges::any_of(op.inputs(), has_it) || std::ranges::any_of(op.outputs(), has_it);
}

bool mixes_dtypes(const Operator& op) {
  return std::ranges::any_of(op.inputs(),
                             [&](const Variable* input) { return input->dtype() != op.output().dtype(); });
}

bool has_tensor_attribute(const Operator& op) {
  return std::ranges::any_of(op.attributes(), [](const Attributes::Entry& entry) {
    return kind_of(entry.second) == AttributeKind::tensor;
  });
}

bool scale_differs_from_data(const Operator& op) { return op.input(1).dtype() != op.input(0).dtype(); }

// Rounding the output's size up used to count a last window that starts in the padding.
bool may_drop_last_window(const Operator& op) {
  const Attributes& attributes = op.attributes();
  if (!attributes.flag("ceil_mode")) return false;
  const Ints& kernel = attributes.ints("kernel_shape");
  // Their sum could overflow: nothing has checked them where the rank is unknown, or `auto_pad` overrides
  // them.
  const auto item = [&](std::string_view list, size_t index, int64_t otherwise) {
    const bool is_given = attributes.has(list) && index < attributes.ints(list).size();
    return is_given ? std::clamp<int64_t>(attributes.ints(list)[index], 0, INT32_MAX) : otherwise;
  };
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    if (item("pads", kernel.size() + axis, 0) + item("strides", axis, 1) > kernel[axis]) return true;
  }
  return false;
}

constexpr auto narrow_integers = involves<DType::int8, DType::uint8, DType::int16, DType::uint16>;

/// A feature that came after its operator. With no condition, the operator's meaning changed.
struct Feature {
  /// One that ends in * stands for all that start so.
  std::string_view op_type;
  int since;
  /// Holds where this attribute is not at its default.
  std::string_view attribute;
  /// And, if given, has this text.
  std::string_view text;
  bool (*condition)(const Operator&) = nullptr;
};

constexpr Feature when(std::string_view op_type, int since, bool (*condition)(const Operator&)) {
  return {.op_type = op_type, .since = since, .condition = condition};
}

constexpr Feature features[] = {
    when("Add", 14, narrow_integers),
    when("Sub", 14, narrow_integers),
    when("Mul", 14, narrow_integers),
    when("Div", 14, narrow_integers),
    when("Attention", 24,
         [](const Operator& op) { return op.optional_input("nonpad_kv_seqlen") != nullptr; }),
    {"Attention", 25, "left_window_size"},
    {"Attention", 25, "right_window_size"},
    {"AveragePool", 19, "dilations"},
    when("AveragePool", 22, may_drop_last_window),
    when("MaxPool", 22, may_drop_last_window),
    {"LpPool", 18, "dilations"},
    {"LpPool", 22, "ceil_mode"},
    {"BatchNormalization", 14, "training_mode"},
    when("BatchNormalization", 15, mixes_dtypes),
    {"Cast*", 19, "saturate"},
    {"Cast*", 24, "round_mode"},
    when("CumSum", 14, involves<DType::float16>),
    {"DFT", 20},
    when("Equal", 19, involves<DType::string>),
    {"GridSample", 20},
    {"GroupNormalization", 21},
    {"GRU", 14, "layout"},
    // ONNX Runtime writes and reads it at older opsets too.
    {"LayerNormalization", 17},
    {"LSTM", 14, "layout"},
    {"RNN", 14, "layout"},
    when("IsInf", 20, involves<DType::float16>),
    {"LabelEncoder", 2},
    when("LabelEncoder", 4, has_tensor_attribute),
    {"Optional*", 18},
    when("TreeEnsemble*", 3, has_tensor_attribute),
    when("Pad", 18, has_axes_input),
    {"Pad", 19, "mode", "wrap"},
    when("QuantizeLinear", 19, involves<DType::float16>),
    {"QuantizeLinear", 19, "saturate"},
    when("QuantizeLinear", 21, involves<DType::int16, DType::uint16>),
    {"QuantizeLinear", 21, "block_size"},
    {"QuantizeLinear", 21, "output_dtype"},
    {"QuantizeLinear", 23, "precision"},
    when("QuantizeLinear", 23, scale_differs_from_data),
    when("DequantizeLinear", 19, involves<DType::float16>),
    when("DequantizeLinear", 21, involves<DType::int16, DType::uint16>),
    {"DequantizeLinear", 21, "block_size"},
    {"DequantizeLinear", 23, "output_dtype"},
    when("QLinearMatMul", 21, involves<DType::float16>),
    when("Reduce*", 18, reduces_by_input),
    when("Reduce*", 20, involves<DType::boolean>),
    when("Relu", 14, involves<DType::int8, DType::int16, DType::int32, DType::int64>),
    {"Reshape", 14, "allowzero"},
    {"Resize", 18, "antialias"},
    {"Resize", 18, "axes"},
    {"Resize", 18, "keep_aspect_ratio_policy"},
    {"Resize", 19, "coordinate_transformation_mode", "half_pixel_symmetric"},
    {"RoiAlign", 16},
    {"Scatter*", 16, "reduction"},
    {"Scatter*", 18, "reduction", "max"},
    {"Scatter*", 18, "reduction", "min"},
    {"Shape", 15, "start"},
    {"Shape", 15, "end"},
    {"Split", 18, "num_outputs"},
    when("TopK", 24, involves<DType::bfloat16>),
};

bool uses(const Operator& op, const Feature& feature) {
  const std::string_view name = feature.op_type;
  if (!(name.ends_with('*') ? op.type().starts_with(name.substr(0, name.size() - 1)) : op.is(name)))
    return false;
  if (feature.condition) return feature.condition(op);
  if (feature.attribute.empty()) return true;
  return !is_at_default(op, feature.attribute) &&
         (feature.text.empty() || op.attributes().text(feature.attribute) == feature.text);
}

int lowest_opset_of(const Variable& value, bool is_in_cast) {
  int opset = value.type().is_tensor() ? oldest_written : 16;
  for (const DTypeVersion& version : dtype_versions) {
    if (version.dtypes.contains(value.dtype()))
      opset = std::max(opset, is_in_cast ? version.in_cast : version.elsewhere);
  }
  return opset;
}

void raise_opsets(const Graph& graph, OpsetsByDomain& opsets) {
  int64_t& standard = opsets[""];
  const auto need_dtype = [&](const Variable* value, bool is_only_moved) {
    if (value) standard = std::max<int64_t>(standard, lowest_opset_of(*value, is_only_moved));
  };
  for (const Variable* input : graph.inputs()) need_dtype(input, true);
  // Writing an output can take an Identity.
  for (const GraphOutput& output : graph.outputs()) need_dtype(output.variable, true);
  for (const Operator* op : graph.sorted_operators()) {
    for (const Graph* body : op->bodies()) raise_opsets(*body, opsets);
    const OpDef& def = op->def();
    int64_t& opset = opsets[def.domain];
    opset = std::max<int64_t>(opset, def.since_opset);
    // A custom operator's name may start like a family's, whose attributes it lacks.
    const bool is_built_in = find_operator(def.domain, def.name) != nullptr;
    for (const Feature& feature : features) {
      if (is_built_in && feature.since > opset && uses(*op, feature)) opset = feature.since;
    }
    if (!def.domain.empty()) continue;
    for (const std::span<Variable* const> values : {op->inputs(), op->outputs()}) {
      for (const Variable* value : values) need_dtype(value, op->is("Cast"));
    }
  }
}

}  // namespace

bool is_at_default(const Operator& op, std::string_view attribute) {
  const Attribute* value = op.attributes().find(attribute);
  if (!value) return true;
  // Older releases of ONNX Runtime have no default for it.
  if (op.is("com.microsoft.MatMulNBits") && attribute == "bits") return false;
  const auto declared = std::ranges::find(op.def().attributes, attribute, &AttributeDef::name);
  if (declared == op.def().attributes.end() || !declared->fallback) return false;
  const Attribute& fallback = *declared->fallback;
  if (const auto* number = std::get_if<int64_t>(value)) return *number == std::get<int64_t>(fallback);
  if (const auto* text = std::get_if<std::string>(value)) return *text == std::get<std::string>(fallback);
  const auto* real = std::get_if<float>(value);
  return real && std::bit_cast<uint32_t>(*real) == std::bit_cast<uint32_t>(std::get<float>(fallback));
}

OpsetsByDomain lowest_opsets(const Graph& graph) {
  OpsetsByDomain opsets = {{"", oldest_written}};
  raise_opsets(graph, opsets);
  return opsets;
}

}  // namespace firecrest::onnx
