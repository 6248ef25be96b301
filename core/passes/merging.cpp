#include "core/passes/merging.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/passes/fingerprints.h"

namespace firecrest {
namespace {

/// Rules make constants of their own, such as axes, so up to this size they are compared by value.
constexpr int64_t max_compared_elements = 64;

bool is_small_constant(const Variable* value) {
  const Constant* constant = value ? value->constant() : nullptr;
  return constant && constant->cost() == 0 && constant->count() <= max_compared_elements;
}

uint64_t hash_of_input(const Variable* value) {
  if (is_small_constant(value)) return fingerprint(*value->constant());
  return value ? value->id() + 1 : 0;
}

bool same_input(const Variable* a, const Variable* b) {
  return a == b ||
         (is_small_constant(a) && is_small_constant(b) && identical(*a->constant(), *b->constant()));
}

/// Max and Min are left out, as the sign of a zero result depends on the order.
bool is_commutative(const Operator& op) {
  static constexpr std::array types = {"Add",   "Mul",        "And",       "Or",        "Xor",
                                       "Equal", "BitwiseAnd", "BitwiseOr", "BitwiseXor"};
  return std::ranges::find(types, op.type()) != types.end();
}

uint64_t hash_of(const Operator& op) {
  uint64_t inputs = 0;
  const bool in_any_order = is_commutative(op);
  for (const Variable* input : op.inputs())
    inputs = in_any_order ? inputs + mix(0, hash_of_input(input)) : mix(inputs, hash_of_input(input));
  return mix(mix(inputs, fingerprint(op.attributes())), std::hash<std::string_view>()(op.type()));
}

bool computes_the_same(const Operator& a, const Operator& b) {
  // The number of outputs is part of what an operator such as Split computes.
  if (&a.def() != &b.def() || a.wanted_outputs() != b.wanted_outputs()) return false;
  const bool same_inputs =
      std::ranges::equal(a.inputs(), b.inputs(), same_input) ||
      (is_commutative(a) && same_input(&a.input(0), &b.input(1)) && same_input(&a.input(1), &b.input(0)));
  return same_inputs && identical(a.attributes(), b.attributes());
}

}  // namespace

Replacement MergeCommonSubexpressions::operator()(const Operator& op, Builder& b) {
  // A body may hold a random operator too.
  if (op.def().is_random || !op.bodies().empty()) return no_change;
  // Growing a table walks all its entries, which on a large graph are far apart in memory.
  if (seen_.bucket_count() < b.graph().operator_count()) seen_.reserve(2 * b.graph().operator_count());
  const uint64_t hash = hash_of(op);
  bool is_known = false;
  for (auto [entry, end] = seen_.equal_range(hash); entry != end;) {
    const Operator& other = *entry->second;
    if (other.is_removed()) {
      entry = seen_.erase(entry);
    } else if (&other != &op && computes_the_same(op, other)) {
      return std::vector(other.outputs().begin(), other.outputs().end());
    } else {
      is_known |= &other == &op;
      ++entry;
    }
  }
  if (!is_known) seen_.emplace(hash, &op);
  return no_change;
}

void share_constants(Graph& graph, RewriteCount& count) {
  // Only constants whose samples agree are read whole. The first of them waits for a second to turn up.
  std::unordered_map<uint64_t, Variable*> by_sample;
  std::unordered_map<uint64_t, Variable*> by_content;
  by_sample.reserve(graph.variable_ids());
  for (size_t id = 0; id < graph.variable_ids() && !count.is_spent(); ++id) {
    Variable& value = graph.variable_with_id(id);
    const Constant* constant = value.is_read() ? value.constant() : nullptr;
    const std::optional<uint64_t> sample = constant ? sampled_fingerprint(*constant) : std::nullopt;
    if (!sample) continue;
    const auto [entry, is_first] = by_sample.try_emplace(*sample, &value);
    if (is_first) continue;
    if (Variable* first = std::exchange(entry->second, nullptr))
      by_content.try_emplace(fingerprint(*first->constant()), first);
    Variable& twin = *by_content.try_emplace(fingerprint(*constant), &value).first->second;
    if (&twin == &value || !identical(*twin.constant(), *constant)) continue;
    graph.replace_all_uses(value, twin);
    if (++count.done == count.limit) count.last = concat({"share_constants at \"", value.name(), "\""});
  }
}

}  // namespace firecrest
