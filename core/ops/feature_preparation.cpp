// The operators of ai.onnx.ml that scale, fill and arrange numbers. Each is a few standard operators.

#include <cmath>

#include "core/ops/ml_common.h"
#include "core/ops/same_shape.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

/// One value for all features, or one for each.
Variable& per_feature(const Attribute& list, DType dtype, Builder& b) {
  Variable& values = b.cast(list_constant(list, b), dtype);
  return length_of(list) == 1 ? b.reshape(values, {}) : values;
}

void check_per_feature(const Inference& in, const Attribute* list) {
  if (list && length_of(*list) > 1) check_feature_count(in, length_of(*list));
}

void infer_scaler(Inference& in) {
  for (const char* name : {"offset", "scale"}) check_per_feature(in, in.attributes().find(name));
  infer_same_shape(in);
}

Replacement decompose_scaler(const Operator& op, Builder& b) {
  const DType dtype = op.input(0).dtype() == DType::float64 ? DType::float64 : DType::float32;
  Variable* x = &b.cast(op.input(0), dtype);
  for (const auto& [name, operation] : {std::pair{"offset", "Sub"}, {"scale", "Mul"}}) {
    if (!reals_in(op.attributes(), name).empty())
      x = &b.add(operation, {x, &per_feature(*op.attributes().find(name), dtype, b)});
  }
  return b.cast(*x, DType::float32);
}

Replacement decompose_normalizer(const Operator& op, Builder& b) {
  const std::string& norm = op.attributes().text("norm");
  Variable& x = b.cast(op.input(0), DType::float32);
  Variable& size = b.add(norm == "MAX" ? "ReduceMax" : concat({"Reduce", norm}), {&x, &b.ints({-1})});
  Variable& is_zero = b.add("Equal", {&size, &b.scalar(0, DType::float32)});
  return b.add("Div", {&x, &b.add("Where", {&is_zero, &b.scalar(1, DType::float32), &size})});
}

Replacement decompose_binarizer(const Operator& op, Builder& b) {
  const DType dtype = op.input(0).dtype();
  const DType compared = dtype == DType::float32 ? dtype : DType::float64;
  Variable& threshold = b.scalar(op.attributes().real("threshold"), compared);
  return b.cast(b.add("Greater", {&b.cast(op.input(0), compared), &threshold}), dtype);
}

const Attribute& imputed_values(const Attributes& attributes, DType dtype) {
  return only_list(attributes,
                   {dtypes::floats.contains(dtype) ? "imputed_value_floats" : "imputed_value_int64s"});
}

void infer_imputer(Inference& in) {
  check_per_feature(in, &imputed_values(in.attributes(), in.dtype(0)));
  infer_same_shape(in);
}

Variable& is_missing(const Operator& op, Builder& b) {
  Variable& x = op.input(0);
  if (!dtypes::floats.contains(x.dtype())) {
    Variable& marker = list_constant(op.attributes().integer("replaced_value_int64"), b);
    return b.add("Equal", {&b.cast(x, DType::int64), &marker});
  }
  const float marker = op.attributes().real("replaced_value_float");
  return std::isnan(marker) ? b.add("IsNaN", {&x}) : b.add("Equal", {&x, &b.scalar(marker, x.dtype())});
}

Replacement decompose_imputer(const Operator& op, Builder& b) {
  Variable& x = op.input(0);
  Variable& values = per_feature(imputed_values(op.attributes(), x.dtype()), x.dtype(), b);
  return b.add("Where", {&is_missing(op, b), &values, &x});
}

void infer_extractor(Inference& in) {
  Dims shape = in.shape(0).size() == 1 ? Dims(2, 1) : in.shape(0);
  shape.back() = product(in.shape(1));
  in.set_shape(shape);
}

Replacement decompose_extractor(const Operator& op, Builder& b) {
  Variable& x = op.input("X");
  if (!x.shape()) {
    fail(ErrorCode::unsupported_model, {op.describe(), ": The rank of its input must be known."});
  }
  Variable& rows = x.type().has_rank(1) ? b.unsqueeze(x, {0}) : x;
  return b.add("Gather", {&rows, &b.reshape(op.input("Y"), {-1})}, {{"axis", int64_t{-1}}});
}

void infer_vectorizer(Inference& in) {
  const Ints& widths = in.attributes().ints("inputdimensions");
  check_length("inputdimensions", widths.size(), in.input_count());
  Dim samples = sample_count(in);
  Dim total = 0;
  for (size_t input = 0; input < widths.size(); ++input) {
    if (widths[input] < 0)
      reject({"The input dimensions are ", to_string(widths), "; none may be negative."});
    samples = unify(samples, in.shape(input).size() == 1 ? 1 : in.shape(input)[0], "The numbers of samples");
    total = total + widths[input];
  }
  in.set_shape({samples, total});
}

// Each input is cut, or filled up with zeros, to its stated width.
Replacement decompose_vectorizer(const Operator& op, Builder& b) {
  const Ints& widths = op.attributes().ints("inputdimensions");
  check_length("inputdimensions", widths.size(), op.inputs().size());
  std::vector<Variable*> parts;
  parts.reserve(widths.size());
  for (Variable* input : op.inputs()) {
    const int64_t width = widths[parts.size()];
    const int64_t axis = input->shape() && input->shape()->size() > 1 ? 1 : -1;
    Variable* part = &b.add("Flatten", {&b.cast(*input, DType::float32)}, {{"axis", axis}});
    if (!part->shape() || part->shape()->back() != width)
      part = &b.slice(b.add("Pad", {part, &b.ints({0, 0, 0, width})}), 1, 0, width);
    parts.push_back(part);
  }
  return b.concat(parts, 1);
}

}  // namespace

void define_feature_preparation(OpDefs& ops) {
  with_attributes(define_ml(ops, "Scaler", "(X - offset) * scale."), AttributeKind::reals,
                  {"offset", "scale"})
      .input("X", feature_dtypes)
      .rank(1, max_rank)
      .output("Y", DType::float32)
      .infer(infer_scaler)
      .decompose(decompose_scaler);

  define_ml(ops, "Normalizer", "Divides each row by its maximum or its norm, unless that is 0.")
      .input("X", feature_dtypes)
      .rank(1, 2)
      .output("Y", DType::float32)
      .choice("norm", {"MAX", "L1", "L2"})
      .infer(infer_same_shape)
      .decompose(decompose_normalizer);

  define_ml(ops, "Binarizer", "1 above a threshold, and else 0.")
      .input("X", feature_dtypes)
      .output("Y", Like{"X"})
      .real("threshold", 0)
      .infer(infer_same_shape)
      .decompose(decompose_binarizer);

  define_ml(ops, "Imputer", "Replaces the values that mark a missing feature.")
      .input("X", feature_dtypes)
      .rank(1, max_rank)
      .output("Y", Like{"X"})
      .optional_attribute("imputed_value_floats", AttributeKind::reals)
      .optional_attribute("imputed_value_int64s", AttributeKind::integers)
      .real("replaced_value_float", 0)
      .integer("replaced_value_int64", 0)
      .infer(infer_imputer)
      .decompose(decompose_imputer);

  define_ml(ops, "ArrayFeatureExtractor", "The elements at the positions `Y` along the last axis.")
      .input("X", feature_dtypes | DType::string)
      .rank(1, max_rank)
      .input("Y", DType::int64)
      .output("Z", Like{"X"})
      .infer(infer_extractor)
      .decompose(decompose_extractor);

  define_ml(ops, "FeatureVectorizer", "Joins its inputs into one row of features for each sample.")
      .input("X", feature_dtypes)
      .rank(1, max_rank)
      .variadic()
      .output("Y", DType::float32)
      .required_attribute("inputdimensions", AttributeKind::integers)
      .infer(infer_vectorizer)
      .decompose(decompose_vectorizer);
}

}  // namespace firecrest
