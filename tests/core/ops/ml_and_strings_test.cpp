#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/ops/text_casts.h"
#include "tests/support/harness.h"
#ifdef __EMSCRIPTEN__
#include "core/cpu/cpu_backend.h"
#endif

namespace firecrest::test {
namespace {

using ::testing::HasSubstr;

/// Each output as its shape and its elements, such as "[2] a|b", or else the error. Operands of dtype string
/// take their texts from `texts`, in turn.
std::string outcome(const OperatorCase& test_case, const Strings& texts, std::unique_ptr<Backend> backend) {
  std::string described;
  const std::string error = error_of([&] {
    Session session(graph_of(test_case, false), std::move(backend), false);
    std::vector<size_t> wanted(test_case.output_count);
    std::iota(wanted.begin(), wanted.end(), 0);
    // A second run finds the handles of the first one gone.
    for (int run = 0; run < 2; ++run) {
      session.begin(wanted);
      if (run > 0) session.strings().intern("shifts every later handle");
      auto text = texts.begin();
      size_t index = 0;
      for (const Tensor& feed : feeds_of(test_case)) {
        const TensorView into = session.feed(index++, feed.dtype(), feed.shape());
        if (feed.dtype() != DType::string) {
          std::ranges::copy(feed.view().bytes(), into.bytes().begin());
          continue;
        }
        for (uint32_t& handle : into.elements<uint32_t>()) handle = session.strings().intern(*text++);
      }
      while (!session.advance(0)) {
      }
    }
    described = join(wanted, "; ", [&](size_t index) {
      const TensorView output = session.output(index);
      const Tensor spelled(DType::string, Ints(output.shape.begin(), output.shape.end()));
      if (output.dtype != DType::string) cast_text(output, spelled.view(), session.strings());
      const std::span handles =
          (output.dtype == DType::string ? output : spelled.view()).elements<uint32_t>();
      return concat({to_string(output.shape), " ",
                     join(handles, "|", [&](uint32_t handle) { return session.strings().text(handle); })});
    });
  });
  return described.empty() ? error : described;
}

/// From the reference. The test fails if the tuned backend has another.
std::string outcome(const OperatorCase& test_case, const Strings& texts = {}) {
  std::string plain = outcome(test_case, texts, nullptr);
#ifdef __EMSCRIPTEN__
  EXPECT_EQ(outcome(test_case, texts, make_cpu_backend(1)), plain);
#endif
  return plain;
}

Tensor strings(Ints shape) { return Tensor(DType::string, std::move(shape)); }

Attributes with(Attributes attributes, const Attributes& more) {
  for (const auto& [name, value] : more) attributes.set(name, value);
  return attributes;
}

/// Two trees of one branch each, on feature 0 at 1 and on feature 1 at 2. Their four leaves vote in turn.
Attributes stumps(const std::string& prefix, const Ints& targets, const Floats& weights,
                  const std::string& mode = "BRANCH_LEQ") {
  Attributes trees = {{"nodes_treeids", Ints{7, 7, 7, 3, 3, 3}},
                      {"nodes_nodeids", Ints{0, 1, 2, 0, 2, 1}},
                      {"nodes_modes", Strings{mode, "LEAF", "LEAF", mode, "LEAF", "LEAF"}},
                      {"nodes_featureids", Ints{0, 0, 0, 1, 0, 0}},
                      {"nodes_values", Floats{1, 0, 0, 2, 0, 0}},
                      {"nodes_truenodeids", Ints{1, 0, 0, 1, 0, 0}},
                      {"nodes_falsenodeids", Ints{2, 0, 0, 2, 0, 0}},
                      {"nodes_missing_value_tracks_true", Ints{1, 0, 0, 0, 0, 0}},
                      {prefix + "_treeids", Ints{7, 7, 3, 3}},
                      {prefix + "_nodeids", Ints{1, 2, 1, 2}},
                      {prefix + "_ids", targets},
                      {prefix + "_weights", weights}};
  if (prefix == "target") trees.set("n_targets", int64_t{1});
  return trees;
}

/// Below, at and above both thresholds, and then missing.
Tensor samples() { return floats({4, 2}, {0, 1, 1, 2, 2, 3, NAN, NAN}); }

TEST(Trees, EachModeComparesAsItsNameSaysAndMissingValuesFollowTheirFlag) {
  const std::pair<std::string, std::string> cases[] = {
      {"BRANCH_LEQ", "11|11|0|1"}, {"BRANCH_LT", "11|0|0|1"}, {"BRANCH_GTE", "0|11|11|1"},
      {"BRANCH_GT", "0|0|11|1"},   {"BRANCH_EQ", "0|11|0|1"}, {"BRANCH_NEQ", "11|0|11|11"}};
  for (const auto& [mode, expected] : cases) {
    EXPECT_EQ(outcome({"TreeEnsembleRegressor", {samples()}, stumps("target", Ints(4), {1, 0, 10, 0}, mode)}),
              "[4, 1] " + expected)
        << mode;
  }
}

TEST(Trees, VotesAreAggregatedAndThenShifted) {
  const Attributes trees = with(stumps("target", {0, 1, 0, 1}, {2, 3, 4, 5}),
                                {{"n_targets", int64_t{2}}, {"base_values", Floats{10, 20}}});
  for (const auto& [function, first] :
       {std::pair{"SUM", "16"}, {"AVERAGE", "13"}, {"MIN", "12"}, {"MAX", "14"}}) {
    EXPECT_EQ(
        outcome({"TreeEnsembleRegressor", {int64s({0, 0})}, with(trees, {{"aggregate_function", function}})}),
        concat({"[1, 2] ", first, "|20"}));
  }
}

TEST(Trees, OneScoreStandsForTheSecondOfTwoClasses) {
  const auto classify = [](const Ints& classes, const Floats& weights) {
    const Attributes attributes =
        with(stumps("class", classes, weights), {{"classlabels_strings", Strings{"no", "yes"}}});
    return outcome({"TreeEnsembleClassifier", {floats({2, 2}, {0, 0, 5, 5})}, attributes, 2});
  };
  EXPECT_EQ(classify(Ints(4), {0.25, 0.5, 0, 0.25}), "[2] no|yes; [2, 2] 0.75|0.25|0.25|0.75");
  EXPECT_EQ(classify(Ints(4), {0.25, -3, 0, 1}), "[2] yes|no; [2, 2] -0.25|0.25|2|-2");
  EXPECT_EQ(classify({0, 1, 1, 1}, {3, 1, 2, 1}), "[2] no|yes; [2, 2] 3|2|0|2");
}

TEST(Trees, MembershipTakesOneSetForEachSuchNode) {
  const Attributes tree = {{"n_targets", int64_t{1}},
                           {"tree_roots", Ints{0}},
                           {"nodes_modes", Constant(tensor_of(DType::uint8, {2}, {6, 6}))},
                           {"nodes_featureids", Ints{0, 0}},
                           {"nodes_splits", Constant(floats({2}, {0, 0}))},
                           {"membership_values", Constant(floats({5}, {4, 1, NAN, 2, NAN}))},
                           {"nodes_truenodeids", Ints{0, 1}},
                           {"nodes_trueleafs", Ints{1, 1}},
                           {"nodes_falsenodeids", Ints{1, 2}},
                           {"nodes_falseleafs", Ints{0, 1}},
                           {"leaf_targetids", Ints(3)},
                           {"leaf_weights", Constant(floats({3}, {10, 20, 30}))}};
  EXPECT_EQ(outcome({"TreeEnsemble", {floats({5, 1}, {1, 2, 3, 4, NAN})}, tree}), "[5, 1] 10|20|30|10|30");
}

TEST(Trees, MalformedOnesAreRefused) {
  const std::pair<Attributes, std::string> cases[] = {
      {{{"nodes_truenodeids", Ints(6)}}, "form a cycle"},
      {{{"nodes_falsenodeids", Ints(6, 9)}}, "Tree 7 has no node 9"},
      {{{"nodes_nodeids", Ints(6)}}, "two nodes numbered 0"},
      {{{"nodes_featureids", Ints(6, 2)}}, "tests feature 2, but the input has only 2"},
      {{{"nodes_values", Floats(5)}}, "\"nodes_values\" has 5 entries; expected 6"},
      {{{"target_ids", Ints(4, 1)}}, "\"target_ids\" holds 1"},
  };
  for (const auto& [fault, message] : cases) {
    const OperatorCase bad{
        "TreeEnsembleRegressor", {samples()}, with(stumps("target", Ints(4), Floats(4)), fault)};
    EXPECT_THAT(outcome(bad, {}, nullptr), HasSubstr(message));
  }
}

TEST(Scores, KernelsAndDecompositionsTransformThemAlike) {
  const std::pair<std::string, Values> cases[] = {{"LOGISTIC", {0.549834, 0.5, 0.668188}},
                                                  {"SOFTMAX", {0.288396, 0.236119, 0.475485}},
                                                  {"SOFTMAX_ZERO", {0.377541, 0, 0.622459}},
                                                  {"PROBIT", {-0.841621, -INFINITY, 0.524401}}};
  for (const auto& [name, expected] : cases) {
    // The probit is an approximation, and these are the true quantiles.
    const Tolerance tolerance{name == "PROBIT" ? 1e-3 : 1e-5, 0};
    const Attributes linear = {
        {"targets", int64_t{3}}, {"coefficients", Floats{0.2F, 0, 0, 0, 0, 0.7F}}, {"post_transform", name}};
    const Attributes trees = with(stumps("target", {0, 0, 2, 2}, {0.2F, 0, 0.7F, 0}),
                                  {{"n_targets", int64_t{3}}, {"post_transform", name}});
    EXPECT_TRUE(is_close(result_of({"LinearRegressor", {floats({2}, {1, 1})}, linear}),
                         floats({1, 3}, expected), tolerance))
        << name;
    EXPECT_TRUE(is_close(result_of({"TreeEnsembleRegressor", {floats({2}, {1, 1})}, trees}),
                         floats({1, 3}, expected), tolerance))
        << name;
  }
}

Attributes three_classes() {
  return {{"classlabels_ints", Ints{4, 5, 6}},
          {"vectors_per_class", Ints{1, 1, 1}},
          {"support_vectors", Floats{1, 0, 0, 1, -1, -1}},
          {"coefficients", Floats{1, -1, -1, 1, 1, -1}},
          {"rho", Floats{0, 0, 0.5}},
          {"kernel_params", Floats{0.5, 1, 2}}};
}

TEST(SupportVectors, ClassesMeetInPairs) {
  EXPECT_EQ(outcome({"SVMClassifier", {floats({2, 2}, {2, 1, -1, -2})}, three_classes(), 2}),
            "[2] 4|6; [2, 3] 1|5|4.5|1|-4|-4.5");
  // Pairwise odds of 2, 4 and 2 are those of the distribution 4:2:1.
  const float log2 = std::log(2.0F);
  const Attributes odds =
      with(three_classes(), {{"prob_a", Floats(3)}, {"prob_b", Floats{-log2, -2 * log2, -log2}}});
  EXPECT_TRUE(is_close(run_reference({"SVMClassifier", {floats({2}, {2, 1})}, odds, 2})[1],
                       floats({1, 3}, {4.0 / 7, 2.0 / 7, 1.0 / 7}), {5e-3, 0}));
}

TEST(SupportVectors, EachKernelHasItsFormula) {
  const std::pair<std::string, double> cases[] = {
      {"LINEAR", 5}, {"POLY", 3.5 * 3.5}, {"RBF", std::exp(-2.5)}, {"SIGMOID", std::tanh(3.5)}};
  for (const auto& [kernel, value] : cases) {
    const Attributes machine = {{"n_supports", int64_t{1}},           {"support_vectors", Floats{1, 2}},
                                {"coefficients", Floats{2}},          {"rho", Floats{1}},
                                {"kernel_params", Floats{0.5, 1, 2}}, {"kernel_type", kernel}};
    EXPECT_TRUE(is_close(result_of({"SVMRegressor", {floats({2}, {3, 1})}, machine}),
                         floats({1, 1}, {2 * value + 1})))
        << kernel;
  }
}

#ifdef __EMSCRIPTEN__
TEST(MlSteps, MatchTheReferenceOnManySamples) {
  Random random;
  const std::vector<std::vector<Tensor>> later = {{random.tensor({3, 2})}, {random.tensor({0, 2})}};
  const Tensor x = random.tensor({5001, 2}, DType::float32, -3, 3);
  const Attributes trees = with(stumps("target", {0, 1, 1, 0}, {1, 2, 3, 4}),
                                {{"n_targets", int64_t{2}}, {"post_transform", "SOFTMAX"}});
  EXPECT_TRUE(tuned_matches_reference({"TreeEnsembleRegressor", {x}, trees}, {}, later));
  for (const char* kernel : {"LINEAR", "POLY", "RBF", "SIGMOID"}) {
    EXPECT_TRUE(tuned_matches_reference(
        {"SVMClassifier", {x}, with(three_classes(), {{"kernel_type", kernel}}), 2}, {}, later));
    const Values vectors = values_of(random.tensor({3, 11}));
    const Attributes wide = {
        {"n_supports", int64_t{3}},           {"support_vectors", Floats(vectors.begin(), vectors.end())},
        {"coefficients", Floats{2, -1, 1}},   {"rho", Floats{1}},
        {"kernel_params", Floats{0.5, 1, 2}}, {"kernel_type", kernel}};
    EXPECT_TRUE(tuned_matches_reference({"SVMRegressor", {random.tensor({7, 11}, DType::float64)}, wide}));
  }
}
#endif

struct Case {
  OperatorCase operation;
  Strings texts;
  std::string expected;
};

void expect_outcomes(const std::vector<Case>& cases) {
  for (const auto& [operation, texts, expected] : cases) {
    const std::string actual = outcome(operation, texts);
    if (expected.starts_with('[')) {
      EXPECT_EQ(actual, expected) << operation.type;
    } else {
      EXPECT_THAT(actual, HasSubstr(expected));
    }
  }
}

TEST(Features, ArePreparedAsSpecified) {
  const Tensor x = floats({2, 2}, {3, -4, 0, 0});
  const Attributes table = {{"cats_strings", Strings{"a", "b"}}, {"cats_int64s", Ints{5, 6}}};
  expect_outcomes({
      {{"Scaler", {x}, {{"offset", Floats{1}}, {"scale", Floats{2, 3}}}}, {}, "[2, 2] 4|-15|-2|-3"},
      {{"Normalizer", {floats({2, 2}, {1, -3, 0, 0})}, {{"norm", "L1"}}}, {}, "[2, 2] 0.25|-0.75|0|0"},
      {{"Normalizer", {int64s({2, -4})}}, {}, "[2] 1|-2"},
      {{"Binarizer", {int64s({-1, 0, 1})}, {{"threshold", -0.5F}}}, {}, "[3] 0|1|1"},
      {{"Imputer",
        {floats({2, 2}, {NAN, 1, 2, NAN})},
        {{"imputed_value_floats", Floats{7, 8}}, {"replaced_value_float", NAN}}},
       {},
       "[2, 2] 7|1|2|8"},
      {{"ArrayFeatureExtractor", {strings({3}), int64s({2, 1}, {2, 0})}}, {"a", "b", "c"}, "[1, 2] c|a"},
      {{"FeatureVectorizer", {x, x}, {{"inputdimensions", Ints{1, 3}}}}, {}, "[2, 4] 3|3|-4|0|0|0|0|0"},
      {{"LinearClassifier",
        {x},
        {{"coefficients", Floats{1, 0, 0, 1}},
         {"intercepts", Floats{0, 1}},
         {"classlabels_ints", Ints{8, 9}}},
        2},
       {},
       "[2] 8|9; [2, 2] 3|-3|0|1"},
      {{"CategoryMapper", {strings({3})}, table}, {"b", "c", "a"}, "[3] 6|-1|5"},
      {{"CategoryMapper", {int64s({6, 7})}, table}, {}, "[2] b|_Unused"},
      {{"LabelEncoder",
        {floats({4}, {NAN, -0.0, 1, 2})},
        {{"keys_floats", Floats{0, NAN, 1, 1}}, {"values_int64s", Ints{1, 2, 3, 4}}}},
       {},
       "[4] 2|1|4|-1"},
      {{"OneHotEncoder", {strings({2})}, {{"cats_strings", Strings{"a", "b"}}}},
       {"b", "c"},
       "[2, 2] 0|1|0|0"},
      {{"OneHotEncoder", {floats({1}, {5.5})}, {{"cats_int64s", Ints{5, 6}}}}, {}, "[1, 2] 1|0"},
      {{"OneHotEncoder", {int64s({5, 7})}, {{"cats_int64s", Ints{5, 6}}, {"zeros", int64_t{0}}}},
       {},
       "Element 1 of its input is none"},
  });
}

TEST(Strings, AreJoinedSplitAndConverted) {
  const auto to = [](DType dtype) { return Attributes{{"to", static_cast<int64_t>(dtype)}}; };
  expect_outcomes({
      {{"StringConcat", {strings({2, 1}), strings({2})}}, {"a", "é", "1", ""}, "[2, 2] a1|a|é1|é"},
      {{"Cast", {constant(int64s({7}))}, to(DType::string)}, {}, "[1] 7"},
      {{"StringSplit", {strings({2})}, {}, 2}, {" a \t b ", ""}, "[2, 2] a|b||; [2] 2|0"},
      {{"StringSplit", {strings({})}, {{"delimiter", "--"}, {"maxsplit", int64_t{2}}}, 2},
       {"a----b--c"},
       "[3] a||b--c; [] 3"},
      {{"StringNormalizer",
        {strings({1, 3})},
        {{"stopwords", Strings{"ÉTÉ"}}, {"case_change_action", "UPPER"}}},
       {"été", "straße", "привет"},
       "[1, 2] STRAßE|ПРИВЕТ"},
      {{"StringNormalizer", {strings({1})}, {{"stopwords", Strings{"a"}}}}, {"a"}, "[1] "},
      {{"StringNormalizer", {strings({1})}, {{"case_change_action", "LOWER"}}}, {"\xff"}, "not valid UTF-8"},
      {{"Cast", {floats({4}, {1, 0.25, NAN, -INFINITY})}, to(DType::string)}, {}, "[4] 1|0.25|NaN|-INF"},
      {{"Cast", {strings({3})}, to(DType::int64)},
       {"9007199254740993", "-7", "100.5"},
       "[3] 9007199254740993|-7|100"},
      {{"Cast", {strings({2})}, to(DType::float32)}, {"1e3", "+inf"}, "[2] 1000|INF"},
      {{"Cast", {strings({1})}, to(DType::float32)}, {"12 apples"}, "\"12 apples\" is not a number"},
  });
}

TEST(Strings, AreMatchedTokenizedAndCounted) {
  const Attributes tokens = {{"mark", int64_t{0}}, {"mincharnum", int64_t{2}}, {"pad_value", "#"}};
  const Attributes ngrams = {{"mode", "TFIDF"},
                             {"min_gram_length", int64_t{1}},
                             {"max_gram_length", int64_t{2}},
                             {"max_skip_count", int64_t{1}},
                             {"ngram_counts", Ints{0, 1}},
                             {"ngram_indexes", Ints{2, 0, 1}},
                             {"pool_strings", Strings{"a", "a", "b", "b", "b"}},
                             {"weights", Floats{100, 1, 10}}};
  expect_outcomes({
      {{"RegexFullMatch", {strings({3})}, {{"pattern", "a|a\\pL"}}}, {"aé", "aéb", "a"}, "[3] 1|0|1"},
      {{"RegexFullMatch", {strings({1})}, {{"pattern", "(a*)*b"}}}, {std::string(200, 'a')}, "[1] 0"},
      {{"RegexFullMatch", {strings({2})}, {{"pattern", "(?im)a$\n^b?"}}}, {"a\nb", "a\n"}, "[2] 1|1"},
      {{"RegexFullMatch", {strings({2})}, {{"pattern", "(?:m)$\n?"}}}, {"m", "m\n"}, "[2] 1|0"},
      {{"RegexFullMatch", {strings({2})}, {{"pattern", "[\\w-.]+"}}}, {"a-b.c", "a,b"}, "[2] 1|0"},
      {{"RegexFullMatch", {strings({1})}, {{"pattern", R"(\d-\Q\d-\E[\\d-f])"}}}, {"1-\\d-e"}, "[1] 1"},
      {{"RegexFullMatch", {strings({1})}, {{"pattern", "(a"}}}, {""}, "The pattern \"(a\" is not valid"},
      {{"com.microsoft.Tokenizer", {strings({2})}, with(tokens, {{"tokenexp", "[a-zé]+"}})},
       {"é ab, cé", "x"},
       "[2, 2] ab|cé|#|#"},
      {{"com.microsoft.Tokenizer", {strings({1})}, with(tokens, {{"separators", Strings{" ", "[.,]"}}})},
       {"ab,cd  e.fg"},
       "[1, 3] ab|cd|fg"},
      {{"com.microsoft.Tokenizer",
        {strings({1})},
        with(tokens, {{"tokenexp", "."}, {"mincharnum", int64_t{1}}, {"mark", int64_t{1}}})},
       {"aé"},
       "[1, 4] \x02|a|é|\x03"},
      {{"TfIdfVectorizer", {strings({2, 4})}, ngrams},
       {"a", "b", "b", "a", "b", "x", "b", "b"},
       "[2, 3] 2|10|200|0|20|0"},
      {{"TfIdfVectorizer", {strings({3})}, with(ngrams, {{"mode", "IDF"}, {"min_gram_length", int64_t{2}}})},
       {"a", "b", "b"},
       "[3] 1|10|0"},
  });
}

}  // namespace
}  // namespace firecrest::test
