#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "core/format/model_file.h"
#include "core/format/save.h"
#include "core/graph/copy.h"
#include "tests/core/passes/rewriting.h"
#include "tests/support/memory_files.h"

namespace firecrest::test {

using Save = void (*)(const Graph&, const SaveOptions&, const OpenSink&);

/// A saved model, whose main file is "m".
struct Saved {
  Saved(Save save, const Graph& graph, SaveOptions options = {}) {
    options.file_name = "m";
    save(graph, options, [&](const std::string& name) {
      EXPECT_FALSE(files.contains(name)) << name;
      return std::make_unique<StringSink>(files[name]);
    });
  }

  size_t size() const {
    size_t bytes = 0;
    for (const auto& [name, file] : files) bytes += file.size();
    return bytes;
  }

  ModelFile open() const { return ModelFile(source_of(files.at("m"))); }

  Graph import() const {
    const ModelFile file = open();
    ExternalData further;
    for (const std::string& name : file.external_locations()) {
      if (files.contains(name)) further[name] = source_of(files.at(name));
    }
    return file.import(further);
  }

  /// The error from loading the model with all its weights.
  std::string refusal() const {
    return error_of([&] { Session(import(), nullptr, false); });
  }

  std::map<std::string, std::string> files;
};

inline Graph built(const std::function<void(Net&)>& build) {
  Graph graph;
  Net net(graph);
  build(net);
  return graph;
}

inline Graph optimized(Graph graph) {
  optimize_graph(graph);
  return graph;
}

inline std::string types_in(const Graph& graph) {
  return join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); });
}

/// With the symbolic sizes at each of a few values.
inline void expect_same_results(const Graph& actual, const Graph& expected, Tolerance tolerance = exact) {
  Session first(copy_graph(actual), nullptr, false);
  Session second(copy_graph(expected), nullptr, false);
  Random random(7);
  for (const int64_t size : {1, 2, 5}) {
    std::vector<Tensor> feeds;
    for (const Signature& signature : second.inputs()) {
      Ints shape;
      for (const Dim dim : *signature.type.shape) shape.push_back(dim.estimate(size));
      feeds.push_back(random.tensor(shape, signature.type.dtype));
    }
    const std::vector<Tensor> results = run(first, feeds);
    const std::vector<Tensor> wanted = run(second, feeds);
    ASSERT_EQ(results.size(), wanted.size());
    for (size_t index = 0; index < wanted.size(); ++index)
      EXPECT_TRUE(is_close(results[index], wanted[index], tolerance)) << "output " << index;
  }
}

/// Three products, by matrices of 16 KiB each.
inline void three_layers(Net& n) {
  Variable* x = &n.in({batch(), 64});
  for (int layer = 0; layer < 3; ++layer) x = &n("MatMul", *x, n.weights({64, 64}));
  n.out(*x);
}

}  // namespace firecrest::test
