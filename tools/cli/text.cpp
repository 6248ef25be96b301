#include "tools/cli/text.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace firecrest::cli {
namespace {

template <typename... Values>
std::string formatted(const char* format, Values... values) {
  char text[32];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

/// Controls, line separators, and the marks that reorder the text around them.
constexpr std::pair<char32_t, char32_t> steering_ranges[] = {
    {0x00, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}};

bool steers(char32_t character) {
  return std::ranges::any_of(
      steering_ranges, [&](auto range) { return character >= range.first && character <= range.second; });
}

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string(text);
  std::u32string shown;
  for (const char32_t character : to_utf32(text)) {
    if (steers(character)) {
      const std::string escape = formatted("\\u%04x", static_cast<unsigned>(character));
      shown.append(escape.begin(), escape.end());
    } else {
      shown += character;
    }
  }
  return to_utf8(shown);
}

std::string in_quotes(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// A path is the standard library's one converter of encodings that is not deprecated.
std::string to_utf8(std::u32string_view text) {
  const std::u8string encoded = std::filesystem::path(text).u8string();
  return {encoded.begin(), encoded.end()};
}

std::u32string to_utf32(std::string_view text) {
  const auto valid = nlohmann::json::parse(in_quotes(text)).get<std::string>();
  return std::filesystem::path(std::u8string(valid.begin(), valid.end())).u32string();
}

std::string lowercase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string describe_bytes(uint64_t bytes) {
  static constexpr std::pair<double, const char*> units[] = {{1e9, "GB"}, {1e6, "MB"}, {1e3, "kB"}};
  const auto size = static_cast<double>(bytes);
  for (const auto& [factor, unit] : units) {
    if (size >= factor) return formatted("%.1f %s", size / factor, unit);
  }
  return formatted("%.0f B", size);
}

std::string describe_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string describe_real(double value, int digits) { return formatted("%.*g", digits, value); }

std::string as_table(const std::vector<Row>& rows, std::string_view indent) {
  std::vector<Row> shown = rows;
  std::vector<size_t> widths;
  for (Row& row : shown) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      if (column + 1 < row.size()) widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::string table;
  for (const Row& row : shown) {
    table += indent;
    for (size_t column = 0; column < row.size(); ++column) {
      table += row[column];
      if (column + 1 < row.size()) table.append(widths[column] - width_of(row[column]) + 2, ' ');
    }
    table += '\n';
  }
  return table;
}

}  // namespace firecrest::cli
