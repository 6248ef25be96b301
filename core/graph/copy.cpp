#include "core/graph/copy.h"

#include <algorithm>

namespace firecrest {
namespace {

class Copier {
 public:
  Copier(const Graph& from, std::span<const StandIn> stand_ins, Graph& into)
      : from_(from), into_(into), copies_(from.variable_ids()) {
    for (const auto [original, replacement] : stand_ins) {
      copies_[original->id()] = replacement;
      const std::optional<Dims>& shape = original->shape();
      if (!shape || !replacement->type().has_rank(shape->size())) continue;
      for (size_t axis = 0; axis < shape->size(); ++axis) {
        if ((*shape)[axis].kind() == DimKind::symbol)
          sizes_.emplace_back((*shape)[axis], (*replacement->shape())[axis]);
      }
    }
  }

  std::vector<Variable*> copy(std::span<const Variable* const> results) {
    const std::vector<Operator*> sorted = from_.sorted_operators();
    std::vector<bool> is_needed(from_.operator_ids());
    const auto need = [&](const Variable* value) {
      if (value && value->producer() && !copies_[value->id()]) is_needed[value->producer()->id()] = true;
    };
    std::ranges::for_each(results, need);
    for (auto op = sorted.rbegin(); op != sorted.rend(); ++op) {
      if (is_needed[(*op)->id()]) std::ranges::for_each((*op)->inputs(), need);
    }
    for (const Operator* op : sorted) {
      if (is_needed[op->id()]) copy(*op);
    }
    for (const ReshapePremise& premise : from_.premises())
      into_.add_premise({premise.node, restate(premise.size), restate(premise.copied_if_zero)});
    return counterparts(results);
  }

 private:
  void copy(const Operator& op) {
    Attributes attributes = with_copied_bodies(op.attributes());
    for (const auto& [name, value] : op.attributes()) {
      const Dims* sizes = std::get_if<Dims>(&value);
      if (!sizes) continue;
      Dims restated;
      for (const Dim size : *sizes) restated.push_back(restate(size));
      attributes.set(name, std::move(restated));
    }
    const Operator& added = into_.add_operator(op.def(), counterparts(op.inputs()), std::move(attributes),
                                               op.wanted_outputs(), op.name());
    for (size_t index = 0; index < op.outputs().size(); ++index) {
      const Variable* output = op.outputs()[index];
      if (!output || copies_[output->id()]) continue;
      added.output(index).rename(output->name());
      copies_[output->id()] = &added.output(index);
    }
  }

  std::vector<Variable*> counterparts(std::span<const Variable* const> values) {
    std::vector<Variable*> found;
    found.reserve(values.size());
    for (const Variable* value : values) found.push_back(value ? &counterpart(*value) : nullptr);
    return found;
  }

  Variable& counterpart(const Variable& value) {
    Variable*& copy = copies_[value.id()];
    if (!copy && value.constant()) copy = &into_.add_constant(*value.constant(), value.name());
    if (!copy)
      fail(ErrorCode::invalid_edit, {"The value \"", value.name(), "\" is needed, but is not given."});
    return *copy;
  }

  Dim restate(Dim size) const {
    const Dim restated = substitute(size, sizes_);
    if (!restated.is_bindable()) {
      fail(ErrorCode::invalid_edit,
           {"The size ", size.to_string(), " is needed, but does not follow from the new inputs."});
    }
    return restated;
  }

  const Graph& from_;
  Graph& into_;
  /// By the id of the original.
  std::vector<Variable*> copies_;
  Substitutions sizes_;
};

}  // namespace

std::vector<Variable*> copy_operators(const Graph& from, std::span<const StandIn> stand_ins,
                                      std::span<const Variable* const> results, Graph& into) {
  return Copier(from, stand_ins, into).copy(results);
}

Graph copy_graph(const Graph& from, std::span<const ValueType> input_types) {
  Graph copy = from.make_relative();
  std::vector<StandIn> stand_ins;
  for (const Variable* input : from.inputs())
    stand_ins.push_back({input, &copy.add_input(input->name(), input_types[stand_ins.size()])});
  std::vector<const Variable*> results;
  for (const GraphOutput& output : from.outputs()) results.push_back(output.variable);
  const std::vector<Variable*> copies = copy_operators(from, stand_ins, results, copy);
  for (size_t index = 0; index < copies.size(); ++index)
    copy.add_output(from.outputs()[index].name, *copies[index], from.outputs()[index].declared);
  return copy;
}

Graph copy_graph(const Graph& from) {
  std::vector<ValueType> types;
  for (const Variable* input : from.inputs()) types.push_back(input->type());
  return copy_graph(from, types);
}

Attributes with_copied_bodies(Attributes attributes) {
  for (const auto& [name, value] : Attributes(attributes)) {
    if (const Body* body = std::get_if<Body>(&value))
      attributes.set(name, std::make_shared<Graph>(copy_graph(**body)));
  }
  return attributes;
}

}  // namespace firecrest
