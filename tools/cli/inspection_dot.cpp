#include <algorithm>

#include "tools/cli/inspection.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

/// Graphviz limits the length of a string, and nobody reads more.
constexpr size_t max_line_bytes = 200;

/// Graphviz gives meaning to backslashes, and to HTML's entities, even in a quoted string.
std::string escaped(std::string_view line) {
  std::string text;
  for (const char byte : printable(line.substr(0, max_line_bytes))) {
    if (byte == '"' || byte == '\\') text += '\\';
    text += byte;
    if (byte == '&') text += "amp;";
  }
  return line.size() > max_line_bytes ? text + "..." : text;
}

std::string label(std::string_view first, std::string_view second = "") {
  return concat({"label=\"", escaped(first), second.empty() ? "" : "\\n", escaped(second), "\""});
}

/// Nodes are numbered, so that a model's names appear only in labels. Constants are left out.
class Drawing {
 public:
  explicit Drawing(const Inspection& inspection) : unsupported_(inspection.unsupported) {
    text_ = "digraph model {\n  node [shape=box, style=rounded];\n";
    draw(inspection.sketch);
    for (const Sketch& function : inspection.sketch.functions) draw_inside(function);
    text_ += "}\n";
  }

  std::string text() && { return std::move(text_); }

 private:
  static constexpr size_t nowhere = SIZE_MAX;

  void draw(const Sketch& sketch) {
    std::vector<size_t> sources(sketch.values.size(), nowhere);
    for (const Sketch::End& input : sketch.inputs) sources[input.value] = add_end(input);
    // A file's nodes may come in any order, so edges wait until all are there.
    const size_t first = node_count_;
    for (const Sketch::Node& node : sketch.nodes) {
      const size_t id = add_node(label(node.op_type, node.name), is_unsupported(node) ? ", color=red" : "");
      for (const size_t value : node.writes) sources[value] = id;
    }
    const auto connect = [&](size_t value, size_t reader) {
      if (sources[value] != nowhere) add_edge(sources[value], reader, label(sketch.values[value]));
    };
    for (const Sketch::End& output : sketch.outputs) connect(output.value, add_end(output));
    for (size_t index = 0; index < sketch.nodes.size(); ++index) {
      for (const size_t value : sketch.nodes[index].reads) connect(value, first + index);
      for (const Sketch& body : sketch.nodes[index].bodies) {
        const size_t first_inside = node_count_;
        draw_inside(body);
        if (node_count_ > first_inside) add_edge(first + index, first_inside, "style=dashed");
      }
    }
  }

  void draw_inside(const Sketch& body) {
    text_ += concat({"  subgraph cluster_", cluster_count_++, " {\n  ", label(body.name), ";\n"});
    draw(body);
    text_ += "  }\n";
  }

  bool is_unsupported(const Sketch::Node& node) const {
    return std::ranges::any_of(
        unsupported_, [&](const std::string& line) { return line.starts_with(node.op_type + " ("); });
  }

  size_t add_end(const Sketch::End& end) { return add_node(label(end.signature.name), ", shape=ellipse"); }

  size_t add_node(std::string_view attribute, std::string_view further) {
    text_ += concat({"  n", node_count_, " [", attribute, further, "];\n"});
    return node_count_++;
  }

  void add_edge(size_t from, size_t to, std::string_view attribute) {
    text_ += concat({"  n", from, " -> n", to, " [", attribute, "];\n"});
  }

  const std::vector<std::string>& unsupported_;
  std::string text_;
  size_t node_count_ = 0;
  size_t cluster_count_ = 0;
};

}  // namespace

std::string inspection_as_dot(const Inspection& inspection) { return Drawing(inspection).text(); }

}  // namespace firecrest::cli
