#include "tools/cli/arguments.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>

namespace firecrest::cli {
namespace {

/// Both sides may hold "=", so the split is the last one after which `parse` accepts the rest.
template <typename Parse>
auto parse_named(const Strings& arguments, std::string_view form, Parse parse) {
  std::map<std::string, typename decltype(parse(""))::value_type> values;
  for (const std::string& argument : arguments) {
    size_t split = argument.size();
    decltype(parse("")) value;
    while (!value && split-- > 0) {
      if (argument[split] == '=') value = parse(argument.substr(split + 1));
    }
    if (!value) fail(ErrorCode::invalid_input, {"Expected ", form, ", but got \"", argument, "\"."});
    if (!values.emplace(argument.substr(0, split), *value).second)
      fail(ErrorCode::invalid_input, {"\"", argument.substr(0, split), "\" is given twice."});
  }
  return values;
}

std::optional<int64_t> parse_size(const std::string& text) {
  int64_t size = -1;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, size).ptr == end && size >= 0 ? std::optional(size) : std::nullopt;
}

std::optional<Ints> parse_shape(std::string text) {
  // As shapes are printed, too.
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::erase(text, ' ');
  Ints shape;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find_first_of("x,", start), text.size());
    const std::string axis = text.substr(start, end - start);
    const std::optional<int64_t> size = axis == "?" ? FixedSizes::unchanged : parse_size(axis);
    if (!size) return std::nullopt;
    shape.push_back(*size);
    start = end + 1;
  }
  return shape;
}

std::optional<double> parse_real(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<ValueRange> parse_range(const std::string& text) {
  const size_t dots = text.find("..");
  const std::optional<double> low = parse_real(text.substr(0, dots));
  const std::optional<double> high = dots == std::string::npos ? low : parse_real(text.substr(dots + 2));
  return low && high && *low <= *high ? std::optional(ValueRange{*low, *high}) : std::nullopt;
}

std::optional<std::string> existing_path(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::exists(text, ignored) ? std::optional(text) : std::nullopt;
}

}  // namespace

FixedSizes parse_sizes(const Strings& dimensions, const Strings& shapes) {
  return {parse_named(dimensions, "--dim NAME=SIZE, such as batch=1", parse_size),
          parse_named(shapes, "--shape INPUT=SHAPE, such as pixels=1x3x224x224", parse_shape)};
}

std::map<std::string, ValueRange> parse_ranges(const Strings& arguments) {
  return parse_named(arguments, "--range INPUT=LOW..HIGH, such as ids=0..999", parse_range);
}

std::map<std::string, std::string> parse_files(const Strings& arguments) {
  return parse_named(arguments, "--input INPUT=FILE with a file that exists", existing_path);
}

}  // namespace firecrest::cli
