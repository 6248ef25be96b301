#pragma once

#include <span>

#include "core/graph/inference.h"
#include "core/ops/builder.h"
#include "core/ops/families.h"

// What the operators of ai.onnx.ml share.

namespace firecrest {

inline constexpr DTypeSet feature_dtypes = DType::float32 | DType::float64 | DType::int32 | DType::int64;

OpDef& define_ml(OpDefs& ops, std::string_view type, std::string_view description);
OpDef& with_attributes(OpDef& def, AttributeKind kind, std::initializer_list<std::string_view> names);
/// A model whose input `X` has a row of features for each sample, or is one such row.
OpDef& define_predictor(OpDefs& ops, std::string_view type, std::string_view description);
/// Its outputs are the label `Y` and the scores `Z`.
OpDef& define_classifier(OpDefs& ops, std::string_view type, std::string_view description,
                         std::string_view integer_labels);

/// These are empty where the attribute is not given.
IntSpan ints_in(const Attributes& attributes, std::string_view name);
std::span<const float> reals_in(const Attributes& attributes, std::string_view name);
std::span<const std::string> texts_in(const Attributes& attributes, std::string_view name);
/// From a list or a tensor of that name, or from the tensor `name_as_tensor`.
std::vector<double> numbers_in(const Attributes& attributes, std::string_view name);

size_t length_of(const Attribute& list);
/// The dtype of a list's items, or of a tensor.
DType dtype_in(const Attribute& list);
/// The one of these lists that has items. Throws unless there is exactly one.
const Attribute& only_list(const Attributes& attributes, std::initializer_list<std::string_view> names);
const Attribute& class_labels(const Attributes& attributes);
void check_length(std::string_view attribute, size_t length, size_t expected);

/// A list as a constant of rank 1.
Variable& list_constant(const Attribute& list, Builder& b);

/// The samples in the first input.
Dim sample_count(const Inference& in);
size_t sample_count(const TensorView& x);
void check_feature_count(const Inference& in, size_t expected);

}  // namespace firecrest
