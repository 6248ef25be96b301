#include <algorithm>

#include "core/kernels/element_bits.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/casts.h"
#include "core/ops/containers.h"
#include "core/ops/key_index.h"
#include "core/ops/ml_common.h"
#include "core/ops/text_casts.h"

namespace firecrest {
namespace {

void check_map(const Inference& in, DType keys) {
  const ValueType& type = in.type(0);
  if (type.key_dtype != keys || type.is_sequence || type.is_optional)
    reject({"Input \"X\" is ", type.to_string(), "; expected a map with ", dtype_name(keys), " keys."});
}

void check_scores(const ValueType& scores, size_t labels) {
  if (!scores.shape) return;
  const bool is_matrix_or_row = scores.has_rank(1) || scores.has_rank(2);
  if (!is_matrix_or_row || never_equal(scores.shape->back(), static_cast<int64_t>(labels)))
    reject({"Input \"X\" is ", scores.to_string(), "; expected rows of ", labels, ", one for each label."});
}

void infer_zip(Inference& in) {
  const Attribute& labels = class_labels(in.attributes());
  check_scores(tensor_input(in, 0), length_of(labels));
  in.output().is_sequence = true;
  in.output().key_dtype = dtype_in(labels);
}

void zip(const KernelCall& call) {
  const TensorView& x = call.inputs[0];
  const Tensor labels = as_constant(class_labels(call.attributes), call.strings).load();
  check_scores({x.dtype, Dims(x.shape.begin(), x.shape.end())}, labels.view().count());
  const SharedContainer maps = std::make_shared<Container>();
  maps->keys.assign(sample_count(x), labels);
  maps->items.reserve(sample_count(x));
  for (size_t sample = 0; sample < sample_count(x); ++sample)
    maps->items.push_back(
        owned_copy({x.dtype, labels.shape(), &x.elements<float>()[sample * labels.view().count()]}));
  call.late->set_container(0, maps);
}

const Attribute& vocabulary(const Attributes& attributes) {
  return only_list(attributes, {"int64_vocabulary", "string_vocabulary"});
}

void infer_dict_vectorizer(Inference& in) {
  check_map(in, dtype_in(vocabulary(in.attributes())));
  in.set_shape({1, static_cast<int64_t>(length_of(vocabulary(in.attributes())))});
}

/// The map's value for each of the keys, as a row. Zeroed storage is 0, or the empty string.
void look_up_row(const Container& map, const TensorView& keys, const TensorView& row,
                 const StringTable& strings) {
  const KeyIndex given(map.keys[0].view(), strings);
  for (size_t index = 0; index < keys.count(); ++index) {
    const size_t position = given.find(keys, index, strings);
    store_bits(row, index, position < given.size() ? load_bits(map.items[0].view(), position) : 0);
  }
}

void vectorize_dict(const KernelCall& call) {
  const Tensor keys = as_constant(vocabulary(call.attributes), call.strings).load();
  const TensorView row = call.late->allocate_output(0, Ints{1, keys.shape()[0]});
  look_up_row(*call.late->take_container(0), keys.view(), row, call.strings);
}

DType cast_map_dtype(const Operator& op, size_t /*output*/) {
  const std::string& target = op.attributes().text("cast_to");
  return target == "TO_FLOAT" ? DType::float32 : target == "TO_INT64" ? DType::int64 : DType::string;
}

bool is_sparse(const Attributes& attributes) { return attributes.text("map_form") == "SPARSE"; }

void infer_cast_map(Inference& in) {
  check_map(in, DType::int64);
  in.set_shape({1, is_sparse(in.attributes()) ? Dim(in.attributes().integer("max_map")) : Dim::unknown()});
}

void cast_map(const KernelCall& call) {
  Container map = *call.late->take_container(0);
  const Tensor given = map.items[0];
  map.items[0] = Tensor(call.outputs[0].dtype, given.shape());
  if (is_text_cast(given.dtype(), map.items[0].dtype())) {
    cast_text(given.view(), map.items[0].view(), call.strings);
  } else {
    cast_tensor(given.view(), map.items[0].view());
  }
  Tensor keys = owned_copy(map.keys[0].view());
  std::ranges::sort(keys.elements<int64_t>());
  if (is_sparse(call.attributes)) {
    if (keys.view().count() > 0 && keys.elements<int64_t>()[0] < 0)
      reject({"The map has the key ", keys.elements<int64_t>()[0], "; a sparse one has none below 0."});
    keys = Tensor(DType::int64, {call.attributes.integer("max_map")});
    int64_t next = 0;
    for (int64_t& key : keys.elements<int64_t>()) key = next++;
  }
  look_up_row(map, keys.view(), call.late->allocate_output(0, Ints{1, keys.shape()[0]}), call.strings);
}

}  // namespace

void define_maps(OpDefs& ops) {
  on_containers(define_ml(ops, "ZipMap", "For each row, a map from the labels to its values."))
      .input("X", DType::float32)
      .output("Z", DType::float32)
      .optional_attribute("classlabels_int64s", AttributeKind::integers)
      .optional_attribute("classlabels_strings", AttributeKind::texts)
      .infer(infer_zip)
      .reference(zip);

  on_containers(define_ml(ops, "DictVectorizer", "A map's values in the order of a vocabulary, as one row."))
      .input("X", DType::float32 | DType::float64 | DType::int64 | DType::string)
      .output("Y", Like{"X"})
      .optional_attribute("int64_vocabulary", AttributeKind::integers)
      .optional_attribute("string_vocabulary", AttributeKind::texts)
      .infer(infer_dict_vectorizer)
      .reference(vectorize_dict);

  on_containers(define_ml(ops, "CastMap", "A map's values in the order of their keys, as one row."))
      .input("X", DType::float32 | DType::string)
      .output("Y", DType::float32 | DType::int64 | DType::string)
      .choice("cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"})
      .choice("map_form", {"DENSE", "SPARSE"})
      .integer("max_map", 1)
      .output_dtype(cast_map_dtype)
      .infer(infer_cast_map)
      .reference(cast_map);
}

}  // namespace firecrest
