#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>

namespace firecrest {

/// The stable causes of failure. JavaScript sees each under the name that `code_name` gives.
enum class ErrorCode : uint8_t {
  invalid_model,
  unsupported_model,
  external_data,
  invalid_input,
  run_failed,
  out_of_memory,
  invalid_edit,
  internal,
};

std::string_view code_name(ErrorCode code);

/// The one exception type of the core.
class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  ErrorCode code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  ErrorCode code_;
  std::string message_;
};

/// One piece of a message. It borrows its text, so it lives only as an argument.
class Text {
 public:
  Text(std::string_view text) : text_(text) {}
  Text(const char* text) : text_(text) {}
  Text(const std::string& text) : text_(text) {}
  Text(std::integral auto number) : number_(static_cast<int64_t>(number)), is_number_(true) {}

  void append_to(std::string& message) const;

 private:
  std::string_view text_;
  int64_t number_ = 0;
  bool is_number_ = false;
};

/// Joins text and integers. It stands in for <format>, which would double the download.
std::string concat(std::initializer_list<Text> pieces);

[[noreturn]] void fail(ErrorCode code, std::initializer_list<Text> pieces);

/// `describe(item)` for each item, with `separator` between them.
template <typename Range, typename Describe>
std::string join(const Range& items, std::string_view separator, Describe describe) {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    if (!first) joined += separator;
    first = false;
    Text(describe(item)).append_to(joined);
  }
  return joined;
}

}  // namespace firecrest
