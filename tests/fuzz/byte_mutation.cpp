#include <algorithm>
#include <cstring>

#include "tests/fuzz/mutation.h"

namespace firecrest::fuzz {

std::string mutate_bytes(std::string bytes, Dice& dice) {
  const size_t at = dice.below(bytes.size() + 1);
  const size_t length = dice.one_in(2) ? 1 : dice.below(9);
  const auto any_byte = static_cast<char>(dice.one_in(2) ? dice.telling_integer() : dice.between(0, 255));
  switch (dice.below(6)) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.erase(at, length);
    case 2:
      return bytes.insert(at, bytes.substr(dice.below(at + 1), length));
    case 3:
      return bytes.replace(at, 1, std::to_string(dice.telling_integer()));
    default:
      return bytes.replace(at, length, length, any_byte);
  }
}

std::string mutate_npy(std::string_view file, std::string_view other, Dice& dice) {
  // In version 1 of the format, two bytes before the header give its length.
  constexpr size_t header_start = 10;
  const size_t header_end = file.find('\n', header_start);
  if (header_end == std::string_view::npos || dice.one_in(4)) return mutate_bytes(std::string(file), dice);

  std::string header(file.substr(header_start, file.find_last_not_of(" \n", header_end) + 1 - header_start));
  const size_t at = dice.below(header.size() + 1);
  const size_t digit = header.find_first_of("0123456789", at);
  if (digit != std::string::npos && dice.one_in(2)) {
    header.replace(digit, 1, std::to_string(dice.telling_integer()));
  } else if (other.size() > header_start + at && dice.one_in(2)) {
    header.replace(at, header.size(), other.substr(header_start + at, header.size() - at));
  } else {
    header = mutate_bytes(header, dice);
  }
  header += '\n';
  const std::string length = {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return std::string(file.substr(0, header_start - 2)) + length + header +
         std::string(file.substr(header_end + 1));
}

}  // namespace firecrest::fuzz
