#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace firecrest::cli {

/// Valid UTF-8 in which each character that could steer a terminal is spelled out, like "\u001b".
std::string printable(std::string_view text);
/// As a string of JSON, with U+FFFD for what is not UTF-8.
std::string in_quotes(std::string_view text);
/// Throws for a number that is no character.
std::string to_utf8(std::u32string_view text);
/// Puts U+FFFD for what is not UTF-8.
std::u32string to_utf32(std::string_view text);
/// Of ASCII's letters alone.
std::string lowercase(std::string text);

/// "102.4 MB".
std::string describe_bytes(uint64_t bytes);
/// "25,557,032".
std::string describe_count(uint64_t count);
/// To so many significant digits.
std::string describe_real(double value, int digits = 3);

using Row = std::vector<std::string>;
/// Lines with aligned columns. Each cell is made `printable`.
std::string as_table(const std::vector<Row>& rows, std::string_view indent = "");

}  // namespace firecrest::cli
