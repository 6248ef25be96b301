#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace firecrest {

class Dim;
using Dims = std::vector<Dim>;
using DimSpan = std::span<const Dim>;

/// The size that each symbol has in one run.
using Bindings = std::vector<std::pair<Dim, int64_t>>;

struct Polynomial;

/// The outermost operation of an expression.
enum class DimKind : uint8_t { integer, symbol, unknown, sum, product, floor_div, min, max, broadcast };

/// An integer, or an interned expression over symbols. Expressions are kept in a normal form, so `==` proves
/// that two are always equal; `!=` proves nothing. Arithmetic on integers wraps, as ONNX's operators do.
class Dim {
 public:
  constexpr Dim(int64_t value = 0) : value_(value) {}

  /// A new symbol for a size (never negative) that every run binds. The name is only for display.
  static Dim symbol(std::string_view name);
  /// A new symbol for a size that cannot be expressed, and that no run binds.
  static Dim unknown();

  bool is_static() const { return expression_ == nullptr; }
  /// The integer, where `is_static()`.
  int64_t value() const { return value_; }
  /// Whether it is free of `unknown()` symbols.
  bool is_bindable() const;
  bool is_never_negative() const;
  /// Nothing where a symbol is unbound or a divisor is zero.
  std::optional<int64_t> evaluate(const Bindings& bindings) const;
  /// The value with every symbol at `symbol_size`, for comparing sizes before any run.
  int64_t estimate(int64_t symbol_size) const;
  std::string to_string() const;

  DimKind kind() const;
  /// Two or more for an operation, which `apply` joins from the left; otherwise none.
  Dims operands() const;
  size_t hash() const;

  friend bool operator==(Dim, Dim) = default;

 private:
  friend struct Polynomial;

  int64_t value_ = 0;
  const Polynomial* expression_ = nullptr;
};

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator*(Dim a, Dim b);
/// Rounds toward minus infinity. Throws where `b` is the integer 0.
Dim floor_div(Dim a, Dim b);
Dim ceil_div(Dim a, Dim b);
Dim min(Dim a, Dim b);
Dim max(Dim a, Dim b);
/// The size that broadcasting gives two axes, on the premise that they can be broadcast.
Dim broadcast_dim(Dim a, Dim b);
/// The operation of that kind.
Dim apply(DimKind operation, Dim a, Dim b);

using Substitutions = std::vector<std::pair<Dim, Dim>>;
/// The expression with each symbol replaced by its partner, or by an unknown size if it has none.
Dim substitute(Dim dim, const Substitutions& symbols);

/// Whether the two are different in every run.
bool never_equal(Dim a, Dim b);

/// For `Dim::estimate`, in place of sizes that only a run will tell. It may decide what is cheap, never what
/// is safe.
inline constexpr int64_t typical_size = 32;

}  // namespace firecrest
