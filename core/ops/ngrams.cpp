#include "core/ops/ngrams.h"

#include <algorithm>

#include "core/base/convert.h"
#include "core/ops/attribute_constants.h"
#include "core/ops/ml_common.h"

namespace firecrest {
namespace {

void infer_counts(Inference& in) {
  const NgramPool pool(in.attributes());
  if ((in.dtype(0) == DType::string) != (dtype_in(pool.tokens) == DType::string))
    reject({"The input is ", dtype_name(in.dtype(0)), ", but the pool is ", dtype_name(dtype_in(pool.tokens)),
            "."});
  Dims shape = in.shape(0);
  shape.back() = static_cast<int64_t>(pool.columns);
  in.set_shape(shape);
}

size_t occurrences(IntSpan ngram, IntSpan row, size_t step) {
  size_t count = 0;
  for (size_t start = 0; start + (ngram.size() - 1) * uint64_t{step} < row.size(); ++start) {
    size_t matched = 0;
    while (matched < ngram.size() && row[start + matched * step] == ngram[matched]) ++matched;
    count += matched == ngram.size() ? 1 : 0;
  }
  return count;
}

void count_ngrams(const KernelCall& call) {
  const NgramPool pool(call.attributes);
  const Ints tokens = read_as<int64_t>(as_constant(pool.tokens, call.strings).load().view());
  const Ints x = read_as<int64_t>(call.inputs[0]);
  const auto length = static_cast<size_t>(call.inputs[0].shape.back());
  std::ranges::fill(call.outputs[0].elements<float>(), 0);
  for (size_t sample = 0; sample < sample_count(call.inputs[0]); ++sample) {
    const IntSpan row = IntSpan(x).subspan(sample * length, length);
    const std::span<float> counts =
        call.outputs[0].elements<float>().subspan(sample * pool.columns, pool.columns);
    for (const auto [start, size, column] : pool.ngrams) {
      for (size_t step = 1; step <= (size == 1 ? 1 : pool.widest_step(length)); ++step)
        counts[column] += static_cast<float>(occurrences(IntSpan(tokens).subspan(start, size), row, step));
    }
    pool.weigh(counts);
  }
}

}  // namespace

NgramPool::NgramPool(const Attributes& attributes)
    : tokens(only_list(attributes, {"pool_int64s", "pool_strings"})),
      max_skip_(attributes.integer("max_skip_count")),
      only_presence_(attributes.text("mode") == "IDF") {
  if (const std::string& mode = attributes.text("mode"); mode != "TF" && mode != "IDF" && mode != "TFIDF")
    reject({"The attribute \"mode\" is \"", mode, "\"; expected one of TF, IDF, TFIDF."});
  const int64_t shortest = attributes.integer("min_gram_length");
  const int64_t longest = attributes.integer("max_gram_length");
  if (shortest < 1 || longest < shortest || max_skip_ < 0)
    reject(
        {"It cannot count n-grams of ", shortest, " to ", longest, " tokens with ", max_skip_, " skipped."});
  const Ints& starts = attributes.ints("ngram_counts");
  const Ints& indexes = attributes.ints("ngram_indexes");
  const auto total = static_cast<int64_t>(length_of(tokens));
  size_t listed = 0;
  for (int64_t length = 1; length <= std::ssize(starts); ++length) {
    const int64_t begin = starts[length - 1];
    const int64_t end = length < std::ssize(starts) ? starts[length] : total;
    if (begin < 0 || end < begin || end > total || (end - begin) % length != 0)
      reject({"The attribute \"ngram_counts\" does not divide the pool into n-grams."});
    for (int64_t start = begin; start < end; start += length, ++listed) {
      if (listed < indexes.size() && length >= shortest && length <= longest)
        ngrams.push_back(
            {static_cast<size_t>(start), static_cast<size_t>(length), static_cast<size_t>(indexes[listed])});
    }
  }
  check_length("ngram_indexes", indexes.size(), listed);
  for (const int64_t index : indexes) {
    if (index < 0 || index >= INT32_MAX) reject({"The attribute \"ngram_indexes\" holds ", index, "."});
    columns = std::max(columns, static_cast<size_t>(index) + 1);
  }
  const std::span<const float> weights = reals_in(attributes, "weights");
  if (weights.empty() || attributes.text("mode") == "TF") return;
  check_length("weights", weights.size(), listed);
  weights_.resize(columns);
  for (size_t ngram = 0; ngram < listed; ++ngram) weights_[indexes[ngram]] = weights[ngram];
}

void NgramPool::weigh(std::span<float> counts) const {
  for (size_t column = 0; column < columns; ++column) {
    if (counts[column] == 0) continue;
    if (only_presence_) counts[column] = 1;
    if (!weights_.empty()) counts[column] *= weights_[column];
  }
}

size_t NgramPool::widest_step(size_t row_length) const {
  return static_cast<size_t>(std::min(max_skip_, static_cast<int64_t>(row_length))) + 1;
}

void define_ngrams(OpDefs& ops) {
  ops.emplace_back("TfIdfVectorizer", "Counts the n-grams of a pool in each row of tokens.")
      .since(9)
      .input("X", dtypes::indices | DType::string)
      .rank(1, 2)
      .output("Y", DType::float32)
      .required_attribute("mode", AttributeKind::text)
      .required_attribute("min_gram_length", AttributeKind::integer)
      .required_attribute("max_gram_length", AttributeKind::integer)
      .required_attribute("max_skip_count", AttributeKind::integer)
      .required_attribute("ngram_counts", AttributeKind::integers)
      .required_attribute("ngram_indexes", AttributeKind::integers)
      .optional_attribute("pool_int64s", AttributeKind::integers)
      .optional_attribute("pool_strings", AttributeKind::texts)
      .optional_attribute("weights", AttributeKind::reals)
      .infer(infer_counts)
      .reference(count_ngrams);
}

}  // namespace firecrest
