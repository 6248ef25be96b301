#include "core/onnx/lowest_opset.h"

#include "tests/support/harness.h"

namespace firecrest::test {
namespace {

int64_t opset_for(const OperatorCase& test_case) {
  return onnx::lowest_opsets(graph_of(test_case, true)).at("");
}

Tensor image(DType dtype = DType::float32) { return Random().tensor({1, 1, 5, 5}, dtype, 0, 1); }

TEST(LowestOpset, ANewOperatorRaisesIt) {
  EXPECT_EQ(opset_for({"Relu", {image()}}), 13);
  EXPECT_EQ(opset_for({"Gelu", {image()}}), 20);
}

TEST(LowestOpset, ANewAttributeRaisesItOnlyAwayFromItsDefault) {
  const std::vector<Operand> reshaped = {image(), constant(int64s({25}))};
  EXPECT_EQ(opset_for({"Reshape", reshaped, {{"allowzero", int64_t{0}}}}), 13);
  EXPECT_EQ(opset_for({"Reshape", reshaped, {{"allowzero", int64_t{1}}}}), 14);
  const std::vector<Operand> padded = {image(), constant(int64s(Ints(8)))};
  EXPECT_EQ(opset_for({"Pad", padded, {{"mode", "edge"}}}), 13);
  EXPECT_EQ(opset_for({"Pad", padded, {{"mode", "wrap"}}}), 19);
}

TEST(LowestOpset, AxesAsAnInputRaiseItExceptForReduceSum) {
  EXPECT_EQ(opset_for({"ReduceMean", {image()}}), 13);
  EXPECT_EQ(opset_for({"ReduceMean", {image(), constant(int64s({1}))}}), 18);
  EXPECT_EQ(opset_for({"ReduceSum", {image(), constant(int64s({1}))}}), 13);
}

TEST(LowestOpset, ANewDTypeRaisesIt) {
  EXPECT_EQ(opset_for({"Add", {image(DType::uint8), image(DType::uint8)}}), 14);
  EXPECT_EQ(opset_for({"Cast", {image()}, {{"to", static_cast<int64_t>(DType::bfloat16)}}}), 13);
  EXPECT_EQ(opset_for({"Cast", {image()}, {{"to", static_cast<int64_t>(DType::int4)}}}), 21);
  EXPECT_EQ(opset_for({"Sin", {image(DType::bfloat16)}}), 22);
}

TEST(LowestOpset, APoolThatMayDropItsLastWindowRaisesIt) {
  Attributes pool = {{"kernel_shape", Ints{2, 2}}, {"strides", Ints{2, 2}}, {"ceil_mode", int64_t{1}}};
  EXPECT_EQ(opset_for({"MaxPool", {image()}, pool}), 13);
  EXPECT_EQ(opset_for({"MaxPool", {image()}, pool.set("pads", Ints{1, 1, 1, 1})}), 22);
  pool.set("auto_pad", "SAME_UPPER").set("pads", Ints(4, INT64_MAX));
  EXPECT_EQ(opset_for({"MaxPool", {image()}, pool}), 22);
}

TEST(LowestOpset, EachDomainInUseHasItsOwn) {
  OpDef custom("ReduceOdd", "Has none of the attributes of a reduction.");
  custom.in_domain("example")
      .since(3)
      .input("x", DType::float32)
      .output("y", DType::float32)
      .infer([](Inference&) {});
  Graph graph;
  Variable& x = input(graph, {2});
  graph.add_output("y", Builder(graph).add("com.microsoft.BiasGelu", {&x, &x}));
  graph.add_output("z", graph.add_operator(custom, {&x}).output());
  EXPECT_EQ(onnx::lowest_opsets(graph),
            (onnx::OpsetsByDomain{{"", 13}, {"com.microsoft", 1}, {"example", 3}}));
}

}  // namespace
}  // namespace firecrest::test
