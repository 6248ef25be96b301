#include "core/ops/einsum.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

// The kernel here is the definition. core/passes/expand_einsum.cpp turns the operator into matrix products.

namespace firecrest {
namespace {

constexpr std::string_view ellipsis = "...";
constexpr size_t nowhere = std::string::npos;

[[noreturn]] void reject_equation(std::string_view equation, std::initializer_list<Text> why) {
  reject({"The equation \"", equation, "\" ", concat(why), "."});
}

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Numbered from the last axis, as broadcasting aligns them.
std::string ellipsis_labels(size_t count) {
  std::string labels;
  for (; count > 0; --count) labels += static_cast<char>(count);
  return labels;
}

/// Takes the ellipsis out of a term, and tells where it stood.
size_t remove_ellipsis(std::string& term, std::string_view equation) {
  const size_t position = term.find(ellipsis);
  if (position != nowhere) term.erase(position, ellipsis.size());
  if (!std::ranges::all_of(term, is_letter))
    reject_equation(equation, {"may have only letters and one ellipsis in each term"});
  return position;
}

std::string letters_used_once(std::string_view inputs) {
  std::string letters;
  for (char c = 'A'; c <= 'z'; ++c) {
    if (std::ranges::count(inputs, c) == 1) letters += c;
  }
  return letters;
}

void infer_einsum(Inference& in) {
  std::vector<size_t> ranks(in.input_count());
  for (size_t input = 0; input < ranks.size(); ++input) ranks[input] = in.shape(input).size();
  const EinsumLabels labels = parse_einsum(in.attributes().text("equation"), ranks);
  Dims sizes('z' + 1, 1);
  for (size_t input = 0; input < ranks.size(); ++input) {
    const std::string& term = labels.inputs[input];
    const Dims& shape = in.shape(input);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Dim size = unify(shape[term.find(term[axis])], shape[axis], "The sizes along a diagonal");
      Dim& common = sizes[term[axis]];
      if (never_equal(size, 1) && never_equal(common, 1)) unify(common, size, "The sizes of one label");
      common = broadcast_dim(common, size);
    }
  }
  Dims shape(labels.output.size());
  std::ranges::transform(labels.output, shape.begin(), [&](char label) { return sizes[label]; });
  in.set_shape(std::move(shape));
}

/// Every combination of the labels' positions, with the element that it stands for in each tensor.
class LabelWalk {
 public:
  /// The output comes after the inputs.
  explicit LabelWalk(const KernelCall& call) : offsets_(call.inputs.size() + 1) {
    std::vector<size_t> ranks(call.inputs.size());
    std::ranges::transform(call.inputs, ranks.begin(), &TensorView::rank);
    const EinsumLabels labels = parse_einsum(call.attributes.text("equation"), ranks);
    for (size_t input = 0; input < ranks.size(); ++input)
      add(input, labels.inputs[input], call.inputs[input].shape);
    add(ranks.size(), labels.output, call.outputs[0].shape);
  }

  bool is_empty() const { return std::ranges::count(loops_, 0, &Loop::size) > 0; }
  size_t offset(size_t tensor) const { return offsets_[tensor]; }

  /// False after the last combination.
  bool advance() {
    for (Loop& loop : loops_) {
      const bool wraps = ++loop.position == loop.size;
      for (size_t i = 0; i < offsets_.size(); ++i)
        offsets_[i] += loop.strides[i] * (wraps ? 1 - loop.size : 1);
      if (!wraps) return true;
      loop.position = 0;
    }
    return false;
  }

 private:
  struct Loop {
    char label;
    int64_t size;
    Ints strides;
    int64_t position = 0;
  };

  void add(size_t tensor, std::string_view labels, IntSpan shape) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      const auto known = std::ranges::find(loops_, labels[axis], &Loop::label);
      Loop& loop = known != loops_.end()
                       ? *known
                       : loops_.emplace_back(Loop{labels[axis], shape[axis], Ints(offsets_.size())});
      loop.strides[tensor] += element_count(shape.subspan(axis + 1));
    }
  }

  std::vector<Loop> loops_;
  Ints offsets_;
};

template <typename Wide>
void sum_products(const KernelCall& call) {
  std::vector<std::vector<Wide>> inputs(call.inputs.size());
  std::ranges::transform(call.inputs, inputs.begin(), read_as<Wide>);
  std::vector<Wide> sums(call.outputs[0].count());
  LabelWalk walk(call);
  for (bool goes_on = !walk.is_empty(); goes_on; goes_on = walk.advance()) {
    Wide product = 1;
    for (size_t input = 0; input < inputs.size(); ++input) product *= inputs[input][walk.offset(input)];
    sums[walk.offset(inputs.size())] += product;
  }
  write_from(sums, call.outputs[0]);
}

void einsum(const KernelCall& call) {
  dtypes::floats.contains(call.outputs[0].dtype) ? sum_products<double>(call) : sum_products<uint64_t>(call);
}

}  // namespace

EinsumLabels parse_einsum(std::string_view equation, const std::vector<size_t>& ranks) {
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string inputs = text.substr(0, arrow);
  if (std::ranges::count(inputs, ',') + 1 != std::ssize(ranks))
    reject_equation(equation, {"must have a term for each of ", ranks.size(), " inputs"});

  EinsumLabels labels{std::vector<std::string>(ranks.size()), ""};
  size_t widest_ellipsis = 0;
  for (size_t input = 0, start = 0; input < ranks.size(); ++input) {
    std::string& term = labels.inputs[input];
    term = inputs.substr(start, inputs.find(',', start) - start);
    start += term.size() + 1;
    const size_t position = remove_ellipsis(term, equation);
    if (position == nowhere ? term.size() != ranks[input] : term.size() > ranks[input])
      reject_equation(equation,
                      {"names ", term.size(), " axes of input ", input, ", which has ", ranks[input]});
    widest_ellipsis = std::max(widest_ellipsis, ranks[input] - term.size());
    if (position != nowhere) term.insert(position, ellipsis_labels(ranks[input] - term.size()));
  }

  std::string& output = labels.output;
  output = arrow == nowhere ? concat({ellipsis, letters_used_once(inputs)}) : text.substr(arrow + 2);
  const size_t position = remove_ellipsis(output, equation);
  for (const char label : output) {
    if (inputs.find(label) == nowhere || std::ranges::count(output, label) > 1)
      reject_equation(equation, {"must take each letter of its output from an input, and only once"});
  }
  if (position != nowhere) output.insert(position, ellipsis_labels(widest_ellipsis));
  return labels;
}

void define_einsum(OpDefs& ops) {
  ops.emplace_back("Einsum", "Sums of products, as `equation` gives them in Einstein's notation.")
      .since(12)
      .input("Inputs", dtypes::numbers)
      .variadic()
      .output("Output", Like{"Inputs"})
      .required_attribute("equation", AttributeKind::text)
      .infer(infer_einsum)
      .reference(einsum);
}

}  // namespace firecrest
