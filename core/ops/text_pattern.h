#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace firecrest {

/// A regular expression over UTF-8. ONNX prescribes RE2's syntax, which is in effect a part of PCRE2's.
/// Matching never backtracks, so no pattern takes exponential time.
class TextPattern {
 public:
  /// Throws for a bad expression.
  explicit TextPattern(std::string_view expression);

  bool matches_all(std::string_view text) const;
  /// The longest of the first matches that start at `from` or later. A search past 0 takes the text to be
  /// UTF-8, which one from 0 has checked.
  std::optional<std::string_view> find(std::string_view text, size_t from) const {
    return search(text, from, 0);
  }

 private:
  std::optional<std::string_view> search(std::string_view text, size_t from, uint32_t options) const;

  std::shared_ptr<pcre2_real_code_8> code_;
  std::shared_ptr<pcre2_real_match_data_8> match_;
  mutable std::vector<int> workspace_ = std::vector<int>(1024);
};

}  // namespace firecrest
