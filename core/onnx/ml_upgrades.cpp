#include "core/onnx/ml_upgrades.h"

#include <numeric>

#include "core/ops/edition.h"
#include "core/ops/forest.h"

namespace firecrest::onnx {
namespace {

// At first a LabelEncoder had one list of strings, and went to or from positions in it.
[[maybe_unused]] void classes_to_table(Draft& draft) {
  const auto* classes = std::get_if<Strings>(draft.attributes.find("classes_strings"));
  if (!classes) return;
  const Strings texts = *classes;
  Ints positions(texts.size());
  std::iota(positions.begin(), positions.end(), 0);
  const bool reads_texts = draft.input(0).dtype() == DType::string;
  draft.attributes.erase("classes_strings")
      .set(reads_texts ? "keys_strings" : "values_strings", texts)
      .set(reads_texts ? "values_int64s" : "keys_int64s", positions);
}

[[maybe_unused]] void add_checked_forest(Draft& draft) {
  draft.add_to_graph();
  const Operator& op = *draft.results->front()->producer();
  try {
    const Forest forest(op.def(), op.attributes());
    const std::optional<Dims>& shape = op.input(0).shape();
    if (shape && shape->back().is_static()) forest.check_features(shape->back().value());
  } catch (const Error& error) {
    op.blame(error, error.code());
  }
}

}  // namespace

void prepare_ml_operator(Draft& draft) {
  if constexpr (is_full_edition) {
    if (draft.def.name == "LabelEncoder" && draft.opset < 2) classes_to_table(draft);
    if (draft.def.name.starts_with("TreeEnsemble")) add_checked_forest(draft);
  }
}

}  // namespace firecrest::onnx
