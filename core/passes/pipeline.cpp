#include "core/passes/pipeline.h"

#include <algorithm>

#include "core/graph/copy.h"
#include "core/ops/body_fitting.h"
#include "core/passes/block_weights.h"
#include "core/passes/dequantized.h"
#include "core/passes/folding_budget.h"
#include "core/passes/graph_totals.h"
#include "core/passes/merging.h"
#include "core/passes/rules.h"
#include "core/passes/widening.h"

namespace firecrest {
namespace {

using namespace rules;

/// A set of the stages, each of which is one run of the driver.
enum Stages : uint8_t {
  /// First alone, so that no Shape still reads a value that a fusion would swallow.
  simplifying = 1,
  /// Norms and activations, before a layer takes the Mul or Add that is part of one.
  fusing_patterns = 2,
  fusing_layers = 4,
  /// Spellings that run faster, but that patterns would no longer recognise.
  finishing = 8,
  /// So whatever a rule builds from constants is folded before the next one sees it.
  always = 15,
  first_two = simplifying | fusing_patterns,
  first_and_last = simplifying | finishing,
};

struct Schedule {
  std::vector<Pass> passes;
  std::vector<Stages> stages;

  void add(Stages when, Pass pass) {
    passes.push_back(std::move(pass));
    stages.push_back(when);
  }

  /// At each operator, rules are tried in this order.
  Schedule() {
    constexpr Swallowed fusion = Swallowed::must_go;
    add(always, {"shapes",
                 "Turns shape arithmetic into constants, or expressions over the inputs' sizes.",
                 {{"fold_shape_arithmetic", fold_shape_arithmetic}}});
    add(always,
        {"no-ops",
         "Removes operators that change nothing, and merges chains of casts, reshapes and transposes.",
         {{"remove_no_op", remove_no_op},
          {"drop_empty_operands", drop_empty_operands},
          {"merge_casts", merge_casts},
          {"merge_views", merge_views},
          {"merge_transposes", merge_transposes}}});
    add(first_and_last, {"merge",
                         "Computes equal operators on equal inputs once.",
                         {{"merge_common_subexpressions", MergeCommonSubexpressions()}}});
    add(first_and_last,
        {"share-constants", "Keeps one of each set of equal constants.", {}, share_constants});
    add(simplifying, {"block-weights",
                      "Keeps 4-bit weights packed, where DequantizeLinear would widen them.",
                      {},
                      keep_block_weights_packed});
    // The second time is for the operators of branches that have been inlined.
    add(first_two, {"widen", "Computes float16 and bfloat16 operators in float32.", {}, widen_half_floats});
    // What its rule does depends on the options and on what is left of the budget, so `Optimizer` fills it
    // in.
    add(always, {"fold",
                 "Computes operators on constants, unless the result is much larger.",
                 {{"fold_constants", nullptr}}});
    add(first_and_last, {"control-flow",
                         "Inlines a branch that is always taken, and fits bodies to what is known and read.",
                         {{"inline_taken_branch", inline_taken_branch},
                          {"drop_unread_results", drop_unread_results},
                          {"drop_unused_captures", drop_unused_captures},
                          {"move_constants_into_bodies", move_constants_into_bodies},
                          {"specialize_bodies", specialize_bodies}}});
    add(simplifying, {"containers",
                      "Turns sequences and optionals of known make-up into tensor operators.",
                      {{"split_into_known_pieces", split_into_known_pieces},
                       {"read_slices_in_place", read_slices_in_place},
                       {"use_known_items", use_known_items},
                       {"open_known_optional", open_known_optional}}});
    add(always, {"algebra",
                 "Applies identities that hold for NaN, infinities and signed zeros too.",
                 {{"remove_neutral_operand", remove_neutral_operand},
                  {"remove_repeated_operand", remove_repeated_operand},
                  {"merge_unary_pair", merge_unary_pair},
                  {"absorb_negation", absorb_negation},
                  {"merge_clamps", merge_clamps},
                  {"simplify_where", simplify_where}}});
    add(simplifying, {"expand",
                      "Opens up composite operators, so that other passes can see into them.",
                      {{"expand_composite", expand_composite},
                       {"expand_einsum", expand_einsum},
                       {"split_variadic", split_variadic}}});
    add(fusing_patterns, {"fuse-norms",
                          "Finds normalisations that are spelled out.",
                          {{"fuse_layer_norm", fuse_layer_norm, fusion},
                           {"fuse_rms_norm", fuse_rms_norm, fusion},
                           {"fuse_norm_affine", fuse_norm_affine, fusion}}});
    add(fusing_patterns, {"fuse-activations",
                          "Finds activations that are spelled out.",
                          {{"fuse_gated_activation", fuse_gated_activation, fusion},
                           {"fuse_hard_sigmoid", fuse_hard_sigmoid, fusion}}});
    // A DequantizeLinear may have other readers, so these rules check for themselves what must go.
    add(fusing_patterns, {"fuse-quantized",
                          "Runs quantised layers on integers, and keeps what lies between them in 8 bits.",
                          {{"make_quantized_product", make_quantized_product},
                           {"fuse_integer_scale", fuse_integer_scale},
                           {"extend_quantized_product", extend_quantized_product},
                           {"fuse_quantized_add", fuse_quantized_add},
                           {"tabulate_bytes", tabulate_bytes},
                           {"quantize_before_picking", quantize_before_picking},
                           {"gather_before_dequantizing", gather_before_dequantizing}}});
    add(fusing_layers, {"fuse-layers",
                        "Takes scales, shifts, pads, residuals and clamps into convolutions and products.",
                        {{"make_linear", make_linear},
                         {"transpose_into_gemm", transpose_into_gemm},
                         {"batch_norm_as_scale_and_shift", batch_norm_as_scale_and_shift},
                         {"fuse_padding", fuse_padding, fusion},
                         {"fuse_affine_after", fuse_affine_after, fusion},
                         {"fuse_affine_before", fuse_affine_before, fusion},
                         {"fuse_residual", fuse_residual, fusion},
                         {"fuse_clamp", fuse_clamp, fusion}}});
    add(finishing,
        {"strength",
         "Puts cheaper operators in place of costly ones.",
         {{"replace_small_power", replace_small_power}, {"divide_by_multiplying", divide_by_multiplying}}});
  }
};

const Schedule& schedule() {
  static const Schedule instance;
  return instance;
}

class Optimizer {
 public:
  Optimizer(const Graph& model, const PassOptions& options, RewriteCount& count)
      : options_(options), count_(count), budget_(bytes_of_constants(model)) {}

  void optimize(Graph& graph, bool is_body) {
    remove_dead_code(graph);
    run(graph, simplifying);
    // By now each body has its constants, and a branch that is always taken has joined this graph.
    if (optimize_bodies(graph)) run(graph, simplifying);
    double done = 0;
    for (const Stages stage : {fusing_patterns, fusing_layers, finishing}) {
      if (options_.on_progress && !is_body) options_.on_progress(done += 0.25);
      run(graph, stage);
    }
  }

 private:
  bool optimize_bodies(Graph& graph) {
    bool has_bodies = false;
    for (Operator* op : graph.sorted_operators()) {
      for (Graph* body : op->bodies()) {
        optimize_body(*body);
        has_bodies = true;
      }
      if (has_bodies) Graph::refine_types(*op);
    }
    return has_bodies;
  }

  /// One that turns out unable to run, say for an index that is out of range, stays as it was.
  void optimize_body(Graph& body) {
    try {
      Graph copy = copy_graph(body);
      optimize(copy, true);
      body = std::move(copy);
    } catch (const Error& error) {
      if (!may_never_arise(error)) throw;
    }
  }

  bool is_skipped(std::string_view name) const {
    return std::ranges::find(options_.skipped, name) != options_.skipped.end();
  }

  std::function<Replacement(const Operator&, Builder&)> folding_for(Stages stage) {
    const auto fold = options_.is_for_a_file ? fold_constants_without_growth : fold_constants;
    return [=, this](const Operator& op, Builder& b) {
      return (stage & first_two) != 0 && awaits_quantized_fusion(op) ? no_change : budget_.apply(fold, op, b);
    };
  }

  void run(Graph& graph, Stages stage) {
    std::vector<Rule> rules;
    for (size_t index = 0; index < all_passes().size(); ++index) {
      const Pass& pass = all_passes()[index];
      if ((schedule().stages[index] & stage) == 0 || is_skipped(pass.name)) continue;
      if (pass.on_whole_graph) pass.on_whole_graph(graph, count_);
      for (const Rule& rule : pass.rules) {
        if (is_skipped(rule.name)) continue;
        rules.push_back(rule);
        if (!rule.apply) rules.back().apply = folding_for(stage);
      }
    }
    rewrite(graph, rules, count_);
  }

  const PassOptions& options_;
  RewriteCount& count_;
  FoldingBudget budget_;
};

}  // namespace

std::span<const Pass> all_passes() { return schedule().passes; }

void optimize_graph(Graph& graph, const PassOptions& options, RewriteCount& count) {
  Optimizer(graph, options, count).optimize(graph, false);
}

void optimize_graph(Graph& graph) {
  RewriteCount count;
  optimize_graph(graph, {.is_for_a_file = false}, count);
}

}  // namespace firecrest
