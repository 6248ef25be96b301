#include "core/onnx/size_programs.h"

#include <algorithm>

namespace firecrest::onnx {
namespace {

/// By their codes, which files depend on.
constexpr DimKind kinds[] = {DimKind::integer,   DimKind::symbol, DimKind::sum, DimKind::product,
                             DimKind::floor_div, DimKind::min,    DimKind::max, DimKind::broadcast};

void encode(const Graph& graph, Dim size, std::vector<Variable*>& operands, Ints& program) {
  const int64_t code = std::ranges::find(kinds, size.kind()) - std::begin(kinds);
  const Dims parts = size.operands();
  if (size.is_static()) {
    program.insert(program.end(), {code, size.value()});
  } else if (parts.empty()) {
    const auto [input, axis] = find_symbol(graph, size);
    const int64_t operand = std::ranges::find(operands, input) - operands.begin();
    if (operand == std::ssize(operands)) operands.push_back(input);
    program.insert(program.end(), {code, operand, axis});
  }
  for (size_t index = 0; index < parts.size(); ++index) {
    encode(graph, parts[index], operands, program);
    if (index > 0) program.push_back(code);
  }
}

void require(bool condition) {
  if (!condition) fail(ErrorCode::invalid_model, {"Its expression over the inputs' sizes is malformed."});
}

}  // namespace

InputAxis find_symbol(const Graph& graph, Dim symbol) {
  for (Variable* input : graph.inputs()) {
    if (!input->shape()) continue;
    const auto found = std::ranges::find(*input->shape(), symbol);
    if (found != input->shape()->end()) return {input, found - input->shape()->begin()};
  }
  fail(ErrorCode::invalid_edit, {"The size ", symbol.to_string(), " is needed, but no input has it."});
}

Ints encode_sizes(const Graph& graph, DimSpan sizes, std::vector<Variable*>& operands) {
  Ints program;
  for (const Dim size : sizes) encode(graph, size, operands, program);
  return program;
}

Dims decode_sizes(IntSpan program, std::span<Variable* const> operands) {
  size_t position = 0;
  const auto next = [&] {
    require(position < program.size());
    return program[position++];
  };
  const auto next_of = [&](const auto& choices) {
    const int64_t index = next();
    require(index >= 0 && index < std::ssize(choices));
    return choices[index];
  };
  Dims stack;
  while (position < program.size()) {
    const DimKind kind = next_of(kinds);
    if (kind == DimKind::integer) {
      stack.emplace_back(next());
    } else if (kind == DimKind::symbol) {
      const Variable* operand = next_of(operands);
      require(operand && operand->shape());
      stack.push_back(next_of(*operand->shape()));
    } else {
      require(stack.size() >= 2);
      const Dim right = stack.back();
      stack.pop_back();
      stack.back() = apply(kind, stack.back(), right);
    }
    require(stack.back().is_bindable());
  }
  return stack;
}

}  // namespace firecrest::onnx
