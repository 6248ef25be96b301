#include "core/base/error.h"

#include <algorithm>
#include <array>

namespace firecrest {

std::string_view code_name(ErrorCode code) {
  static constexpr std::array<std::string_view, 8> names = {
      "INVALID_MODEL", "UNSUPPORTED_MODEL", "EXTERNAL_DATA", "INVALID_INPUT",
      "RUN_FAILED",    "OUT_OF_MEMORY",     "INVALID_EDIT",  "INTERNAL"};
  return names[static_cast<size_t>(code)];
}

void Text::append_to(std::string& message) const {
  if (is_number_) {
    message += std::to_string(number_);
  } else {
    message += text_;
  }
}

std::string concat(std::initializer_list<Text> pieces) {
  std::string message;
  for (const Text& piece : pieces) piece.append_to(message);
  return message;
}

void fail(ErrorCode code, std::initializer_list<Text> pieces) {
  std::string message = concat(pieces);
  // A name from a file may hold a zero byte, at which `what` would end.
  std::ranges::replace(message, '\0', '?');
  throw Error(code, std::move(message));
}

}  // namespace firecrest
