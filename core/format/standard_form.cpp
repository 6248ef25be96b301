#include "core/format/standard_form.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "core/graph/copy.h"
#include "core/onnx/size_programs.h"
#include "core/ops/fused_clamp.h"
#include "core/ops/integer_products.h"
#include "core/ops/registry.h"
#include "core/passes/dequantized.h"
#include "core/passes/driver.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::format {
namespace {

/// Spells out expressions over the inputs' sizes, each once, on int64 tensors of shape [1].
class SizeSpeller {
 public:
  Replacement replace(const Operator& op, Builder& b) {
    if (!op.is("Sizes")) return no_change;
    std::vector<Variable*> items;
    for (const Dim size : op.attributes().dims("values")) items.push_back(&spell(size, b));
    Variable* list = items.empty() ? &b.ints({}) : items[0];
    if (items.size() > 1) list = &b.concat(items, 0);
    if (op.attributes().flag("scalar")) list = &b.squeeze(*list, {0});
    return b.cast(*list, op.output().dtype());
  }

 private:
  struct Hash {
    size_t operator()(Dim size) const { return size.hash(); }
  };

  Variable& spell(Dim size, Builder& b) {
    Variable*& known = spelled_[size];
    if (!known || !b.graph().holds(*known)) known = &spell_anew(size, b);
    return *known;
  }

  Variable& spell_anew(Dim size, Builder& b) {
    if (size.is_static()) return b.ints({size.value()});
    const Dims operands = size.operands();
    if (operands.empty()) {
      const auto [input, axis] = onnx::find_symbol(b.graph(), size);
      return b.size_of(*input, axis);
    }
    Variable* result = &spell(operands[0], b);
    for (const Dim operand : std::span(operands).subspan(1))
      result = &combine(size, *result, spell(operand, b), b);
    return *result;
  }

  static Variable& combine(Dim whole, Variable& left, Variable& right, Builder& b) {
    static constexpr std::pair<DimKind, std::string_view> plain[] = {
        {DimKind::sum, "Add"}, {DimKind::product, "Mul"}, {DimKind::min, "Min"}, {DimKind::max, "Max"}};
    for (const auto& [kind, op_type] : plain) {
      if (whole.kind() == kind) return b.add(op_type, {&left, &right});
    }
    if (whole.kind() == DimKind::broadcast)
      return b.add("Where", {&b.add("Equal", {&left, &b.ints({1})}), &right, &left});
    if (whole.is_never_negative()) return b.add("Div", {&left, &right});
    // Div truncates. Mod has the divisor's sign, so what it leaves divides exactly into the floor.
    return b.add("Div", {&b.add("Sub", {&left, &b.add("Mod", {&left, &right})}), &right});
  }

  std::unordered_map<Dim, Variable*, Hash> spelled_;
};

Replacement decompose_ours(const Operator& op, Builder& b) {
  const OpDef& def = op.def();
  // No other runtime knows a custom operator either.
  const bool is_custom = !find_operator(def.domain, def.name);
  if (def.domain == firecrest_domain && !def.decomposition)
    fail(ErrorCode::unsupported_model, {op.describe(), " has no form in ONNX. Save the model as .crest."});
  return def.decomposition && (is_custom || def.domain == firecrest_domain) ? def.decomposition(op, b)
                                                                            : no_change;
}

// Other runtimes know a statically quantised layer by its DequantizeLinear and QuantizeLinear, and would run
// the integer operators of its decomposition slowly, or not at all.
Replacement spell_static_product(const Operator& op, Builder& b) {
  using namespace quantized;
  const bool is_convolution = op.is("QuantizedConv");
  if (!is_convolution && !op.is("QuantizedMatMul")) return no_change;
  QuantizedProduct product(op);
  std::vector<Variable*>& in = product.inputs;
  const auto is_computed = [](const Variable* value) { return value && !value->constant(); };
  if (std::ranges::any_of(std::span(in).subspan(x_zero, 4), is_computed) || !product.is_fusable())
    return no_change;
  const auto dequantized = [&](Variable* data, Variable* scale, Variable* zero_point, int64_t axis) {
    const auto expanded = [&](Variable* one, const Variable* like) {
      return is_single(*like) ? one : &b.add("Expand", {one, &b.ints(like->constant()->shape())});
    };
    if (zero_point && is_single(*scale) != is_single(*zero_point))
      std::tie(scale, zero_point) = std::pair(expanded(scale, zero_point), expanded(zero_point, scale));
    return &b.add("DequantizeLinear", {data, scale, zero_point}, {{"axis", axis}});
  };
  const int64_t filter_axis = is_convolution ? 0 : std::ssize(*in[w]->shape()) - 1;
  std::vector<Variable*> floats = {dequantized(in[x], in[x_scale], in[x_zero], 0),
                                   dequantized(in[w], in[w_scale], in[w_zero], filter_axis)};
  if (in[bias] && in[bias]->dtype() == DType::int32)
    in[bias] = dequantized(in[bias], &b.add("Mul", {in[x_scale], in[w_scale]}), nullptr, 0);
  Variable* y = nullptr;
  if (is_convolution || (in[bias] && in[x]->type().has_rank(2) && in[w]->type().has_rank(2))) {
    floats.push_back(in[bias]);
    y = &b.add(is_convolution ? "Conv" : "Gemm", floats, product.attributes.erase("min").erase("max"));
  } else {
    y = &b.add("MatMul", floats);
    if (in[bias]) y = &b.add("Add", {y, in[bias]});
  }
  y = &clamp_as(op, *y, b);
  return in[y_scale] ? b.add("QuantizeLinear", {y, in[y_scale], in[y_zero]}) : *y;
}

// A fused Relu decomposes into a Clip, and other runtimes fuse the usual spelling more readily.
Replacement clip_as_relu(const Operator& op, Builder& b) {
  if (!op.is("Clip") || op.inputs().size() != 3 || !op.inputs()[1]) return no_change;
  Variable& x = op.input(0);
  if (scalar_beside(op.input(1), x) != 0.0 || scalar_beside(op.input(2), x) != INFINITY) return no_change;
  return b.add("Relu", {&x});
}

// The passes make these two, and keeping them would take opset 23 or 24, which few runtimes know.
Replacement spell_swish(const Operator& op, Builder& b) {
  if (!op.is("Swish")) return no_change;
  Variable& x = op.input("X");
  const float alpha = op.attributes().real("alpha");
  Variable& scaled = alpha == 1 ? x : b.add("Mul", {&x, &b.scalar(alpha, x.dtype())});
  return b.add("Mul", {&x, &b.add("Sigmoid", {&scaled})});
}

Replacement spell_rms_norm(const Operator& op, Builder& b) {
  if (!op.is("RMSNormalization")) return no_change;
  Variable& x = op.input("X");
  Variable& scale = op.input("scale");
  if (x.dtype() != DType::float32 || scale.dtype() != DType::float32 || !x.shape()) return no_change;
  Ints axes = leading_axes(x.shape()->size());
  axes.erase(axes.begin(), axes.begin() + static_cast<ptrdiff_t>(
                                              resolve_axis(op.attributes().integer("axis"), axes.size())));
  Variable& mean = b.add("ReduceMean", {&b.add("Pow", {&x, &b.scalar(2, x.dtype())}), &b.ints(axes)});
  Variable& root =
      b.add("Sqrt", {&b.add("Add", {&mean, &b.scalar(op.attributes().real("epsilon"), x.dtype())})});
  return b.add("Mul", {&b.add("Div", {&x, &root}), &scale});
}

Replacement fold_unless_quantized(const Operator& op, Builder& b) {
  return awaits_quantized_fusion(op) ? no_change : rules::fold_constants_without_growth(op, b);
}

void lower(Graph& graph) {
  for (const Operator* op : graph.sorted_operators()) {
    for (Graph* body : op->bodies()) lower(*body);
  }
  // What the passes were told to leave alone stays as it is.
  const auto if_new = [first_new = graph.operator_ids()](auto rule) {
    return [=](const Operator& op, Builder& b) { return op.id() < first_new ? no_change : rule(op, b); };
  };
  SizeSpeller speller;
  const Rule lowering[] = {
      {"spell_sizes", [&](const Operator& op, Builder& b) { return speller.replace(op, b); }},
      {"spell_static_product", spell_static_product},
      {"decompose_ours", decompose_ours},
      {"spell_swish", spell_swish},
      {"spell_rms_norm", spell_rms_norm},
      {"fold_constants", if_new(fold_unless_quantized)},
      {"clip_as_relu", if_new(clip_as_relu)},
  };
  rewrite(graph, lowering);
}

}  // namespace

Graph standard_form(const Graph& graph) {
  Graph copy = copy_graph(graph);
  lower(copy);
  return copy;
}

}  // namespace firecrest::format
