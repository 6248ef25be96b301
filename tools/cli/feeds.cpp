#include "tools/cli/feeds.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/base/random_source.h"
#include "core/passes/near_names.h"
#include "core/shape/shape.h"
#include "tools/cli/cast_tensor.h"
#include "tools/cli/difference.h"
#include "tools/cli/input_file.h"
#include "tools/cli/npy.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

/// For dynamic axes. Many models work only on a batch of 1, and a sequence of 1 would hide most faults.
constexpr int64_t default_batch = 1;
constexpr int64_t default_length = 16;
constexpr size_t items_in_sequence = 2;

const Variable* input_named(const Graph& graph, const std::string& name) {
  const auto found = std::ranges::find(graph.inputs(), name, &Variable::name);
  return found == graph.inputs().end() ? nullptr : *found;
}

/// A graph of nothing but the inputs of both, with each size that either has fixed.
Graph merge_inputs(const Graph& first, const Graph& second) {
  Graph merged;
  for (const Variable* input : first.inputs()) {
    ValueType type = input->type();
    const Variable* twin = input_named(second, input->name());
    if (twin && !type.shape) type.shape = twin->shape();
    for (size_t axis = 0; twin && type.shape && axis < type.shape->size(); ++axis) {
      if (twin->type().has_rank(type.shape->size()) && (*twin->shape())[axis].is_static())
        (*type.shape)[axis] = (*twin->shape())[axis];
    }
    merged.add_input(input->name(), std::move(type));
  }
  for (const Variable* input : second.inputs()) {
    if (!input_named(first, input->name())) merged.add_input(input->name(), input->type());
  }
  return merged;
}

const Variable& require_input(const Graph& graph, const std::string& name) {
  if (const Variable* input = input_named(graph, name)) return *input;
  std::vector<std::string_view> names;
  for (const Variable* input : graph.inputs()) names.emplace_back(input->name());
  fail(ErrorCode::invalid_input, {"The model has no input \"", name, "\". ", suggest_names(name, names)});
}

bool survives_cast(const Tensor& tensor, DType dtype) {
  return read_as<double>(cast_tensor(cast_tensor(tensor, dtype), DType::float64).view()) ==
             read_as<double>(tensor.view()) &&
         std::ranges::equal(cast_tensor(cast_tensor(tensor, dtype), tensor.dtype()).view().bytes(),
                            tensor.view().bytes());
}

/// NumPy's defaults are float64 and int64, and it has no bfloat16, so files seldom have the model's own
/// dtype.
Tensor read_feed(const std::string& path, DType dtype, StringTable& strings) {
  try {
    Tensor tensor = read_npy(InputFile(path), strings);
    if (tensor.dtype() == dtype) return tensor;
    const bool has_text = dtype == DType::string || tensor.dtype() == DType::string;
    if (!has_text && (inexact_dtypes.contains(dtype) || survives_cast(tensor, dtype)))
      return cast_tensor(tensor, dtype);
    fail(ErrorCode::invalid_input,
         {"Its ", dtype_name(tensor.dtype()), " values do not fit the input's ", dtype_name(dtype), "."});
  } catch (const Error& error) {
    fail(error.code(), {"Cannot read ", path, ": ", error.what()});
  }
}

/// The length of the shortest table that the value indexes, as token ids do an embedding.
std::optional<int64_t> indexed_length(const Variable& input) {
  std::optional<int64_t> shortest;
  std::vector<const Variable*> aliases = {&input};
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (const auto [op, position] : aliases[next]->users()) {
      if (position == 0 && (op->def().is_view || op->is("Cast"))) aliases.push_back(&op->output());
      if (position != 1 || !op->is("Gather") || !op->input(0).shape()) continue;
      const Dims& table = *op->input(0).shape();
      const Dim length = table[resolve_axis(op->attributes().integer("axis"), table.size())];
      if (length.is_static() && length != 0)
        shortest = std::min(shortest.value_or(INT64_MAX), length.value());
    }
  }
  return shortest;
}

ValueRange default_range(const Variable& input) {
  if (input.name().find("mask") != std::string::npos) return {1, 1};
  if (inexact_dtypes.contains(input.dtype())) return {-1, 1};
  if (input.dtype() == DType::uint8) return {0, 255};
  if (input.dtype() == DType::int8) return {-128, 127};
  const bool is_index = dtypes::indices.contains(input.dtype());
  return {0, static_cast<double>((is_index ? indexed_length(input) : std::nullopt).value_or(2) - 1)};
}

void check_range(const Variable& input, ValueRange range) {
  if (inexact_dtypes.contains(input.dtype())) return;
  const DType dtype = input.dtype() == DType::string ? DType::int64 : input.dtype();
  if (survives_cast(make_tensor<double>(DType::float64, {2}, {range.low, range.high}), dtype)) return;
  fail(ErrorCode::invalid_input,
       {"The range of input \"", input.name(), "\" does not fit ", dtype_name(dtype), "."});
}

Tensor draw(DType dtype, const Ints& shape, ValueRange range, RandomSource& random, StringTable& strings) {
  Tensor drawn(DType::float64, shape);
  const bool is_whole = !inexact_dtypes.contains(dtype);
  for (double& value : drawn.elements<double>()) {
    const double step = random.uniform() * (range.high - range.low + (is_whole ? 1 : 0));
    value = range.low + (is_whole ? std::floor(step) : step);
    if (dtype == DType::string) value = strings.intern(concat({static_cast<int64_t>(value)}));
  }
  if (dtype != DType::string) return cast_tensor(drawn, dtype);
  return make_tensor(dtype, shape, read_as<double>(drawn.view()));
}

/// Gives axes that share a name one size, since models mostly need that.
class AxisSizes {
 public:
  void learn(const Variable& declared, const std::optional<Dims>& chosen) {
    if (!chosen || !declared.type().has_rank(chosen->size())) return;
    for (size_t axis = 0; axis < chosen->size(); ++axis) {
      const Dim size = (*declared.shape())[axis];
      if (!size.is_static() && (*chosen)[axis].is_static()) remember(size, (*chosen)[axis].value());
    }
  }

  Ints choose(const Variable& input) {
    if (!input.shape()) {
      fail(ErrorCode::invalid_input,
           {"Input \"", input.name(), "\" has no shape. Give it one with --shape, or a file with --input."});
    }
    Ints shape;
    for (const Dim size : *input.shape()) {
      const int64_t fallback = shape.empty() && input.shape()->size() > 1 ? default_batch : default_length;
      shape.push_back(size.is_static() ? size.value() : remember(size, fallback));
    }
    return shape;
  }

 private:
  int64_t remember(Dim symbol, int64_t size) {
    return symbol.to_string() == "?" ? size : sizes_.emplace(symbol.to_string(), size).first->second;
  }

  std::map<std::string, int64_t> sizes_;
};

std::string describe_range(DType dtype, ValueRange range) {
  if (inexact_dtypes.contains(dtype)) return describe_real(range.low) + ".." + describe_real(range.high);
  return concat({std::llround(range.low), "..", std::llround(range.high)});
}

}  // namespace

std::vector<Feed> make_feeds(const Graph& first, const Graph& second, const FeedOptions& options,
                             StringTable& strings) {
  const Graph inputs = fix_sizes(merge_inputs(first, second), options.sizes);
  const auto original = [&](const std::string& name) -> const Variable& {
    return *input_named(input_named(first, name) ? first : second, name);
  };
  for (const auto& [name, range] : options.ranges) check_range(require_input(inputs, name), range);

  AxisSizes axes;
  std::map<std::string, Tensor> given;
  for (const auto& [name, path] : options.files) {
    given[name] = read_feed(path, require_input(inputs, name).dtype(), strings);
    axes.learn(original(name), to_dims(given[name].shape()));
  }
  for (const Variable* input : inputs.inputs()) axes.learn(original(input->name()), input->shape());

  std::vector<Feed> feeds;
  RandomSource random(options.seed);
  for (const Variable* input : inputs.inputs()) {
    const std::string& name = input->name();
    if (given.contains(name)) {
      feeds.push_back({name, {.items = {given[name]}}, options.files.at(name)});
      continue;
    }
    const ValueRange range =
        options.ranges.contains(name) ? options.ranges.at(name) : default_range(original(name));
    Feed& feed = feeds.emplace_back(Feed{name, {}, "seeded, " + describe_range(input->dtype(), range)});
    const Ints shape = axes.choose(*input);
    while (feed.value.items.size() < (input->type().is_sequence ? items_in_sequence : 1))
      feed.value.items.push_back(draw(input->dtype(), shape, range, random, strings));
  }
  return feeds;
}

std::string describe_feeds(const std::vector<Feed>& feeds) {
  std::vector<Row> rows = {{"Input", "Type", "Values"}};
  for (const Feed& feed : feeds) rows.push_back({feed.name, describe_value(feed.value), feed.origin});
  return as_table(rows);
}

}  // namespace firecrest::cli
