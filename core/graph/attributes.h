#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/constant.h"
#include "core/shape/dim.h"

namespace firecrest {

class Graph;

/// A graph inside an operator such as If. It is closed: what it reads from outside is among its inputs, and
/// among its operator's, and it has symbols of its own. So passes and plans treat it like any other graph.
using Body = std::shared_ptr<Graph>;
using Floats = std::vector<float>;
using Strings = std::vector<std::string>;
using Attribute = std::variant<int64_t, float, std::string, Ints, Floats, Strings, Constant, Dims, Body>;

/// In the order of `Attribute`'s alternatives.
enum class AttributeKind : uint8_t { integer, real, text, integers, reals, texts, tensor, dims, graph };

std::string_view kind_name(AttributeKind kind);
inline AttributeKind kind_of(const Attribute& value) { return static_cast<AttributeKind>(value.index()); }

/// Named values. The typed getters throw where the name is missing or holds another kind.
class Attributes {
 public:
  using Entry = std::pair<std::string, Attribute>;

  Attributes() = default;
  Attributes(std::initializer_list<Entry> entries);

  const Attribute* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  Attributes& set(std::string_view name, Attribute value);
  Attributes& erase(std::string_view name);

  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const { return integer(name) != 0; }
  float real(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  const Ints& ints(std::string_view name) const;
  const Floats& reals(std::string_view name) const;
  const Strings& texts(std::string_view name) const;
  const Constant& tensor(std::string_view name) const;
  const Dims& dims(std::string_view name) const;
  const Body& graph(std::string_view name) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  template <AttributeKind Kind>
  const auto& get(std::string_view name) const;

  std::vector<Entry> entries_;
};

}  // namespace firecrest
