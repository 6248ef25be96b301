#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

Tensor scalar(int64_t value) { return int64s({}, {value}); }

TEST(FourierStep, TransformsEveryKindOfLengthInEveryForm) {
  Random random;
  for (const int64_t form : {0, 1, 2, 3, 4, 5, 6, 7}) {
    const Tensor x = random.tensor({2, 70, 2, 1 + form / 4}, form % 3 ? DType::float32 : DType::float64);
    std::vector<std::vector<Tensor>> other_lengths;
    for (const int64_t length : {1, 2, 3, 4, 8, 20, 31, 37, 74, 105, 121, 128, 211})
      other_lengths.push_back({x, scalar(length)});
    const Attributes attributes = {{"inverse", form % 2}, {"onesided", form / 2 % 2}};
    EXPECT_TRUE(tuned_matches_reference({"DFT", {x, scalar(70), constant(scalar(1))}, attributes},
                                        {1e-9, 2e-7}, other_lengths))
        << "form " << form;
  }
}

TEST(FourierStep, SharesFramesAmongThreads) {
  Random random;
  EXPECT_TRUE(tuned_matches_reference(
      {"STFT", {random.tensor({2, 7000}), scalar(5), constant(random.tensor({20}))}}, {},
      {{random.tensor({1, 20}), scalar(9)}, {random.tensor({0, 30}), scalar(2)}}));
  EXPECT_TRUE(tuned_matches_reference(
      {"STFT", {random.tensor({3, 90, 2}), scalar(7), {}, scalar(41)}, {{"onesided", int64_t{0}}}}));
}

}  // namespace
}  // namespace firecrest::test
