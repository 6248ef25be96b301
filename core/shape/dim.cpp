#include "core/shape/dim.h"

#include <algorithm>
#include <deque>
#include <map>

#include "core/base/error.h"
#include "core/shape/passing_unknowns.h"

namespace firecrest {
namespace {

/// A factor that polynomial arithmetic cannot look into.
struct Atom {
  DimKind kind;
  std::string name;
  Dims operands;
};

/// Atoms by number, sorted. The empty monomial is the constant term.
using Monomial = std::vector<int64_t>;
using Terms = std::map<Monomial, int64_t>;

/// Past this many atoms, counting nested ones, an expression becomes unknown. It bounds the time and the
/// recursion of everything here, whatever the graph.
constexpr int64_t max_weight = 200;

/// How many `PassingUnknowns` live.
int passing_scopes = 0;

int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
int64_t wrapping_multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

int64_t combine(DimKind kind, int64_t a, int64_t b) {
  if (kind == DimKind::min) return std::min(a, b);
  if (kind == DimKind::max) return std::max(a, b);
  if (kind == DimKind::broadcast) return a == 1 ? b : a;
  if (b == -1) return wrapping_multiply(a, -1);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

}  // namespace

/// A sum of products of atoms, with the tables that intern them.
struct Polynomial {
  Terms terms;
  int64_t id = 0;
  int64_t weight = 0;
  bool bindable = true;
  bool never_negative = true;

  struct Tables {
    std::deque<Atom> atoms;
    std::deque<Polynomial> polynomials;
    std::map<std::vector<int64_t>, int64_t> atom_ids, polynomial_ids;
  };
  static Tables& tables() {
    static Tables tables;
    return tables;
  }

  static Terms terms_of(Dim dim) {
    if (dim.expression_) return dim.expression_->terms;
    return dim.value_ == 0 ? Terms{} : Terms{{{}, dim.value_}};
  }

  static std::pair<int64_t, int64_t> key_of(Dim dim) {
    return {dim.expression_ ? dim.expression_->id : -1, dim.value_};
  }

  void account_for(const Atom& atom) {
    const auto holds = [](Dim operand) { return operand.is_never_negative(); };
    ++weight;
    bindable &= atom.kind != DimKind::unknown;
    never_negative &= atom.kind == DimKind::max
                          ? std::ranges::any_of(atom.operands, holds)
                          : atom.kind == DimKind::broadcast || std::ranges::all_of(atom.operands, holds);
    for (const Dim operand : atom.operands) {
      bindable &= operand.is_bindable();
      if (operand.expression_) weight += operand.expression_->weight;
    }
  }

  static Dim intern(Terms terms) {
    std::erase_if(terms, [](const auto& term) { return term.second == 0; });
    if (terms.empty()) return 0;
    if (terms.rbegin()->first.empty()) return terms.begin()->second;
    Polynomial polynomial;
    std::vector<int64_t> key;
    for (const auto& [monomial, coefficient] : terms) {
      key.push_back(coefficient);
      key.push_back(std::ssize(monomial));
      key.insert(key.end(), monomial.begin(), monomial.end());
      polynomial.never_negative &= coefficient > 0;
      for (const int64_t atom : monomial) polynomial.account_for(tables().atoms[atom]);
    }
    if (polynomial.weight > max_weight) return Dim::unknown();
    const auto [entry, is_new] = tables().polynomial_ids.emplace(key, std::ssize(tables().polynomials));
    if (is_new) {
      polynomial.id = entry->second;
      polynomial.terms = std::move(terms);
      tables().polynomials.push_back(std::move(polynomial));
    }
    Dim dim;
    dim.expression_ = &tables().polynomials[entry->second];
    return dim;
  }

  static Dim of_atom(Atom atom) {
    int64_t id = std::ssize(tables().atoms);
    if (!atom.operands.empty()) {
      std::vector<int64_t> key = {static_cast<int64_t>(atom.kind)};
      for (const Dim operand : atom.operands) key.insert(key.end(), {key_of(operand).first, operand.value_});
      id = tables().atom_ids.emplace(key, id).first->second;
    }
    if (id == std::ssize(tables().atoms)) tables().atoms.push_back(std::move(atom));
    return intern({{{id}, 1}});
  }

  /// The number of the atom that is all of `dim`, or -1.
  static int64_t sole_atom(Dim dim) {
    if (!dim.expression_ || dim.expression_->terms.size() != 1) return -1;
    const auto& [monomial, coefficient] = *dim.expression_->terms.begin();
    return coefficient == 1 && monomial.size() == 1 ? monomial[0] : -1;
  }

  /// For the associative, commutative and idempotent kinds: one flat, sorted set of operands.
  static Dim of_set(DimKind kind, Dim a, Dim b) {
    Dims operands;
    const auto insert = [&](Dim operand) {
      auto at = operands.begin();
      if (operand.is_static() && at != operands.end() && at->is_static()) {
        *at = combine(kind, at->value_, operand.value_);
        return;
      }
      while (at != operands.end() && key_of(*at) < key_of(operand)) ++at;
      if (at == operands.end() || *at != operand) operands.insert(at, operand);
    };
    for (const Dim dim : {a, b}) {
      const int64_t atom = sole_atom(dim);
      const bool nested = atom >= 0 && tables().atoms[atom].kind == kind;
      for (const Dim operand : nested ? tables().atoms[atom].operands : Dims{dim}) insert(operand);
    }
    return of_atom({kind, "", std::move(operands)});
  }

  static std::optional<int64_t> evaluate_atom(int64_t id, const Bindings& bindings,
                                              std::optional<int64_t> unbound) {
    const Atom& atom = tables().atoms[id];
    if (atom.operands.empty()) {
      for (const auto& [symbol, size] : bindings) {
        if (sole_atom(symbol) == id) return size;
      }
      return unbound;
    }
    std::optional<int64_t> result;
    for (const Dim operand : atom.operands) {
      const std::optional<int64_t> value = evaluate(operand, bindings, unbound);
      if (!value || (result && atom.kind == DimKind::floor_div && *value == 0)) return std::nullopt;
      result = result ? combine(atom.kind, *result, *value) : *value;
    }
    return result;
  }

  static std::optional<int64_t> evaluate(Dim dim, const Bindings& bindings, std::optional<int64_t> unbound) {
    if (dim.is_static()) return dim.value_;
    int64_t sum = 0;
    for (const auto& [monomial, coefficient] : dim.expression_->terms) {
      int64_t product = coefficient;
      for (const int64_t atom : monomial) {
        const std::optional<int64_t> factor = evaluate_atom(atom, bindings, unbound);
        if (!factor) return std::nullopt;
        product = wrapping_multiply(product, *factor);
      }
      sum = wrapping_add(sum, product);
    }
    return sum;
  }
};

namespace {

std::string describe_atom(int64_t id) {
  static constexpr std::string_view functions[] = {"",          "",    "",    "",         "",
                                                   "floor_div", "min", "max", "broadcast"};
  const Atom& atom = Polynomial::tables().atoms[id];
  if (atom.operands.empty()) return atom.name;
  return concat({functions[static_cast<size_t>(atom.kind)], "(",
                 join(atom.operands, ", ", [](Dim operand) { return operand.to_string(); }), ")"});
}

/// `a / b` where `b` is one term that divides each term of `a`.
std::optional<Dim> exact_quotient(Dim a, Dim b) {
  const Terms divisor = Polynomial::terms_of(b);
  if (divisor.size() != 1 || divisor.begin()->second < 0) return std::nullopt;
  Terms quotient;
  for (const auto& [monomial, coefficient] : Polynomial::terms_of(a)) {
    Monomial rest = monomial;
    for (const int64_t atom : divisor.begin()->first) {
      const auto found = std::ranges::find(rest, atom);
      if (found == rest.end()) return std::nullopt;
      rest.erase(found);
    }
    if (coefficient % divisor.begin()->second != 0) return std::nullopt;
    quotient[rest] = coefficient / divisor.begin()->second;
  }
  return Polynomial::intern(std::move(quotient));
}

Dim extreme(DimKind kind, Dim a, Dim b) {
  if (a.is_static() && b.is_static()) return combine(kind, a.value(), b.value());
  // Slice spells "no bound" as the extreme integers, with which the subtractions below would wrap.
  constexpr int64_t beyond_any_size = int64_t{1} << 62;
  for (const auto& [bound, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!bound.is_static() || (bound.value() < beyond_any_size && bound.value() > -beyond_any_size)) continue;
    return (bound.value() > 0) == (kind == DimKind::max) ? bound : other;
  }
  if ((a - b).is_never_negative()) return kind == DimKind::max ? a : b;
  if ((b - a).is_never_negative()) return kind == DimKind::max ? b : a;
  return Polynomial::of_set(kind, a, b);
}

}  // namespace

Dim Dim::symbol(std::string_view name) { return Polynomial::of_atom({DimKind::symbol, std::string(name)}); }

Dim Dim::unknown() {
  const auto make = [] { return Polynomial::of_atom({DimKind::unknown, "?"}); };
  if (passing_scopes == 0) return make();
  static const Dim reused = make();
  return reused;
}

PassingUnknowns::PassingUnknowns() { ++passing_scopes; }
PassingUnknowns::~PassingUnknowns() { --passing_scopes; }

bool Dim::is_bindable() const { return is_static() || expression_->bindable; }
bool Dim::is_never_negative() const { return is_static() ? value_ >= 0 : expression_->never_negative; }

std::optional<int64_t> Dim::evaluate(const Bindings& bindings) const {
  return Polynomial::evaluate(*this, bindings, std::nullopt);
}

int64_t Dim::estimate(int64_t symbol_size) const {
  return Polynomial::evaluate(*this, {}, symbol_size).value_or(symbol_size);
}

std::string Dim::to_string() const {
  if (is_static()) return concat({value_});
  return join(expression_->terms, " + ", [](const auto& term) {
    const std::string factors = join(term.first, "*", describe_atom);
    if (term.first.empty()) return concat({term.second});
    return term.second == 1 ? factors : concat({term.second, "*", factors});
  });
}

DimKind Dim::kind() const {
  if (is_static()) return DimKind::integer;
  if (expression_->terms.size() > 1) return DimKind::sum;
  const int64_t atom = Polynomial::sole_atom(*this);
  return atom < 0 ? DimKind::product : Polynomial::tables().atoms[atom].kind;
}

Dims Dim::operands() const {
  if (is_static()) return {};
  if (const int64_t atom = Polynomial::sole_atom(*this); atom >= 0)
    return Polynomial::tables().atoms[atom].operands;
  Dims operands;
  if (kind() == DimKind::sum) {
    for (const auto& term : expression_->terms) operands.push_back(Polynomial::intern({term}));
    return operands;
  }
  const auto& [monomial, coefficient] = *expression_->terms.begin();
  if (coefficient != 1) operands.emplace_back(coefficient);
  for (const int64_t atom : monomial) operands.push_back(Polynomial::intern({{{atom}, 1}}));
  return operands;
}

size_t Dim::hash() const { return static_cast<size_t>(is_static() ? value_ : ~expression_->id); }

Dim operator+(Dim a, Dim b) {
  if (a.is_static() && b.is_static()) return wrapping_add(a.value(), b.value());
  Terms sum = Polynomial::terms_of(a);
  for (const auto& [monomial, coefficient] : Polynomial::terms_of(b)) {
    sum[monomial] = wrapping_add(sum[monomial], coefficient);
  }
  return Polynomial::intern(std::move(sum));
}

Dim operator-(Dim a, Dim b) { return a + b * -1; }

Dim operator*(Dim a, Dim b) {
  if (a.is_static() && b.is_static()) return wrapping_multiply(a.value(), b.value());
  Terms product;
  for (const auto& [left, left_coefficient] : Polynomial::terms_of(a)) {
    for (const auto& [right, right_coefficient] : Polynomial::terms_of(b)) {
      Monomial merged(left.size() + right.size());
      std::ranges::merge(left, right, merged.begin());
      product[merged] = wrapping_add(product[merged], wrapping_multiply(left_coefficient, right_coefficient));
    }
  }
  return Polynomial::intern(std::move(product));
}

Dim floor_div(Dim a, Dim b) {
  if (b == 0) fail(ErrorCode::invalid_model, {"A size is divided by zero."});
  if (a.is_static() && b.is_static()) return combine(DimKind::floor_div, a.value(), b.value());
  if (const std::optional<Dim> quotient = exact_quotient(a, b)) return *quotient;
  return Polynomial::of_atom({DimKind::floor_div, "", {a, b}});
}

Dim ceil_div(Dim a, Dim b) {
  if (a.is_static() && b.is_static()) return 0 - floor_div(0 - a, b);
  if (const std::optional<Dim> quotient = exact_quotient(a, b)) return *quotient;
  // The first form keeps a size provably non-negative.
  return (b - 1).is_never_negative() ? floor_div(a + b - 1, b) : 0 - floor_div(0 - a, b);
}

Dim min(Dim a, Dim b) { return extreme(DimKind::min, a, b); }
Dim max(Dim a, Dim b) { return extreme(DimKind::max, a, b); }

Dim broadcast_dim(Dim a, Dim b) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (a.is_static()) return a;
  if (b.is_static()) return b;
  return Polynomial::of_set(DimKind::broadcast, a, b);
}

Dim apply(DimKind operation, Dim a, Dim b) {
  static constexpr Dim (*functions[])(Dim, Dim) = {operator+, operator*, floor_div, min, max, broadcast_dim};
  return functions[static_cast<size_t>(operation) - static_cast<size_t>(DimKind::sum)](a, b);
}

Dim substitute(Dim dim, const Substitutions& symbols) {
  if (dim.is_static()) return dim;
  const Dims operands = dim.operands();
  if (operands.empty()) {
    const auto found = std::ranges::find(symbols, dim, &Substitutions::value_type::first);
    return found == symbols.end() ? Dim::unknown() : found->second;
  }
  Dim result = substitute(operands[0], symbols);
  for (const Dim operand : std::span(operands).subspan(1))
    result = apply(dim.kind(), result, substitute(operand, symbols));
  return result;
}

bool never_equal(Dim a, Dim b) {
  if (a.is_static() && b.is_static()) return a != b;
  return (a - b - 1).is_never_negative() || (b - a - 1).is_never_negative();
}

}  // namespace firecrest
