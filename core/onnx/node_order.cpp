#include "core/onnx/node_order.h"

#include "core/base/error.h"

namespace firecrest::onnx {
namespace {

NameIndex index_producers(const std::vector<NodeProto>& nodes, const NameIndex& given) {
  NameIndex producers;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const std::string_view output : nodes[index].outputs) {
      if (output.empty()) continue;
      const bool is_given = given.contains(output);
      if (is_given || producers.contains(output)) {
        fail(ErrorCode::invalid_model,
             {"The value \"", output, "\" is defined twice: by ",
              is_given ? "an input or initializer" : describe(nodes[producers[output]]), " and by ",
              describe(nodes[index]), "."});
      }
      producers[output] = index;
    }
  }
  return producers;
}

}  // namespace

std::string describe(const NodeProto& node) { return concat({node.op_type, " node \"", node.name, "\""}); }

std::vector<const NodeProto*> sort_nodes(const std::vector<NodeProto>& nodes, const NameIndex& given) {
  struct Progress {
    bool is_started = false;
    bool is_placed = false;
    size_t next_input = 0;
  };
  const NameIndex producers = index_producers(nodes, given);
  std::vector<Progress> progress(nodes.size());
  std::vector<const NodeProto*> sorted;
  // A stack of our own, since a chain of nodes can be far longer than the call stack is deep.
  std::vector<size_t> path;
  for (size_t root = 0; root < nodes.size(); ++root) {
    if (!progress[root].is_placed) path.push_back(root);
    while (!path.empty()) {
      const NodeProto& node = nodes[path.back()];
      Progress& current = progress[path.back()];
      current.is_started = true;
      if (current.next_input == node.inputs.size() + node.captures.size()) {
        current.is_placed = true;
        sorted.push_back(&node);
        path.pop_back();
        continue;
      }
      const size_t next = current.next_input++;
      const std::string_view input =
          next < node.inputs.size() ? node.inputs[next] : node.captures[next - node.inputs.size()];
      if (input.empty() || given.contains(input)) continue;
      const auto producer = producers.find(input);
      if (producer == producers.end()) {
        fail(ErrorCode::invalid_model,
             {describe(node), " reads \"", input, "\", which no node, input or initializer produces."});
      }
      if (progress[producer->second].is_placed) continue;
      if (progress[producer->second].is_started) {
        fail(ErrorCode::invalid_model, {"The graph has a cycle: ", describe(node), " reads \"", input,
                                        "\", which depends on that node's own output."});
      }
      path.push_back(producer->second);
    }
  }
  return sorted;
}

}  // namespace firecrest::onnx
