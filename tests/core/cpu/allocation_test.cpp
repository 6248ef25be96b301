#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>

#include "core/cpu/cpu_backend.h"
#include "core/ops/registry.h"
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

size_t allocations_of_a_run(Session& session, const Ints& shape) {
  const size_t outputs[] = {0};
  const size_t before = allocations;
  session.begin(outputs);
  std::ranges::fill(session.feed(0, DType::float32, shape).elements<float>(), 1.0F);
  session.advance(1e9);
  return allocations - before;
}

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

  EXPECT_GT(allocations_of_a_run(session, {3, 2, 6, 6}), 0U);
  EXPECT_EQ(allocations_of_a_run(session, {3, 2, 6, 6}), 0U);
}

TEST(Allocation, TheTripsOfAWarmLoopAllocateNothing) {
  Graph graph;
  Net outer(graph);
  const Body body = std::make_shared<Graph>(graph.make_relative());
  Net n(*body);
  input(*body, {}, DType::int64);
  n.out(input(*body, {}, DType::boolean));
  Variable& next = n("Tanh", n("MatMul", n.in({batch(), 4}), n.weights({4, 4})));
  n.out(next);
  n.out(next);
  const Operator& loop = graph.add_operator(
      operator_named("Loop"), {&outer.scalar(50, DType::int64), nullptr, &outer.in({batch(), 4})},
      {{"body", body}}, {true, true});
  outer.out(loop.output(1));
  Session session(std::move(graph), make_cpu_backend(1), true);

  EXPECT_GT(allocations_of_a_run(session, {3, 4}), 0U);
  EXPECT_EQ(allocations_of_a_run(session, {3, 4}), 0U);
}

}  // namespace
}  // namespace firecrest::test
