#include "tests/core/onnx/importing.h"

namespace firecrest::onnx_test {
namespace {

/// Runs one node on x, which holds 1, 2 and so on, and on the constants.
Values result_at(int64_t opset, const Message& old_node, const Ints& shape, const Messages& constants = {}) {
  const Floats x = counting_from(1, element_count(shape));
  return run_model(
      {.opset = opset, .inputs = {floats("x", shape)}, .initializers = constants, .nodes = {old_node}},
      {{shape, {x.begin(), x.end()}}})[0];
}

TEST(OldOpsets, TopKHadItsCountAsAnAttribute) {
  expect_values(result_at(9, node("TopK", {"x"}, {"y", "i"}, {int_attribute("k", 2)}), {3}), {{2}, {3, 2}});
}

TEST(OldOpsets, RecurrentLayersSaidWhetherTheyGiveASequence) {
  const Message rnn = node("RNN", {"x", "w", "w"}, {"", "y"}, {int_attribute("output_sequence", 0)});
  expect_values(result_at(6, rnn, {1, 1, 1}, {float_tensor("w", {1, 1, 1}, {1})}), {{1, 1, 1}, {0.761594}});
}

TEST(OldOpsets, RoiAlignDidNotShiftByHalfAPixel) {
  const Message pool = node("RoiAlign", {"x", "rois", "images"}, {"y"});
  const Messages constants = {float_tensor("rois", {1, 4}, {0, 0, 1, 1}), int64_tensor("images", {1}, {0})};
  expect_values(result_at(15, pool, {1, 1, 2, 2}, constants), {{1, 1, 1, 1}, {2.5}});
  expect_values(result_at(16, pool, {1, 1, 2, 2}, constants), {{1, 1, 1, 1}, {1}});
}

TEST(OldOpsets, GridSampleNamedItsModesForTwoAxes) {
  const Message sample = node("GridSample", {"x", "grid"}, {"y"}, {text_attribute("mode", "bilinear")});
  expect_values(result_at(16, sample, {1, 1, 2, 2}, {float_tensor("grid", {1, 1, 1, 2}, {0, 0})}),
                {{1, 1, 1, 1}, {2.5}});
}

TEST(OldOpsets, DftRanAlongAxisOneByDefault) {
  expect_values(result_at(17, node("DFT", {"x"}, {"y"}), {1, 2, 1, 1}), {{1, 2, 1, 2}, {3, 0, -1, 0}});
  expect_values(result_at(20, node("DFT", {"x"}, {"y"}), {1, 2, 1, 1}), {{1, 2, 1, 2}, {1, 0, 2, 0}});
}

}  // namespace
}  // namespace firecrest::onnx_test
