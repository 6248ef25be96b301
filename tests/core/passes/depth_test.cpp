#include <pthread.h>

#include "core/graph/copy.h"
#include "core/graph/edit.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

/// Far too small for a frame at each level of the graphs below.
void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 192 << 10);
  const auto start = [](void* function) -> void* {
    EXPECT_EQ(error_of(*static_cast<std::function<void()>*>(function)), "no error");
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

constexpr int depth = 4000;

TEST(Depth, ADeepGraphIsEditedCopiedOptimisedAndRun) {
  on_small_stack([] {
    Graph graph;
    Net n(graph);
    Variable& first = n("Neg", n.in({1, 2}));
    Variable* value = &first;
    for (int level = 0; level < depth; ++level) value = &n("Flatten", n("Add", *value, first));
    n.out(*value);
    Edit edit(graph);
    edit.replace_operator(*first.producer(), n("Abs", first).producer()->def());
    edit.commit();
    Session session(copy_graph(graph), nullptr, true);
    EXPECT_EQ(values_of(run(session, {floats({1, 2}, {-1, 2})})[0]), (Values{depth + 1, 2 * (depth + 1)}));
  });
}

TEST(Depth, ALongChainOnALargeConstantFolds) {
  on_small_stack([] {
    Graph graph;
    Net n(graph);
    Variable* value = &n.constant(Constant(floats({4100}, Values(4100, 0))));
    for (int level = 0; level < 500; ++level) value = &n("Add", *value, n.number(1));
    n.out(*value);
    optimize_graph(graph);
    EXPECT_EQ(values_of(graph.outputs()[0].variable->constant()->load()), Values(4100, 500));
  });
}

}  // namespace
}  // namespace firecrest::test
