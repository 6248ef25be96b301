#include "core/gradients/gradient.h"

#include <algorithm>

#include "core/gradients/rules.h"
#include "core/graph/copy.h"
#include "core/graph/output_type.h"
#include "core/passes/size_check.h"

namespace firecrest {
namespace {

using namespace gradients;

/// Ends a decomposition that leads back to its own operator.
constexpr int max_nesting = 32;
/// Past this many, an error names only operators of types that it has not named yet.
constexpr size_t max_named_nodes = 8;

std::string gradient_name(const NamedValue& value) { return value.name + "_grad"; }

bool is_float_tensor(const Variable& value) {
  return value.type().is_tensor() && dtypes::floats.contains(value.dtype());
}

void check_request(const Graph& graph, const GradientRequest& request) {
  if (request.of.empty() || request.wrt.empty())
    fail(ErrorCode::invalid_edit, {"A gradient needs at least one value in each of `of` and `wrt`."});
  std::unordered_set<std::string> taken;
  for (const Variable* input : graph.inputs()) taken.insert(input->name());
  for (const GraphOutput& output : graph.outputs()) taken.insert(output.name);
  std::unordered_set<std::string> listed;
  for (const std::vector<NamedValue>* values : {&request.of, &request.wrt}) {
    for (const NamedValue& value : *values) {
      const auto reject = [&](const std::string& why) {
        fail(ErrorCode::invalid_edit, {"\"", value.name, "\" ", why, "."});
      };
      if (!value.variable || !graph.holds(*value.variable)) reject("is not a value of this graph");
      if (!is_float_tensor(*value.variable))
        reject(concat({"is ", value.variable->type().to_string(), "; only float tensors have gradients"}));
      if (!listed.insert(value.name).second) reject("is listed twice among `of` and `wrt`");
      if (taken.contains(gradient_name(value)))
        reject(concat({"needs the name \"", gradient_name(value), "\", which an input or an output has"}));
    }
  }
}

/// The sizes of `value` as users know them, with a new symbol for each that is no integer.
std::optional<Dims> seed_shape(const Graph& graph, const Variable& value) {
  const auto outputs = graph.outputs();
  const auto output = std::ranges::find(outputs, &value, &GraphOutput::variable);
  std::optional<Dims> shape = value.shape();
  if (!shape) return shape;
  if (output != outputs.end()) shape = shown_type(*output).shape;
  for (size_t axis = 0; axis < shape->size(); ++axis) {
    Dim& size = (*shape)[axis];
    if ((*value.shape())[axis].is_static()) continue;
    if (size.kind() == DimKind::broadcast) size = size.operands()[0];
    size = Dim::symbol(size.is_static() ? "?" : size.to_string());
  }
  return shape;
}

/// `value` under the sizes of `like`. A run in which they differ fails, where arithmetic would broadcast.
Value checked_like(Value value, const Value& like) {
  if (!value->shape() || !like->shape()) return value.reshape_like(like);
  for (int64_t axis = 0; axis < like.rank(); ++axis) {
    if (value.dims()[axis] == like.dims()[axis]) continue;
    Builder& b = value.builder();
    value = {b, &with_checked_size(*value.get(), axis, *like.size(axis).get(), b)};
  }
  return value;
}

/// Whether a change in the operator's input shows in this output. Quantised integers stand for real numbers,
/// so a path goes on through them and is refused, where ending it would give a gradient of zeros.
bool passes_change(const Operator& op, const Variable& input, const Variable& output) {
  constexpr DTypeSet reals = dtypes::floats | dtypes::float8s | DType::float4e2m1;
  if (reals.contains(output.dtype()) || op.type().ends_with("QuantizeLinear")) return true;
  const bool holds_codes = !reals.contains(input.dtype()) || op.type().starts_with("Quantized");
  return holds_codes && !(DType::int64 | DType::boolean).contains(output.dtype());
}

/// Builds the backward operators beside a copy of the graph.
class Differentiation {
 public:
  Differentiation(const Graph& original, const GradientRequest& request)
      : original_(original), request_(request), graph_(original.make_relative()) {
    std::vector<StandIn> inputs;
    for (const Variable* input : original.inputs())
      inputs.push_back({input, &graph_.add_input(input->name(), input->type())});
    std::vector<const Variable*> results;
    results.reserve(request.of.size() + request.wrt.size() + original.outputs().size());
    for (const NamedValue& value : request.of) results.push_back(value.variable);
    for (const NamedValue& value : request.wrt) results.push_back(value.variable);
    for (const GraphOutput& output : original.outputs()) results.push_back(output.variable);
    ends_ = copy_operators(original, inputs, results, graph_);
    size_t next = request.of.size() + request.wrt.size();
    for (const GraphOutput& output : original.outputs())
      graph_.add_output(output.name, *ends_[next++], output.declared);
    ends_.resize(request.of.size() + request.wrt.size());
  }

  Graph finish() {
    find_path();
    for (int depth = 0; depth < max_nesting && decompose_path(); ++depth) find_path();
    check_path();

    gradients_.resize(graph_.variable_ids());
    for (size_t index = 0; index < of().size(); ++index) add_seed(request_.of[index], *of()[index]);
    for (const Operator* op : path_) {
      try {
        differentiate(*op);
      } catch (const Error& error) {
        op->blame(error, ErrorCode::invalid_edit);
      }
    }
    for (size_t index = 0; index < wrt().size(); ++index) add_result(request_.wrt[index], *wrt()[index]);
    // This leaves behind what was decomposed, and what the rules made and did not need.
    return copy_graph(graph_);
  }

 private:
  std::span<Variable* const> of() const { return std::span(ends_).first(request_.of.size()); }
  std::span<Variable* const> wrt() const { return std::span(ends_).last(request_.wrt.size()); }

  GradientRule custom_rule(const Operator& op) const {
    return request_.custom_rule ? request_.custom_rule(op.def()) : nullptr;
  }
  bool has_rule(const Operator& op) const { return find_rule(op.type()) || custom_rule(op); }

  bool is_wanted(const Operator& op, size_t input) const {
    const Variable* value = op.inputs()[input];
    return value && varies_[value->id()] && op.def().input_port(input).need != Need::shape_only;
  }

  /// Whether the output changes with `wrt` by way of its operator.
  bool is_changed(const Operator& op, const Variable* output) const {
    for (size_t input = 0; output && input < op.inputs().size(); ++input) {
      if (!is_wanted(op, input) || !passes_change(op, op.input(input), *output)) continue;
      const BuiltInRule* rule = find_rule(op.type());
      return !rule || rule->gradient || custom_rule(op);
    }
    return false;
  }

  /// The operators that change with `wrt` and that `of` changes with, the last one first.
  void find_path() {
    const std::vector<Operator*> sorted = graph_.sorted_operators();
    varies_.assign(graph_.variable_ids(), false);
    for (const Variable* value : wrt()) varies_[value->id()] = true;
    for (const Operator* op : sorted) {
      for (const Variable* output : op->outputs()) {
        if (is_changed(*op, output)) varies_[output->id()] = true;
      }
    }
    std::vector<bool> matters(graph_.variable_ids());
    for (const Variable* value : of()) matters[value->id()] = true;
    path_.clear();
    for (size_t position = sorted.size(); position-- > 0;) {
      const Operator& op = *sorted[position];
      const auto leads_on = [&](const Variable* output) {
        return output && matters[output->id()] && is_changed(op, output);
      };
      if (std::ranges::none_of(op.outputs(), leads_on)) continue;
      path_.push_back(&op);
      for (size_t input = 0; input < op.inputs().size(); ++input) {
        if (is_wanted(op, input)) matters[op.input(input).id()] = true;
      }
    }
  }

  /// The forward pass runs in this form too, so that nothing is computed, or drawn at random, twice.
  bool decompose_path() {
    bool has_changed = false;
    for (const Operator* op : path_) {
      const OpDef::Decompose decompose = has_rule(*op) ? nullptr : find_decomposition(op->def());
      if (!decompose) continue;
      try {
        Builder b(graph_, op->name());
        std::vector<Variable*> outputs = decompose(*op, b).outputs;
        if (outputs.empty()) continue;
        outputs.resize(op->outputs().size());
        for (size_t index = 0; index < outputs.size(); ++index) {
          const Variable* old = op->outputs()[index];
          if (!old || !outputs[index] || std::ranges::find(ends_, old) == ends_.end()) continue;
          // The replacement may have readers of its own, which are no part of this value's gradient.
          outputs[index] = &b.add("Identity", {outputs[index]});
          std::ranges::replace(ends_, old, outputs[index]);
        }
        graph_.replace_outputs(*op, outputs);
        has_changed = true;
      } catch (const Error& error) {
        op->blame(error, ErrorCode::invalid_edit);
      }
    }
    return has_changed;
  }

  /// Whether it has no rule, or turns floats into something that can have no gradient.
  bool blocks(const Operator& op) const {
    const auto is_lost = [&](const Variable* value) {
      return value && varies_[value->id()] && !is_float_tensor(*value);
    };
    return !has_rule(op) ||
           (std::ranges::any_of(op.outputs(), is_lost) && std::ranges::none_of(op.inputs(), is_lost));
  }

  void check_path() const {
    std::vector<const Operator*> named;
    size_t others = 0;
    for (size_t position = path_.size(); position-- > 0;) {
      const Operator* op = path_[position];
      if (!blocks(*op)) continue;
      if (named.size() < max_named_nodes ||
          std::ranges::find(named, op->type(), &Operator::type) == named.end()) {
        named.push_back(op);
      } else {
        ++others;
      }
    }
    if (named.empty()) return;
    fail(ErrorCode::invalid_edit,
         {"There is no gradient for ", join(named, ", ", [](const Operator* op) { return op->describe(); }),
          others > 0 ? concat({" and ", others, " more of those types"}) : "", "."});
  }

  void add_seed(const NamedValue& named, Variable& value) {
    const std::string name = gradient_name(named);
    Builder b(graph_, concat({name, " must have the shape of ", named.name}));
    Variable& seed = graph_.add_input(name, {value.dtype(), seed_shape(original_, *named.variable)});
    accumulate(value, checked_like({b, &seed}, {b, &value}));
  }

  void add_result(const NamedValue& named, Variable& value) {
    const std::string name = gradient_name(named);
    Builder b(graph_, name);
    const Value gradient(b, gradients_[value.id()]);
    const Value result =
        node("Identity", {gradient ? gradient.cast(value.dtype()) : zeros_like({b, &value})});
    result->rename(name);
    graph_.add_output(name, *result.get(), value.type());
  }

  void accumulate(Variable& value, Value gradient) {
    Builder& b = gradient.builder();
    gradient = gradient.cast(value.dtype() == DType::float64 ? DType::float64 : DType::float32);
    // Under the value's own sizes the passes can prove more, unless Reshape would take them for unknown.
    if (value.shape() && std::ranges::all_of(*value.shape(), &Dim::is_never_negative))
      gradient = gradient.reshape_like({b, &value});
    Variable*& sum = gradients_[value.id()];
    sum = sum ? &b.add("Add", {sum, gradient.get()}) : gradient.get();
  }

  void differentiate(const Operator& op) {
    std::vector<Variable*> given;
    for (const Variable* output : op.outputs()) given.push_back(output ? gradients_[output->id()] : nullptr);
    const auto first = std::ranges::find_if(given, std::identity());
    if (first == given.end()) return;
    Builder b(graph_, op.name().empty() ? "" : op.name() + "_grad");
    if (const GradientRule rule = custom_rule(op)) return apply_custom(rule, op, given, b);

    for (size_t output = 1; output < given.size() && !op.is("Split"); ++output) {
      if (given[output]) refuse(concat({"through its output \"", op.def().output_port(output).name, "\""}));
    }
    const BuiltInRule& rule = *find_rule(op.type());
    Site site{op, given, {b, *first}, Value(b, &op.output()).widened()};
    for (; site.index < op.inputs().size(); ++site.index) {
      if (!is_wanted(op, site.index)) continue;
      site.x = site.in(site.index);
      Value gradient = rule.gradient(site);
      if (!gradient) continue;
      if (op.def().emit && op.inputs().size() > 1) gradient = sum_to(gradient, op.output().shape(), site.x);
      accumulate(op.input(site.index), gradient);
    }
  }

  void apply_custom(const GradientRule& rule, const Operator& op, std::vector<Variable*> given, Builder& b) {
    for (size_t output = 0; output < given.size(); ++output) {
      if (given[output]) given[output] = &b.cast(*given[output], op.output(output).dtype());
    }
    std::vector<bool> wanted(op.inputs().size());
    for (size_t input = 0; input < wanted.size(); ++input) wanted[input] = is_wanted(op, input);
    const std::vector<Variable*> results = rule({op, given, wanted}, b);
    if (results.size() != wanted.size()) {
      fail(ErrorCode::invalid_edit, {"Its gradient rule must give a result for each of ", wanted.size(),
                                     " inputs; got ", results.size(), "."});
    }
    for (size_t input = 0; input < wanted.size(); ++input) {
      if (!wanted[input] || !results[input]) continue;
      const bool is_ours = graph_.holds(*results[input]);
      const ValueType& expected = op.input(input).type();
      const ValueType& got = results[input]->type();
      const auto may_equal = [](Dim left, Dim right) { return !never_equal(left, right); };
      if (!is_ours || !got.is_tensor() || got.dtype != expected.dtype ||
          (got.shape && expected.shape && !std::ranges::equal(*got.shape, *expected.shape, may_equal))) {
        fail(ErrorCode::invalid_edit,
             {"Its gradient rule must give ", expected.to_string(), " for input ", input, "; got ",
              is_ours ? got.to_string() : "another graph's value", "."});
      }
      accumulate(op.input(input), checked_like({b, results[input]}, {b, &op.input(input)}));
    }
  }

  const Graph& original_;
  const GradientRequest& request_;
  Graph graph_;
  /// The counterparts of `of`, and then of `wrt`.
  std::vector<Variable*> ends_;
  std::vector<const Operator*> path_;
  /// Both by the id of a forward value.
  std::vector<bool> varies_;
  std::vector<Variable*> gradients_;
};

}  // namespace

Graph gradient_graph(const Graph& graph, const GradientRequest& request) {
  check_request(graph, request);
  return Differentiation(graph, request).finish();
}

}  // namespace firecrest
