#include "tools/cli/operator_list.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/base/error.h"
#include "core/onnx/opsets.h"
#include "core/ops/registry.h"

namespace firecrest::cli {
namespace {

using Lines = std::vector<std::string>;

struct DTypeGroup {
  std::string_view name;
  DTypeSet members;
  std::string_view meaning;
};

/// Widest first, since a port is described by the first groups that it covers.
constexpr DTypeGroup groups[] = {
    {"any", dtypes::all, "every dtype"},
    {"unpacked", dtypes::unpacked, "every dtype but those of 2 and 4 bits"},
    {"numbers", dtypes::numbers, "floats and integers"},
    {"floats", dtypes::floats, "float16, bfloat16, float32 and float64"},
    {"integers", dtypes::integers, "signed and unsigned, of 8 to 64 bits"},
    {"signed", dtypes::signed_integers, "int8, int16, int32 and int64"},
    {"float8s", dtypes::float8s, "the five 8-bit floats"},
};

constexpr std::string_view constant_note =
    "Constant nodes become constants at import, so Constant is supported but not listed.";

constexpr std::string_view notation_note =
    "`name?` is optional, `name...` is one or more values of one dtype, `name*` is any number of values\n"
    "with dtypes of their own, and `name` = value gives a default.";

std::string joined(const Lines& lines, std::string_view separator) {
  return join(lines, separator, [](const std::string& line) -> std::string_view { return line; });
}

std::vector<DType> members_of(DTypeSet set) {
  std::vector<DType> members;
  for (int number = 1; number <= static_cast<int>(DType::int2); ++number) {
    if (set.contains(static_cast<DType>(number))) members.push_back(static_cast<DType>(number));
  }
  return members;
}

std::string describe_dtypes(DTypeSet set) {
  Lines names;
  DTypeSet named;
  for (const DTypeGroup& group : groups) {
    const auto is_left = [&](DType dtype) { return set.contains(dtype) && !named.contains(dtype); };
    if (!std::ranges::all_of(members_of(group.members), is_left)) continue;
    names.emplace_back(group.name);
    named = named | group.members;
  }
  for (const DType dtype : members_of(set)) {
    if (!named.contains(dtype)) names.emplace_back(dtype_name(dtype));
  }
  return joined(names, ", ");
}

std::string describe_rank(const Port& port) {
  if (port.min_rank == port.max_rank) return concat({"; rank ", port.min_rank});
  if (port.max_rank < max_rank) return concat({"; rank ", port.min_rank, " to ", port.max_rank});
  return port.min_rank > 0 ? concat({"; rank ", port.min_rank, " or more"}) : "";
}

/// `quote` goes around each name.
Lines describe_ports(const OpDef& def, const std::vector<Port>& ports, std::string_view quote) {
  static constexpr std::string_view arity_marks[] = {"", "?", "...", "*"};
  Lines lines;
  for (const Port& port : ports) {
    const std::string dtypes = port.dtype_of_input >= 0
                                   ? concat({"as ", quote, def.inputs[port.dtype_of_input].name, quote})
                                   : describe_dtypes(port.dtypes);
    lines.push_back(
        concat({quote, port.name, arity_marks[static_cast<size_t>(port.arity)], quote, ": ", dtypes,
                describe_rank(port), def.takes_containers && def.is_view ? "; or a container" : ""}));
  }
  return lines;
}

std::string describe_value(const Attribute& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return concat({*integer});
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* integers = std::get_if<Ints>(&value)) return to_string(*integers);
  if (const auto* real = std::get_if<float>(&value)) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), *real).ptr};
  }
  return std::string(kind_name(kind_of(value)));
}

Lines describe_attributes(const OpDef& def, std::string_view quote) {
  Lines lines;
  for (const AttributeDef& attribute : def.attributes) {
    if (!attribute.fallback) {
      lines.push_back(concat(
          {quote, attribute.name, attribute.required ? "" : "?", quote, ": ", kind_name(attribute.kind)}));
      continue;
    }
    const std::string fallback = describe_value(*attribute.fallback);
    Lines others;
    for (const std::string_view choice : attribute.choices) {
      if (choice != fallback) others.emplace_back(choice);
    }
    lines.push_back(concat({quote, attribute.name, quote, " = ", fallback,
                            others.empty() ? "" : concat({" (or ", joined(others, ", "), ")"})}));
  }
  return lines;
}

std::string_view domain_name(const OpDef& def) { return def.domain.empty() ? "ai.onnx" : def.domain; }

std::vector<const OpDef*> sorted_operators() {
  std::vector<const OpDef*> sorted;
  for (const OpDef& def : all_operators()) sorted.push_back(&def);
  std::ranges::sort(sorted, {}, [](const OpDef* def) { return std::pair(def->domain, def->name); });
  return sorted;
}

/// Descriptions hold formulas, whose signs Markdown would take for its own.
std::string escape_markdown(std::string_view text) {
  std::string escaped;
  bool is_code = false;
  for (const char character : text) {
    if (character == '`') is_code = !is_code;
    if (character == '|' || (!is_code && (character == '*' || character == '<'))) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

std::string markdown_introduction() {
  std::string page = concat({R"(# Operators

This page is generated from the operators' descriptors. To bring it up to date, build the package and
run `npx firecrest ops --markdown > docs/operators.md`.

Each operator is shown in its form at opset )",
                             onnx::newest_opset, R"(. It loads at any opset from the one under "Since": older
forms are upgraded at import, and a model's own functions are inlined.
)",
                             constant_note, "\n\n", notation_note, R"(

| Dtype group | Members |
|---|---|
)"});
  for (const DTypeGroup& group : groups) page += concat({"| ", group.name, " | ", group.meaning, " |\n"});
  return page;
}

std::string markdown_domain_heading(const OpDef& def) {
  return concat(
      {"\n## ", domain_name(def), "\n\n",
       def.domain == firecrest_domain
           ? "The optimiser creates these. A .crest file may hold them, and an ONNX file may not.\n\n"
           : "",
       "| Operator | Since | Description | Inputs | Outputs | Attributes |\n|---|---|---|---|---|---|\n"});
}

}  // namespace

std::string operators_as_text() {
  std::string text;
  const auto add_lines = [&](std::string_view label, const Lines& lines) {
    for (const std::string& line : lines) text += concat({"  ", label, line, "\n"});
  };
  for (const OpDef* def : sorted_operators()) {
    text += concat({def->name, " (", domain_name(*def), ", since opset ", def->since_opset, ")\n  ",
                    def->description, "\n"});
    add_lines("input      ", describe_ports(*def, def->inputs, ""));
    add_lines("output     ", describe_ports(*def, def->outputs, ""));
    add_lines("attribute  ", describe_attributes(*def, ""));
    text += '\n';
  }
  for (const DTypeGroup& group : groups) text += concat({group.name, ": ", group.meaning, "\n"});
  return concat({text, "\n", notation_note, "\n", constant_note, "\n"});
}

std::string operators_as_markdown() {
  std::string page = markdown_introduction();
  const OpDef* previous = nullptr;
  for (const OpDef* def : sorted_operators()) {
    if (!previous || previous->domain != def->domain) page += markdown_domain_heading(*def);
    previous = def;
    page += concat({"| ", def->name, " | ", def->since_opset, " | ", escape_markdown(def->description), " | ",
                    joined(describe_ports(*def, def->inputs, "`"), "<br>"), " | ",
                    joined(describe_ports(*def, def->outputs, "`"), "<br>"), " | ",
                    joined(describe_attributes(*def, "`"), "<br>"), " |\n"});
  }
  return page;
}

}  // namespace firecrest::cli
