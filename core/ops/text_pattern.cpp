#include "core/ops/text_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>

#include "core/graph/inference.h"

namespace firecrest {
namespace {

PCRE2_SPTR units_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string message_of(int error) {
  PCRE2_UCHAR message[256] = {};
  pcre2_get_error_message(error, message, sizeof message);
  return reinterpret_cast<const char*>(message);
}

/// Whether it has flags such as `(?m)` or `(?im:`.
bool sets_multiline(std::string_view expression) {
  for (size_t at = 0; (at = expression.find("(?", at)) != std::string_view::npos;) {
    at += 2;
    const size_t end = expression.find_first_not_of("imsU", at);
    if (expression.find('m', at) < end && expression.find_first_of(":)-", at) == end) return true;
  }
  return false;
}

/// In `[\w-.]`, RE2 takes the hyphen as itself, and PCRE2 as a range that is not valid.
std::string escape_hyphens_after_classes(std::string_view expression) {
  std::string escaped(expression);
  for (size_t at = 0; (at = escaped.find('\\', at)) != std::string::npos; at += 2) {
    const std::string_view rest = std::string_view(escaped).substr(at + 1);
    if (rest.starts_with('Q')) {
      at = std::min(escaped.find("\\E", at), escaped.size());
    } else if (rest.find_first_of("dDsSwW") == 0 && rest.substr(1).starts_with('-')) {
      escaped.insert(at + 2, 1, '\\');
    }
  }
  return escaped;
}

}  // namespace

TextPattern::TextPattern(std::string_view expression)
    : match_(pcre2_match_data_create(1, nullptr), pcre2_match_data_free) {
  if (!match_) throw std::bad_alloc();
  int error = 0;
  PCRE2_SIZE offset = 0;
  uint32_t options = PCRE2_UTF | PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_AUTO_POSSESS | PCRE2_NEVER_BACKSLASH_C;
  // Against its manual, PCRE2's matcher that never backtracks would apply this to the ends of lines too.
  if (!sets_multiline(expression)) options |= PCRE2_DOLLAR_ENDONLY;
  const std::string escaped = escape_hyphens_after_classes(expression);
  code_.reset(pcre2_compile(units_of(escaped), escaped.size(), options, &error, &offset, nullptr),
              pcre2_code_free);
  if (!code_) reject({"The pattern \"", expression, "\" is not valid: ", message_of(error), "."});
}

bool TextPattern::matches_all(std::string_view text) const {
  const std::optional<std::string_view> longest = search(text, 0, PCRE2_ANCHORED);
  return longest && longest->size() == text.size();
}

std::optional<std::string_view> TextPattern::search(std::string_view text, size_t from,
                                                    uint32_t options) const {
  if (from > text.size()) return std::nullopt;
  if (from > 0) options |= PCRE2_NO_UTF_CHECK;
  while (true) {
    const int result = pcre2_dfa_match(code_.get(), units_of(text), text.size(), from, options, match_.get(),
                                       nullptr, workspace_.data(), workspace_.size());
    if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (result >= 0) break;
    if (result != PCRE2_ERROR_DFA_WSSIZE) reject({"A pattern cannot be matched: ", message_of(result), "."});
    workspace_.resize(2 * workspace_.size());
  }
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match_.get());
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

}  // namespace firecrest
