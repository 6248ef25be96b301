#include "core/passes/state.h"

#include <algorithm>

#include "core/ops/attention_core.h"
#include "core/ops/builder.h"
#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// An input's name becomes its output's by another start, or by an ending.
struct Convention {
  std::string_view input_start;
  std::string_view output_start;
  std::string_view output_end = "";
};

constexpr Convention conventions[] = {
    {"past_key_values", "present"},
    {"past_", "present_"},
    {"past", "present"},
    {"", "new_"},
    {"", "next_"},
    {"", "", "_out"},
    {"", "", "N"},
    {"", "", "n"},
};

size_t find_output(const Graph& graph, std::string_view name) {
  return std::ranges::find(graph.outputs(), name, &GraphOutput::name) - graph.outputs().begin();
}

size_t find_input(const Graph& graph, std::string_view name) {
  return std::ranges::find(graph.inputs(), name, &Variable::name) - graph.inputs().begin();
}

[[noreturn]] void refuse(const StateNames& names, std::string_view why) {
  fail(ErrorCode::invalid_input,
       {"Output \"", names.output, "\" cannot be kept as input \"", names.input, "\": ", why, "."});
}

void check_types(const StateNames& names, const ValueType& output, const ValueType& input) {
  if (!output.is_tensor() || !input.is_tensor() || !input.shape || input.dtype == DType::string)
    refuse(names, "state must be a tensor of numbers with a known rank");
  const auto may_fit = [](Dim next, Dim own) {
    return next == 0 || !never_equal(next, own) || !own.is_static();
  };
  if (output.dtype != input.dtype ||
      (output.shape && !std::ranges::equal(*output.shape, *input.shape, may_fit)))
    refuse(names, concat({"it is ", output.to_string(), ", and the input is ", input.to_string()}));
}

class Rearranger {
 public:
  Rearranger(Graph& graph, std::span<StateLink> links) : graph_(graph), links_(links) {}

  void rearrange(StateLink& link) {
    Variable& present = *graph_.outputs()[link.output].variable;
    Operator* op = present.producer();
    if (!op || !present.shape() || !dtypes::unpacked.contains(present.dtype())) return;
    if (op->is("Concat") && &op->input(0) == graph_.inputs()[link.input]) return rearrange_concat(*op, link);
    if (const char* appending = appending_form(op->type())) rearrange_attention(*op, appending);
  }

 private:
  void rearrange_concat(Operator& op, StateLink& link) {
    const size_t rank = op.output().shape()->size();
    const auto axis = static_cast<int64_t>(resolve_axis(op.attributes().integer("axis"), rank));
    link.order = leading_axes(rank);
    std::rotate(link.order.begin(), link.order.begin() + axis, link.order.begin() + axis + 1);
    Builder b(graph_, op.name());
    std::vector<Variable*> parts = {&add_kept_input(link, b)};
    for (Variable* part : op.inputs().subspan(1)) parts.push_back(&b.transpose(*part, link.order));
    graph_.replace_all_uses(op.output(), add_kept_output(link, b.concat(parts, 0), b));
    graph_.prune(op);
  }

  void rearrange_attention(Operator& op, const char* appending) {
    const size_t past = op.def().input_index("past_key");
    StateLink* pair[2];
    for (const size_t side : {0, 1}) {
      const auto link = std::ranges::find_if(links_, [&](const StateLink& candidate) {
        return 1 + side < op.outputs().size() &&
               graph_.inputs()[candidate.input] == op.optional_input(past + side) &&
               graph_.outputs()[candidate.output].variable == op.outputs()[1 + side];
      });
      if (link == links_.end() || graph_.inputs()[link->input]->dtype() != DType::float32) return;
      pair[side] = &*link;
    }
    Builder b(graph_, op.name());
    std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
    for (const size_t side : {0, 1}) {
      pair[side]->order = {2, 0, 1, 3};
      inputs[past + side] = &add_kept_input(*pair[side], b);
    }
    std::vector<Variable*> outputs =
        b.add_with_outputs(appending, inputs, op.attributes(), op.wanted_outputs());
    for (const size_t side : {0, 1}) outputs[1 + side] = &add_kept_output(*pair[side], *outputs[1 + side], b);
    graph_.replace_outputs(op, outputs);
    graph_.prune(op);
  }

  /// The model's own input stays, unread, and has the same symbols.
  Variable& add_kept_input(StateLink& link, Builder& b) {
    Variable& given = *graph_.inputs()[link.input];
    link.kept_input = graph_.inputs().size();
    Variable& kept = graph_.add_input(concat({given.name(), ", as it is kept"}),
                                      {given.dtype(), permute(*given.shape(), link.order)});
    graph_.replace_all_uses(given, b.transpose(kept, invert_permutation(link.order)));
    return kept;
  }

  /// Returns it in the model's own order.
  Variable& add_kept_output(StateLink& link, Variable& kept, Builder& b) {
    link.kept_output = graph_.outputs().size();
    graph_.add_output(concat({graph_.outputs()[link.output].name, ", as it is kept"}), kept);
    return b.transpose(kept, invert_permutation(link.order));
  }

  Graph& graph_;
  std::span<StateLink> links_;
};

}  // namespace

std::vector<StateNames> guess_state(const Graph& graph) {
  std::vector<StateNames> found;
  for (const Variable* input : graph.inputs()) {
    const std::string_view name = input->name();
    for (const auto& [input_start, output_start, output_end] : conventions) {
      if (!name.starts_with(input_start)) continue;
      std::string output = concat({output_start, name.substr(input_start.size()), output_end});
      if (find_output(graph, output) == graph.outputs().size()) continue;
      found.push_back({std::move(output), input->name()});
      break;
    }
  }
  if (found.empty()) {
    fail(
        ErrorCode::invalid_input,
        {"No output is named like the next value of an input. Name the state, as in { output: \"input\" }."});
  }
  return found;
}

std::vector<StateLink> link_state(Graph& graph, std::span<const StateNames> names) {
  std::vector<StateLink> links;
  links.reserve(names.size());
  for (const StateNames& pair : names) {
    const StateLink link{find_output(graph, pair.output), find_input(graph, pair.input)};
    if (link.output == graph.outputs().size()) refuse(pair, "the model has no such output");
    if (link.input == graph.inputs().size()) refuse(pair, "the model has no such input");
    if (std::ranges::count(links, link.input, &StateLink::input) > 0)
      refuse(pair, "another output is kept there");
    check_types(pair, graph.outputs()[link.output].variable->type(), graph.inputs()[link.input]->type());
    links.push_back(link);
  }
  for (StateLink& link : links) Rearranger(graph, links).rearrange(link);
  return links;
}

bool extends_its_input(const Graph& graph, const StateLink& link) {
  const Variable* input = graph.inputs()[link.kept_input];
  const Variable* output = graph.outputs()[link.kept_output].variable;
  const Operator* op = output->producer();
  if (!op || link.order.empty()) return false;
  if (op->is("Concat")) return op->attributes().integer("axis") == 0 && &op->input(0) == input;
  return appends(op->def());
}

}  // namespace firecrest
