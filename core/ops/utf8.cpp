#include "core/ops/utf8.h"

#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>

#include "core/graph/inference.h"

namespace firecrest {
namespace {

/// While it lives, the C library's text functions take UTF-8 on this thread.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (!utf8) fail(ErrorCode::unsupported_model, {"The C library has no locale C.UTF-8."});
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

/// Removes the first character from the text.
wchar_t take_character(std::string_view& text) {
  wchar_t character = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
  if (length > text.size()) reject({"A string is not valid UTF-8."});
  text.remove_prefix(character == 0 ? 1 : length);
  return character;
}

}  // namespace

std::string in_case(std::string_view text, LetterCase letter_case) {
  const Utf8Locale locale;
  std::string changed;
  while (!text.empty()) {
    const wint_t character = take_character(text);
    // musl gives ß the capital that Unicode has for it but does not map it to.
    const bool stays = character == L'ß';
    const wint_t mapped = stays                              ? character
                          : letter_case == LetterCase::lower ? std::towlower(character)
                                                             : std::towupper(character);
    char bytes[MB_LEN_MAX];
    std::mbstate_t state{};
    changed.append(bytes, std::wcrtomb(bytes, static_cast<wchar_t>(mapped), &state));
  }
  return changed;
}

std::vector<std::string_view> characters_of(std::string_view text) {
  const Utf8Locale locale;
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    const char* start = text.data();
    take_character(text);
    characters.emplace_back(start, text.data() - start);
  }
  return characters;
}

}  // namespace firecrest
