// A value costs one Transpose if it is read in the layout that it is not made in. Operators change sides
// in connected groups, since a fork or a Split pays off only where its branches come along.

#include <algorithm>
#include <utility>

#include "core/passes/layout.h"
#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// Transposes, and to break ties the elements that they move.
struct Cost {
  int64_t transposes = 0;
  double elements = 0;

  friend auto operator<=>(const Cost&, const Cost&) = default;
};

bool is_transpose_by(const Operator& op, Ints (*permutation)(size_t)) {
  if (!op.is("Transpose") || !op.input(0).shape()) return false;
  const size_t rank = op.input(0).shape()->size();
  return rank > 2 && permutation_of(op) == permutation(rank);
}

bool is_free_to_transpose(const Variable& value, size_t rank) {
  return value.constant() || keeps_bytes(with_rank(*value.shape(), rank), to_channels_last(rank));
}

class Chooser {
 public:
  explicit Chooser(const Graph& graph)
      : values_(graph.variable_ids()), mobilities_(graph.operator_ids()), is_chosen_(graph.operator_ids()) {
    for (const GraphOutput& output : graph.outputs()) ++values_[output.variable->id()].first_readers;
    for (const Operator* op : graph.sorted_operators()) survey(*op);
  }

  std::vector<bool> choose() && {
    // First what lies between windows, so that a costly way to the outputs does not hold it back.
    std::vector<bool> is_open(is_chosen_.size());
    for (auto op = candidates_.rbegin(); op != candidates_.rend(); ++op) {
      is_open[(*op)->id()] = std::ranges::any_of(images_made_by(**op), [&](const Variable* output) {
        return values_[output->id()].last_readers > 0 ||
               std::ranges::any_of(output->users(), [&](Use use) { return is_open[use.op->id()]; });
      });
    }
    move_groups(is_open);
    for (const Operator* op : candidates_) is_open[op->id()] = !is_chosen_[op->id()];
    move_groups(is_open);
    return std::move(is_chosen_);
  }

 private:
  using Group = std::vector<const Operator*>;

  struct Value {
    /// Whether it is made channels-last, or would be if all candidates were chosen.
    bool may_be_last = false;
    bool is_last = false;
    /// It lacks some axes of an image, and is made in an order that no reader takes.
    bool is_scrambled = false;
    /// Whether a group has taken in its readers.
    bool is_grouped = false;
    int first_readers = 0;
    int last_readers = 0;
  };

  void survey(const Operator& op) {
    const bool follows_image = op.is("Transpose") && values_[op.input(0).id()].may_be_last;
    // At rank 3 a Transpose is its own inverse, and which way it goes shows in what comes before.
    if (!follows_image && is_transpose_by(op, to_channels_first)) {
      values_[op.output().id()].may_be_last = values_[op.output().id()].is_last = true;
      ++values_[op.input(0).id()].first_readers;
      return;
    }
    if (is_transpose_by(op, to_channels_last)) {
      ++values_[op.input(0).id()].last_readers;
      return;
    }
    // These merge with a Transpose before them.
    if (op.is("Transpose") || op.is("Shape") || op.is("Size")) return;
    for (const Variable* input : op.inputs()) {
      if (input) ++values_[input->id()].first_readers;
    }
    mobilities_[op.id()] = Mobility::of(op);
    if (!mobilities_[op.id()] || !is_candidate(op)) return;
    candidates_.push_back(&op);
    for (const Variable* output : images_made_by(op)) values_[output->id()].may_be_last = keeps_rank(op);
  }

  bool is_candidate(const Operator& op) const {
    const Mobility& mobility = *mobilities_[op.id()];
    for (const Variable* input : op.inputs().first(mobility.image_inputs)) {
      if (input && !input->type().has_rank(mobility.rank) && !is_free_to_transpose(*input, mobility.rank))
        return false;
    }
    return std::ranges::any_of(images_of(op),
                               [&](const Variable* image) { return values_[image->id()].may_be_last; });
  }

  bool keeps_rank(const Operator& op) const {
    return op.output().type().has_rank(mobilities_[op.id()]->rank);
  }

  /// The inputs that it reads channels-last once it is chosen.
  std::vector<const Variable*> images_of(const Operator& op) const {
    const Mobility& mobility = *mobilities_[op.id()];
    std::vector<const Variable*> images;
    for (const Variable* input : op.inputs().first(mobility.image_inputs)) {
      if (input && input->type().has_rank(mobility.rank)) images.push_back(input);
    }
    return images;
  }

  /// Tries each connected group of the open candidates, and where that fails its members one by one.
  void move_groups(std::vector<bool>& is_open) {
    for (Value& value : values_) value.is_grouped = false;
    for (const Operator* seed : candidates_) {
      if (is_open[seed->id()]) move_if_no_worse(take_group(*seed, is_open));
    }
    for (const Operator* op : candidates_) {
      if (!is_chosen_[op->id()]) move_if_no_worse({op});
    }
  }

  Group take_group(const Operator& seed, std::vector<bool>& is_open) {
    Group group;
    const auto take = [&](const Operator* op) {
      if (!op || !is_open[op->id()]) return;
      is_open[op->id()] = false;
      group.push_back(op);
    };
    const auto take_neighbours = [&](const Variable* value) {
      if (value->constant() || std::exchange(values_[value->id()].is_grouped, true)) return;
      take(value->producer());
      for (const Use use : value->users()) take(use.op);
    };
    take(&seed);
    for (size_t next = 0; next < group.size(); ++next) {
      std::ranges::for_each(images_of(*group[next]), take_neighbours);
      std::ranges::for_each(images_made_by(*group[next]), take_neighbours);
    }
    return group;
  }

  void move_if_no_worse(const Group& group) {
    Cost change;
    for (const Operator* op : group) change_sides(*op, change);
    if (change <= Cost()) return;
    for (const Operator* op : group) change_sides(*op, change);
  }

  void change_sides(const Operator& op, Cost& change) {
    const bool is_chosen = is_chosen_[op.id()] = !is_chosen_[op.id()];
    for (const Variable* image : images_of(op)) {
      add_cost(*image, -1, change);
      values_[image->id()].last_readers += is_chosen ? 1 : -1;
      values_[image->id()].first_readers -= is_chosen ? 1 : -1;
      add_cost(*image, 1, change);
    }
    const Ints& way_back = mobilities_[op.id()]->way_back;
    for (const Variable* output : images_made_by(op)) {
      add_cost(*output, -1, change);
      values_[output->id()].is_last = is_chosen && keeps_rank(op);
      values_[output->id()].is_scrambled =
          is_chosen && !keeps_rank(op) && !keeps_bytes(*output->shape(), invert_permutation(way_back));
      add_cost(*output, 1, change);
    }
  }

  void add_cost(const Variable& variable, int sign, Cost& total) const {
    const Value& value = values_[variable.id()];
    const bool crosses = (value.is_last ? value.first_readers : value.last_readers) > 0;
    const int count =
        int{value.is_scrambled} + int{crosses && !is_free_to_transpose(variable, variable.shape()->size())};
    if (count == 0) return;
    double elements = 1;
    for (const Dim size : *variable.shape()) elements *= static_cast<double>(size.estimate(typical_size));
    total.transposes += sign * count;
    total.elements += sign * count * elements;
  }

  /// By variable id.
  std::vector<Value> values_;
  /// By operator id.
  std::vector<std::optional<Mobility>> mobilities_;
  std::vector<bool> is_chosen_;
  /// The operators that can run channels-last and are downstream of something that does, in order.
  Group candidates_;
};

}  // namespace

std::vector<bool> choose_channels_last(const Graph& graph) { return Chooser(graph).choose(); }

}  // namespace firecrest
