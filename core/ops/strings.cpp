#include "core/ops/strings.h"

#include <algorithm>
#include <unordered_set>

#include "core/graph/late_values.h"
#include "core/ops/element_offsets.h"
#include "core/ops/ml_common.h"
#include "core/ops/utf8.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

void concatenate(const KernelCall& call) {
  const TensorView& result = call.outputs[0];
  const Offsets left = broadcast_offsets(call.inputs[0].shape, result.shape);
  const Offsets right = broadcast_offsets(call.inputs[1].shape, result.shape);
  const auto text = [&](size_t input, size_t index) {
    return call.strings.text(call.inputs[input].elements<uint32_t>()[index]);
  };
  for (size_t index = 0; index < left.size(); ++index)
    result.elements<uint32_t>()[index] =
        call.strings.intern(concat({text(0, left[index]), text(1, right[index])}));
}

constexpr std::string_view whitespace = " \t\n\v\f\r";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

/// A negative `max_splits` sets no limit.
Pieces split_text(std::string_view text, std::string_view delimiter, int64_t max_splits) {
  if (delimiter.empty()) text = trimmed(text);
  Pieces pieces;
  if (text.empty()) return pieces;
  while (std::ssize(pieces) != max_splits) {
    const size_t end = delimiter.empty() ? text.find_first_of(whitespace) : text.find(delimiter);
    if (end == std::string_view::npos) break;
    pieces.push_back(text.substr(0, end));
    text = delimiter.empty() ? trimmed(text.substr(end)) : text.substr(end + delimiter.size());
  }
  pieces.push_back(text);
  return pieces;
}

void split(const KernelCall& call) {
  const std::span<uint32_t> handles = call.inputs[0].elements<uint32_t>();
  const std::span<int64_t> counts = call.late->allocate_output(1, call.inputs[0].shape).elements<int64_t>();
  std::vector<Pieces> rows(handles.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    rows[index] = split_text(call.strings.text(handles[index]), call.attributes.text("delimiter"),
                             call.attributes.integer("maxsplit"));
    counts[index] = std::ssize(rows[index]);
  }
  write_pieces(call, rows, "");
}

void infer_normalizer(Inference& in) {
  // In these, I and i are not a pair.
  if (const std::string& locale = in.attributes().text("locale");
      locale.starts_with("tr") || locale.starts_with("az"))
    fail(ErrorCode::unsupported_model, {"The locale \"", locale, "\" is not supported."});
  Dims shape = in.shape(0);
  if (shape.size() == 2) shape[0] = unify(shape[0], 1, "The rows of the input and those expected");
  if (!texts_in(in.attributes(), "stopwords").empty()) shape.back() = Dim::unknown();
  in.set_shape(shape);
}

void normalize(const KernelCall& call) {
  const bool minds_case = call.attributes.flag("is_case_sensitive");
  const auto compared = [&](std::string_view text) {
    return minds_case ? std::string(text) : in_case(text, LetterCase::lower);
  };
  std::unordered_set<std::string> stopwords;
  for (const std::string& word : texts_in(call.attributes, "stopwords")) stopwords.insert(compared(word));
  const std::string& action = call.attributes.text("case_change_action");
  const LetterCase letter_case = action == "LOWER" ? LetterCase::lower : LetterCase::upper;
  std::vector<uint32_t> kept;
  for (const uint32_t handle : call.inputs[0].elements<uint32_t>()) {
    const std::string_view text = call.strings.text(handle);
    if (!stopwords.empty() && stopwords.contains(compared(text))) continue;
    kept.push_back(action == "NONE" ? handle : call.strings.intern(in_case(text, letter_case)));
  }
  if (kept.empty() && !stopwords.empty()) kept.push_back(call.strings.intern(""));
  Ints shape(call.inputs[0].rank(), 1);
  shape.back() = std::ssize(kept);
  std::ranges::copy(kept, call.late->allocate_output(0, shape).elements<uint32_t>().begin());
}

}  // namespace

void infer_pieces(Inference& in) {
  Dims shape = in.shape(0);
  shape.push_back(Dim::unknown());
  in.set_shape(shape);
}

void write_pieces(const KernelCall& call, std::span<const Pieces> rows, std::string_view padding) {
  size_t width = 0;
  for (const Pieces& row : rows) width = std::max(width, row.size());
  Ints shape(call.inputs[0].shape.begin(), call.inputs[0].shape.end());
  shape.push_back(static_cast<int64_t>(width));
  uint32_t* next = call.late->allocate_output(0, shape).elements<uint32_t>().data();
  for (const Pieces& row : rows) {
    for (const std::string_view piece : row) *next++ = call.strings.intern(piece);
    next = std::fill_n(next, width - row.size(), call.strings.intern(padding));
  }
}

void define_strings(OpDefs& ops) {
  ops.emplace_back("StringConcat", "Each string of X followed by that of Y, with broadcasting.")
      .since(20)
      .input("X", DType::string)
      .input("Y", DType::string)
      .output("Z", DType::string)
      .infer([](Inference& in) { in.set_shape(broadcast_shapes(in.shape(0), in.shape(1))); })
      .reference(concatenate);

  ops.emplace_back("StringSplit",
                   "The pieces of each string between delimiters, or whitespace, and their number.")
      .since(20)
      .input("X", DType::string)
      .output("Y", DType::string)
      .output("Z", DType::int64)
      .text("delimiter", "")
      .integer("maxsplit", -1)
      .shapes_from_running()
      .infer([](Inference& in) {
        infer_pieces(in);
        in.set_shape(in.shape(0), 1);
      })
      .reference(split);

  ops.emplace_back("StringNormalizer", "Removes stop words from a row of strings, and changes their case.")
      .since(10)
      .input("X", DType::string)
      .rank(1, 2)
      .output("Y", DType::string)
      .choice("case_change_action", {"NONE", "LOWER", "UPPER"})
      .integer("is_case_sensitive", 0)
      .text("locale", "")
      .optional_attribute("stopwords", AttributeKind::texts)
      .shapes_from_running()
      .infer(infer_normalizer)
      .reference(normalize);
}

}  // namespace firecrest
