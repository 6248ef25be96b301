#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>

#include "core/cpu/cpu_backend.h"
#include "tests/core/passes/rewriting.h"

namespace {
std::atomic<size_t> allocations = 0;
}  // namespace

void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace firecrest::test {
namespace {

TEST(Allocation, ARunWithTheSameShapesAllocatesNothing) {
  Graph graph;
  Net n(graph);
  Variable& image = n("Relu", n.conv(n.in({batch(), 2, 6, 6}), 4));
  Variable& pooled = n.add("MaxPool", {&image}, {{"kernel_shape", Ints{2, 2}}});
  Variable& leading = n("Gather", n("Shape", pooled), n.ints({0, 1}));
  Variable& rows = n("Reshape", pooled, n.add("Concat", {&leading, &n.ints({-1})}, {{"axis", int64_t{0}}}));
  Variable& hidden =
      n("LayerNormalization", n("Gelu", n("MatMul", rows, n.weights({25, 8}))), n.weights({8}));
  Variable& scores = n("Softmax", n("MatMul", hidden, n.transpose(hidden, {0, 2, 1})));
  n.out(n("ReduceMean", n("Gather", n("Mul", scores, n.number(2)), n.ints({0})), n.ints({1})));
  Session session(std::move(graph), make_cpu_backend(2), true);

  const std::vector<size_t> outputs = {0};
  const Ints shape = {3, 2, 6, 6};
  const auto allocations_of_a_run = [&] {
    const size_t before = allocations;
    session.begin(outputs);
    std::ranges::fill(session.feed(0, DType::float32, shape).elements<float>(), 1.0F);
    session.advance(1e9);
    return allocations - before;
  };
  EXPECT_GT(allocations_of_a_run(), 0U);
  EXPECT_EQ(allocations_of_a_run(), 0U);
}

}  // namespace
}  // namespace firecrest::test
