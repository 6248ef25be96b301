#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/graph/op_def.h"

namespace firecrest::onnx {

struct KnownDomain {
  std::string_view name;
  /// The newest opset whose meaning is known.
  int64_t newest_opset;

  std::string_view shown_name() const { return name.empty() ? "ai.onnx" : name; }
};

/// The domains whose operators a model may use.
inline constexpr std::array<KnownDomain, 3> known_domains = {
    {{"", 26}, {ml_domain, 5}, {microsoft_domain, 1}}};
inline constexpr int64_t newest_opset = known_domains[0].newest_opset;

/// Null where it is not known.
inline const KnownDomain* find_domain(std::string_view name) {
  for (const KnownDomain& domain : known_domains) {
    if (domain.name == name) return &domain;
  }
  return nullptr;
}

/// What a model or a function imports. Other domains need no version: their operators are either the model's
/// own functions or unsupported.
class Opsets {
 public:
  std::optional<int64_t> of(const KnownDomain& domain) const { return versions_[index_of(domain)]; }
  void set(const KnownDomain& domain, int64_t version) { versions_[index_of(domain)] = version; }
  /// Takes the other's version for each domain that this does not import.
  void complete_from(const Opsets& other) {
    for (size_t index = 0; index < versions_.size(); ++index) {
      if (!versions_[index]) versions_[index] = other.versions_[index];
    }
  }

 private:
  static size_t index_of(const KnownDomain& domain) { return &domain - known_domains.data(); }

  std::array<std::optional<int64_t>, known_domains.size()> versions_;
};

}  // namespace firecrest::onnx
