#include <utility>

#include "core/ops/ml_common.h"
#include "core/ops/strings.h"
#include "core/ops/text_pattern.h"
#include "core/ops/utf8.h"

namespace firecrest {
namespace {

void match_fully(const KernelCall& call) {
  const TextPattern pattern(call.attributes.text("pattern"));
  uint8_t* next = call.outputs[0].elements<uint8_t>().data();
  for (const uint32_t handle : call.inputs[0].elements<uint32_t>())
    *next++ = pattern.matches_all(call.strings.text(handle));
}

class Tokenizer {
 public:
  explicit Tokenizer(const Attributes& attributes) : least_characters_(attributes.integer("mincharnum")) {
    if (least_characters_ < 1) reject({"mincharnum is ", least_characters_, "; expected at least 1."});
    const std::span<const std::string> separators = texts_in(attributes, "separators");
    if (separators.empty()) {
      const std::string& expression = attributes.text("tokenexp");
      if (expression.empty()) reject({"It needs one of the attributes \"separators\" and \"tokenexp\"."});
      if (expression != ".") token_.emplace(expression);
    } else if (separators.size() > 1 || !separators[0].empty()) {
      separators_.reserve(separators.size());
      for (const std::string& separator : separators) separators_.emplace_back(separator);
    }
    if (!token_ && separators_.empty() && least_characters_ > 1)
      reject({"mincharnum is ", least_characters_, ", but each token is one character."});
  }

  Pieces tokens_of(std::string_view text) const {
    if (token_) return matches_in(text);
    if (separators_.empty()) return characters_of(text);
    Pieces tokens = {text};
    for (const TextPattern& separator : separators_) {
      for (const std::string_view piece : std::exchange(tokens, {})) add_separated(piece, separator, tokens);
    }
    return tokens;
  }

 private:
  bool is_long_enough(std::string_view token) const {
    return std::ssize(characters_of(token)) >= least_characters_;
  }

  static size_t after_character(std::string_view text, size_t position) {
    const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
    ++position;
    while (position < text.size() && continues(text[position])) ++position;
    return position;
  }

  Pieces matches_in(std::string_view text) const {
    Pieces tokens;
    size_t from = 0;
    while (const std::optional<std::string_view> match = token_->find(text, from)) {
      const size_t start = match->data() - text.data();
      const bool counts = is_long_enough(*match);
      if (counts) tokens.push_back(*match);
      from = counts ? start + match->size() : after_character(text, start);
    }
    return tokens;
  }

  void add_separated(std::string_view text, const TextPattern& separator, Pieces& tokens) const {
    for (size_t from = 0; from < text.size();) {
      const std::optional<std::string_view> match = separator.find(text, from);
      const size_t end = match ? match->data() - text.data() : text.size();
      if (const std::string_view token = text.substr(from, end - from); is_long_enough(token))
        tokens.push_back(token);
      from = match && !match->empty() ? end + match->size() : after_character(text, end);
    }
  }

  int64_t least_characters_;
  std::optional<TextPattern> token_;
  std::vector<TextPattern> separators_;
};

void tokenize(const KernelCall& call) {
  const Tokenizer tokenizer(call.attributes);
  const std::span<uint32_t> handles = call.inputs[0].elements<uint32_t>();
  std::vector<Pieces> rows(handles.size());
  bool has_tokens = false;
  for (size_t index = 0; index < rows.size(); ++index) {
    rows[index] = tokenizer.tokens_of(call.strings.text(handles[index]));
    has_tokens |= !rows[index].empty();
  }
  if (has_tokens && call.attributes.flag("mark")) {
    for (Pieces& row : rows) {
      row.insert(row.begin(), "\x02");
      row.emplace_back("\x03");
    }
  }
  write_pieces(call, rows, call.attributes.text("pad_value"));
}

}  // namespace

void define_regular_expressions(OpDefs& ops) {
  ops.emplace_back("RegexFullMatch", "Whether each whole string matches a regular expression.")
      .since(20)
      .input("X", DType::string)
      .output("Y", DType::boolean)
      .text("pattern", "")
      .infer([](Inference& in) {
        const TextPattern refuses_a_bad_one(in.attributes().text("pattern"));
        in.set_shape(in.shape(0));
      })
      .reference(match_fully);

  ops.emplace_back("com.microsoft.Tokenizer",
                   "The tokens of each string, by a pattern or between separators.")
      .input("X", DType::string)
      .rank(1, 2)
      .output("Y", DType::string)
      .required_attribute("mark", AttributeKind::integer)
      .required_attribute("mincharnum", AttributeKind::integer)
      .required_attribute("pad_value", AttributeKind::text)
      .optional_attribute("separators", AttributeKind::texts)
      .text("tokenexp", "")
      .shapes_from_running()
      .infer([](Inference& in) {
        const Tokenizer refuses_bad_patterns(in.attributes());
        infer_pieces(in);
      })
      .reference(tokenize);
}

}  // namespace firecrest
