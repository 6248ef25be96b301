#include "core/passes/near_names.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "core/base/error.h"

namespace firecrest {
namespace {

constexpr size_t max_suggestions = 5;
/// Exporters' names differ at their ends, and the distance takes quadratic time.
constexpr size_t max_compared_bytes = 128;

std::string_view tail_of(std::string_view name) {
  return name.substr(name.size() - std::min(name.size(), max_compared_bytes));
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t substituted = diagonal + (letter == b[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({substituted, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest_names(std::string_view wanted, std::span<const std::string_view> names) {
  std::set<std::pair<size_t, std::string_view>> nearest;
  bool is_complete = true;
  for (const std::string_view name : names) {
    // People often give just a part of a long name.
    const bool holds_wanted = name.find(wanted) != std::string_view::npos;
    nearest.emplace(holds_wanted ? 0 : edit_distance(tail_of(wanted), tail_of(name)), name);
    if (nearest.size() > max_suggestions) {
      nearest.erase(std::prev(nearest.end()));
      is_complete = false;
    }
  }
  if (nearest.empty()) return "It has none.";
  const auto quoted = [](const auto& entry) { return concat({"\"", entry.second, "\""}); };
  return concat({is_complete ? "It has " : "The nearest are ", join(nearest, ", ", quoted), "."});
}

}  // namespace firecrest
