#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace firecrest {

enum class LetterCase : uint8_t { lower, upper };

// Both refuse a text that is not UTF-8.

/// By Unicode's mappings of single characters, whatever the machine's locale.
std::string in_case(std::string_view text, LetterCase letter_case);
std::vector<std::string_view> characters_of(std::string_view text);

}  // namespace firecrest
