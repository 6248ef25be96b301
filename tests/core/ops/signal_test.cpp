#include <gmock/gmock.h>

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

constexpr int64_t on = 1;
constexpr int64_t off = 0;

Tensor scalar(int64_t value) { return int64s({}, {value}); }

TEST(Signal, GivesValuesWorkedOutByHand) {
  const Tensor x = floats({4, 1}, {1, 2, 3, 4});
  const Tensor spectrum = floats({4, 2}, {10, 0, -2, 2, -2, 0, -2, -2});
  const Tensor one_side = floats({3, 2}, {10, 0, -2, 2, -2, 0});
  const Attributes to_reals = {{"inverse", on}, {"onesided", on}};
  const Tensor signal = floats({1, 5}, {1, 2, 4, 8, 16});
  const std::pair<OperatorCase, Tensor> cases[] = {
      {{"DFT", {x}}, spectrum},
      {{"DFT", {x}, {{"onesided", on}}}, one_side},
      {{"DFT", {spectrum}, {{"inverse", on}}}, floats({4, 2}, {1, 0, 2, 0, 3, 0, 4, 0})},
      {{"DFT", {one_side}, to_reals}, x},
      {{"DFT", {floats({2, 2}, {3, 5, 3, 0}), scalar(3)}, to_reals}, floats({3, 1}, {3, 0, 0})},
      {{"DFT", {x, scalar(2)}}, floats({2, 2}, {3, 0, -1, 0})},
      {{"DFT", {floats({2, 1}, {1, 2}), scalar(4)}}, floats({4, 2}, {3, 0, 1, -2, -1, 0, 1, 2})},
      {{"DFT", {floats({2, 2, 1}, {1, 2, 3, 5}), {}, scalar(0)}},
       floats({2, 2, 2}, {4, 0, 7, 0, -2, 0, -3, 0})},
      {{"STFT", {signal, scalar(2), {}, scalar(2)}}, floats({1, 2, 2, 2}, {3, 0, -1, 0, 12, 0, -4, 0})},
      {{"STFT", {floats({1, 2, 2}, {1, 2, 3, 4}), scalar(1), floats({2}, {1, 10})}, {{"onesided", off}}},
       floats({1, 1, 2, 2}, {31, 42, -29, -38})},
      {{"HannWindow", {scalar(4)}}, floats({4}, {0, 0.5, 1, 0.5})},
      {{"HannWindow", {scalar(1)}, {{"periodic", off}}}, floats({1}, {1})},
      {{"HammingWindow", {scalar(3)}, {{"periodic", off}}}, floats({3}, {2.0 / 23, 1, 2.0 / 23})},
      {{"BlackmanWindow", {scalar(4)}, {{"output_datatype", int64_t{11}}}},
       tensor_of(DType::float64, {4}, {0, 0.34, 1, 0.34})},
      {{"BlackmanWindow", {scalar(2)}, {{"output_datatype", int64_t{7}}}}, int64s({2}, {0, 1})},
      // The edges are at 0, 700 and 2100 Hz, which are the bins 0, 1 and 3.
      {{"MelWeightMatrix", {scalar(1), scalar(8), scalar(6000), floats({}, {0}), floats({}, {4900})}},
       floats({5, 1}, {0, 1, 0.5, 0, 0})},
  };
  for (const auto& [test_case, expected] : cases)
    EXPECT_TRUE(is_close(result_of(test_case), expected)) << test_case.type;
}

TEST(Signal, RefusesWhatHasNoTransform) {
  const Tensor x = floats({1, 2, 1}, {1, 2});
  const std::pair<OperatorCase, const char*> cases[] = {
      {{"DFT", {floats({1, 3}, {1, 2, 3})}}, "last size must be 1"},
      {{"DFT", {x, scalar(0)}}, "must lie between 1 and"},
      {{"DFT", {x, {}, scalar(-1)}}, "must not be the last"},
      {{"STFT", {x, scalar(0)}}, "frame_step must be at least 1"},
      {{"STFT", {x, scalar(1), {}, scalar(3)}}, "does not fit a signal of 2"},
      {{"STFT", {x, scalar(1), floats({1}, {1}), scalar(2)}}, "length of the window"},
      {{"MelWeightMatrix", {scalar(4), scalar(8), scalar(100), floats({}, {0}), floats({}, {900})}},
       "half the sample_rate"},
  };
  for (const auto& entry : cases)
    EXPECT_THAT(error_of([&] { run_reference(entry.first); }), testing::HasSubstr(entry.second));
}

}  // namespace
}  // namespace firecrest::test
