#include <cmath>
#include <numeric>

#include "core/graph/copy.h"
#include "core/passes/cut.h"
#include "core/passes/fix_sizes.h"
#include "core/passes/pipeline.h"
#include "core/runtime/backend.h"
#include "core/runtime/session.h"
#include "wasm/graph/calls.h"
#include "wasm/graph/conversions.h"
#include "wasm/graph/custom_operators.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

/// Rewrites that take effect together or not at all. `run` tells how many there were.
template <typename Run>
val rewrite_whole(OpenGraph& open, Run run) {
  return open.change([&](Change& change) {
    change.cover_rewrites();
    return val(run());
  });
}

val prune(OpenGraph& open, const val& /*fields*/) {
  return rewrite_whole(open, [&] {
    const size_t before = open.graph().operator_count();
    remove_dead_code(open.graph());
    return before - open.graph().operator_count();
  });
}

val optimize(OpenGraph& open, const val& fields) {
  const PassOptions options{.skipped = texts_of(fields["skip"])};
  val done = rewrite_whole(open, [&] {
    RewriteCount count;
    optimize_graph(open.graph(), options, count);
    return count.done;
  });
  open.has_been_rewritten |= done.as<size_t>() > 0;
  open.is_optimized = options.skipped.empty() && !has_unfolded_weights(open.graph());
  return done;
}

void check_gives_each_output(const Operator& op, std::span<Variable* const> results) {
  const size_t count = op.outputs().size();
  if (results.size() != count)
    fail(ErrorCode::invalid_edit,
         {"The rule gives ", results.size(), " values for its ", count, " outputs."});
  for (size_t index = 0; index < count; ++index) {
    if (op.outputs()[index] && !results[index])
      fail(ErrorCode::invalid_edit,
           {"The rule gives nothing for \"", op.def().output_port(index).name, "\"."});
  }
}

val apply_rules(OpenGraph& open, const val& fields) {
  std::vector<Rule> rules;
  for (const val& rule : items_of(fields["rules"])) {
    const auto apply = [&open, callback = rule["apply"]](const Operator& op, Builder&) -> Replacement {
      const OpenGraph::Use use(open, op.name());
      try {
        std::vector<Variable*> results =
            open.variables(call_back(callback, id_of(&op), ErrorCode::invalid_edit));
        if (results.empty()) return no_change;
        check_gives_each_output(op, results);
        // The driver would count this as a rewrite.
        if (std::ranges::equal(results, op.outputs())) return no_change;
        return results;
      } catch (const Error& error) {
        op.blame(error, error.code());
      }
    };
    rules.push_back({"rule", apply, rule["fuses"].isTrue() ? Swallowed::must_go : Swallowed::may_stay});
  }
  return rewrite_whole(open, [&] { return rewrite(open.graph(), rules); });
}

val keep_copy(const OpenGraph& original, Graph copy) {
  return workbench().keep(std::move(copy), original.has_been_rewritten);
}

val cut(OpenGraph& open, const val& fields) {
  open.names().update();
  return keep_copy(open, cut_graph(open.graph(), {texts_of(fields["inputs"]), texts_of(fields["outputs"])}));
}

val with_fixed_sizes(OpenGraph& open, const val& fields) {
  FixedSizes sizes;
  for (const val& entry : items_of(fields["dimensions"]))
    sizes.dimensions[text_of(entry["name"])] = static_cast<int64_t>(entry["size"].as<double>());
  for (const val& entry : items_of(fields["shapes"])) sizes.shapes[text_of(entry["name"])] = shape_of(entry);
  return keep_copy(open, fix_sizes(open.graph(), sizes));
}

val gradient(OpenGraph& open, const val& fields) {
  const auto named_values = [&](const val& names) {
    std::vector<NamedValue> values;
    for (const std::string& name : texts_of(names)) values.push_back({name, &open.names().find(name)});
    return values;
  };
  const GradientRequest request{named_values(fields["of"]), named_values(fields["wrt"]), custom_gradient_of};
  for (const auto& [name, value] : request.wrt) {
    if (!open.has_been_rewritten || value->is_graph_input()) continue;
    fail(ErrorCode::invalid_edit,
         {"The optimiser may have merged \"", name,
          "\" with other values, or folded some of its uses. Take the ",
          "gradient before optimising, or make the value as it now is an input, with cut."});
  }
  return keep_copy(open, gradient_graph(open.graph(), request));
}

/// The outputs of a graph that has no inputs.
val evaluate(OpenGraph& open, const val& /*fields*/) {
  Session session(copy_graph(open.graph()), nullptr, false);
  std::vector<size_t> outputs(session.outputs().size());
  std::iota(outputs.begin(), outputs.end(), 0);
  session.begin(outputs);
  while (!session.advance(INFINITY)) continue;
  const auto copy = [&](const Tensor& tensor) { return tensor_to_js(tensor.view(), session.strings()); };
  return array_of(outputs, [&](size_t index) {
    if (session.outputs()[index].type.is_tensor())
      return tensor_to_js(session.output(index), session.strings());
    const Container& container = session.output_container(index);
    if (!container.present) return val::null();
    return object_of({{"items", array_of(container.items, copy)}, {"keys", array_of(container.keys, copy)}});
  });
}

val drop(OpenGraph& /*open*/, const val& fields) {
  workbench().drop(fields["graph"]);
  return val::undefined();
}

constexpr GraphCall calls[] = {
    {"prune", Access::whole, prune},
    {"optimize", Access::whole, optimize},
    {"rewrite", Access::whole, apply_rules},
    {"clone", Access::whole,
     [](OpenGraph& open, const val&) { return keep_copy(open, copy_graph(open.graph())); }},
    {"cut", Access::whole, cut},
    {"fixSizes", Access::whole, with_fixed_sizes},
    {"gradient", Access::whole, gradient},
    {"evaluate", Access::whole, evaluate},
    {"plan", Access::whole, describe_plan},
    {"save", Access::whole, save_files},
    {"drop", Access::whole, drop},
};

}  // namespace

std::span<const GraphCall> whole_graph_calls() { return calls; }

}  // namespace firecrest::editing
