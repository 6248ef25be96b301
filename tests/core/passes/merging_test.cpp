#include <gmock/gmock.h>

#include <set>

#include "core/ops/registry.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

TEST(Merging, EqualChainsAreComputedOnce) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({batch(), 3});
              const auto chain = [&]() -> Variable& {
                return n("Tanh", n.add("ReduceMax", {&n("Exp", x), &n.ints({1})}));
              };
              n.out(chain());
              n.out(chain());
            }),
            "Exp ReduceMax Tanh");
}

TEST(Merging, OperandsMayBeSwappedOnlyWhereTheOperatorCommutes) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({3});
              Variable& y = n.in({3});
              for (const std::string_view type : {"Add", "Sub"}) {
                n.out(n(type, x, y));
                n.out(n(type, y, x));
              }
            }),
            "Add Sub Sub");
}

TEST(Merging, AnyDifferenceInAttributesConstantsOrOutputsKeepsOperatorsApart) {
  EXPECT_EQ(rewritten([](Net& n) {
              Variable& x = n.in({6, 6});
              for (const float alpha : {0.0F, -0.0F, 0.5F, 0.5F})
                n.out(n.add("LeakyRelu", {&x}, {{"alpha", alpha}}));
              for (const double divisor : {0.0, -0.0}) n.out(n("Div", x, n.number(divisor)));
              for (const int64_t parts : {2, 3}) {
                n.out(n.graph()
                          .add_operator(operator_named("Split"), {&x}, {{"num_outputs", parts}},
                                        std::vector(parts, true))
                          .output());
              }
            }),
            "LeakyRelu LeakyRelu LeakyRelu Div Div Split Split");
}

/// Counts the bytes that are read.
struct MeteredSource : ByteSource {
  explicit MeteredSource(size_t size) : bytes(size) {}
  uint64_t size() const override { return bytes.size(); }
  void read(uint64_t offset, std::span<std::byte> into) const override {
    std::copy_n(&bytes[offset], into.size(), into.begin());
    bytes_read += into.size();
  }

  std::vector<std::byte> bytes;
  mutable size_t bytes_read = 0;
};

constexpr int64_t tensor_bytes = 1 << 16;

/// How many distinct constants the passes leave of the source's tensors.
size_t distinct_constants(const std::shared_ptr<MeteredSource>& source) {
  Graph graph;
  Net n(graph);
  for (uint64_t offset = 0; offset < source->size(); offset += tensor_bytes)
    n.out(n.constant(Constant(DType::uint8, {tensor_bytes}, source, offset)));
  optimize_graph(graph);
  std::set<const Variable*> distinct;
  for (const GraphOutput& output : graph.outputs()) distinct.insert(output.variable);
  return distinct.size();
}

TEST(SharingConstants, OnlyThoseThatAreEqualInEveryByteAreShared) {
  const auto source = std::make_shared<MeteredSource>(4 * tensor_bytes);
  source->bytes[tensor_bytes - 1] = source->bytes[3 * tensor_bytes - 1] = std::byte{1};
  EXPECT_EQ(distinct_constants(source), 2U);
}

TEST(SharingConstants, WeightsThatPlainlyDifferAreNotLoaded) {
  const auto source = std::make_shared<MeteredSource>(2 * tensor_bytes);
  std::fill_n(source->bytes.begin(), tensor_bytes, std::byte{1});
  EXPECT_EQ(distinct_constants(source), 2U);
  EXPECT_LT(source->bytes_read, size_t{tensor_bytes / 10});
}

TEST(SharingConstants, EqualBytesOfAnotherShapeOrDtypeStayApart) {
  Graph graph;
  Net n(graph);
  for (const Tensor& zeros :
       {floats({2}, {0, 0}), floats({1, 2}, {0, 0}), tensor_of(DType::int32, {2}, {0, 0})})
    n.out(n.constant(Constant(zeros)));
  optimize_graph(graph);
  for (size_t index = 0; index < 3; ++index) EXPECT_EQ(graph.outputs()[index].variable->id(), index);
}

std::string left_in_a_file(const std::function<void(Net&)>& build) {
  Graph graph;
  Net n(graph);
  build(n);
  RewriteCount count;
  optimize_graph(graph, {}, count);
  return join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); }) +
         (has_unfolded_weights(graph) ? ", to be folded at load" : "");
}

TEST(FoldingForAFile, AnExpandStaysUnlessItsResultIsTiny) {
  const auto expand = [](int64_t side) {
    return [side](Net& n) {
      n.out(n("Sub", n.in({side, side}), n("Expand", n.weights({side}), n.ints({side, side}))));
    };
  };
  EXPECT_EQ(left_in_a_file(expand(4)), "Sub");
  EXPECT_EQ(left_in_a_file(expand(64)), "Expand Sub");
}

TEST(FoldingForAFile, NarrowEmbeddingsAreWidenedOnlyAtLoad) {
  const auto lookup = [](Net& n) {
    Variable& table = n.constant(Constant(n.random.tensor({1 << 14, 64}, DType::float16)));
    n.out(n("Gather", n.add("Cast", {&table}, {{"to", int64_t{1}}}), input(n.graph(), {2}, DType::int64)));
  };
  EXPECT_EQ(left_in_a_file(lookup), "Cast Gather, to be folded at load");
  Graph graph;
  Net n(graph);
  lookup(n);
  optimize_graph(graph);
  EXPECT_EQ(graph.operator_count(), 1U);
}

TEST(FoldingForAFile, TiedWeightsAreNotStoredTwice) {
  const auto product = [](bool is_tied) {
    return [is_tied](Net& n) {
      Variable& table = n.weights({64, 32});
      n.out(n("MatMul", n.in({batch(), 2, 32}), n("Transpose", table)));
      if (is_tied) n.out(n("Gather", table, input(n.graph(), {2}, DType::int64)));
    };
  };
  EXPECT_EQ(left_in_a_file(product(false)), "Linear");
  EXPECT_EQ(left_in_a_file(product(true)), "Transpose MatMul Gather, to be folded at load");
}

}  // namespace
}  // namespace firecrest::test
