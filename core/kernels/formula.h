#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "core/base/error.h"
#include "core/kernels/element_loops.h"
#include "core/kernels/formula_terms.h"
#include "core/kernels/simd_math.h"

// The vocabulary of elementwise formulas. A formula is a generic lambda without branches on its operands,
// so the same text compiles for double (the reference), for the wide integers, for four float lanes, and for
// the terms of a shader.

namespace firecrest::formula {

struct Mask {
  simd::I32x4 bits;
};

struct Lanes {
  Lanes(simd::F32x4 values) : values(values) {}
  Lanes(double value) : values(simd::hoisted(simd::splat(static_cast<float>(value)))) {}
  /// A predicate's result is 1 or 0.
  explicit Lanes(Mask mask) : values(simd::from_bits(mask.bits & simd::bits_of(Lanes(1).values))) {}

  simd::F32x4 values;
};

inline Lanes operator-(Lanes x) { return -x.values; }
inline Lanes operator+(Lanes a, Lanes b) { return a.values + b.values; }
inline Lanes operator-(Lanes a, Lanes b) { return a.values - b.values; }
inline Lanes operator*(Lanes a, Lanes b) { return a.values * b.values; }
inline Lanes operator/(Lanes a, Lanes b) { return a.values / b.values; }
inline Mask operator==(Lanes a, Lanes b) { return {a.values == b.values}; }
inline Mask operator!=(Lanes a, Lanes b) { return {a.values != b.values}; }
inline Mask operator<(Lanes a, Lanes b) { return {a.values < b.values}; }
inline Mask operator<=(Lanes a, Lanes b) { return {a.values <= b.values}; }
inline Mask operator>(Lanes a, Lanes b) { return b < a; }
inline Mask operator>=(Lanes a, Lanes b) { return b <= a; }

template <typename T>
using Same = std::type_identity_t<T>;

template <typename T>
T select(bool condition, T if_true, Same<T> otherwise) {
  return condition ? if_true : otherwise;
}
inline Lanes select(Mask mask, Lanes if_true, Lanes otherwise) {
  return simd::select(mask.bits, if_true.values, otherwise.values);
}

/// For an operand that is an attribute, and so the same in every lane: the one thing that may be branched on.
inline bool is_set(Lanes attribute) { return attribute.values[0] != 0; }
inline bool is_set(double attribute) { return attribute != 0; }

template <typename T>
auto is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// NaN in `x` stays.
template <typename T>
T at_least(T x, Same<T> bound) {
  return select(x < bound, bound, x);
}
template <typename T>
T at_most(T x, Same<T> bound) {
  return select(bound < x, bound, x);
}

using std::abs, std::ceil, std::cos, std::erf, std::exp, std::expm1, std::floor, std::fmod, std::log,
    std::log1p, std::nearbyint, std::pow, std::sin, std::sqrt, std::tanh;

inline Lanes abs(Lanes x) { return simd::abs(x.values); }
inline Lanes erf(Lanes x) { return simd::erf(x.values); }
inline Lanes exp(Lanes x) { return simd::exp(x.values); }
inline Lanes expm1(Lanes x) { return simd::expm1(x.values); }
inline Lanes log(Lanes x) { return simd::log(x.values); }
inline Lanes log1p(Lanes x) { return simd::log1p(x.values); }
inline Lanes sqrt(Lanes x) { return simd::sqrt(x.values); }
inline Lanes tanh(Lanes x) { return simd::tanh(x.values); }

inline bool has_large_angle(Lanes x) {
  const simd::I32x4 is_large = (abs(x) > simd::largest_angle).bits;
  return (is_large[0] | is_large[1] | is_large[2] | is_large[3]) != 0;
}

/// For functions that are too rare in models to earn a SIMD form. In double, so that they share the
/// reference's library code.
template <typename Function, typename... Others>
Lanes lane_by_lane(Function function, Lanes x, Others... others) {
  for (size_t lane = 0; lane < simd::lanes; ++lane) {
    x.values[lane] = static_cast<float>(function(x.values[lane], others.values[lane]...));
  }
  return x;
}
inline Lanes ceil(Lanes x) {
  return lane_by_lane([](float v) { return ceil(v); }, x);
}
inline Lanes floor(Lanes x) {
  return lane_by_lane([](float v) { return floor(v); }, x);
}
inline Lanes nearbyint(Lanes x) {
  return lane_by_lane([](float v) { return nearbyint(v); }, x);
}
inline Lanes cos(Lanes x) {
  if (has_large_angle(x)) return lane_by_lane([](double v) { return cos(v); }, x);
  return simd::turned_sine<1>(x.values);
}
inline Lanes sin(Lanes x) {
  if (has_large_angle(x)) return lane_by_lane([](double v) { return sin(v); }, x);
  return simd::turned_sine<0>(x.values);
}
inline Lanes pow(Lanes a, Lanes b) {
  return lane_by_lane([](double v, double w) { return pow(v, w); }, a, b);
}
inline Lanes fmod(Lanes a, Lanes b) {
  return lane_by_lane([](double v, double w) { return fmod(v, w); }, a, b);
}

/// A function of the C library as a whole formula.
template <double (*Function)(double)>
constexpr auto from_library = []<typename T>(T x) {
  if constexpr (std::same_as<T, Lanes>) {
    return lane_by_lane(Function, x);
  } else if constexpr (std::same_as<T, Term>) {
    return Term::call(Term::namesake, x);
  } else {
    return Function(x);
  }
};

template <typename T>
T magnitude(T x) {
  if constexpr (std::integral<T>) {
    return std::cmp_less(x, 0) ? 0 - x : x;
  } else {
    return abs(x);
  }
}

/// Integers truncate. Their two cases that would trap are handled: by zero, and the lowest by -1.
template <typename T>
T divide(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0) fail(ErrorCode::run_failed, {"An integer is divided by zero."});
    if (std::cmp_equal(b, -1)) return 0 - a;
  }
  return a / b;
}

/// Has the sign of `a`.
template <typename T>
T truncated_remainder(T a, T b) {
  if constexpr (std::integral<T>) {
    return a - divide(a, b) * b;
  } else {
    return fmod(a, b);
  }
}

template <typename T>
T power(T base, T exponent) {
  if constexpr (std::integral<T>) {
    T result = 1;
    for (auto rest = static_cast<uint64_t>(magnitude(exponent)); rest != 0; rest >>= 1, base *= base) {
      if (std::cmp_less(exponent, 0) && magnitude(base) != 1) return divide<T>(0, base);
      if (rest & 1) result *= base;
    }
    return result;
  } else {
    return pow(base, exponent);
  }
}

template <std::integral T>
T shift_left(T x, T distance) {
  return distance >= 64 ? 0 : static_cast<uint64_t>(x) << distance;
}
template <std::integral T>
T shift_right(T x, T distance) {
  return distance >= 64 ? 0 : static_cast<uint64_t>(x) >> distance;
}

namespace detail {

template <typename Formula, typename T>
constexpr size_t operand_count = std::is_invocable_v<Formula, T>      ? 1
                                 : std::is_invocable_v<Formula, T, T> ? 2
                                                                      : 3;

template <typename Formula, typename T, size_t... Operand>
[[gnu::flatten]] void scalar_loop(const void* const* operands, void* result, size_t count) {
  const T* from[] = {static_cast<const T*>(operands[Operand])...};
  for (size_t i = 0; i < count; ++i)
    static_cast<T*>(result)[i] = static_cast<T>(Formula()(from[Operand][i]...));
}

template <typename Formula, size_t... Operand>
[[gnu::flatten]] void simd_loop(const void* const* operands, void* result, size_t count) {
  const float* from[] = {static_cast<const float*>(operands[Operand])...};
  auto* into = static_cast<float*>(result);
  for (size_t i = 0; i < count; i += simd::lanes)
    simd::store(into + i, Lanes(Formula()(Lanes(simd::load(from[Operand] + i))...)).values);
}

template <typename Formula, size_t... Operand>
Term term_of(const Term* operands) {
  return Formula()(operands[Operand]...);
}

template <typename Formula, bool Floats, bool Integers, size_t... Operand>
constexpr ElementLoops compile(std::index_sequence<Operand...>) {
  ElementLoops loops{sizeof...(Operand)};
  loops.term = term_of<Formula, Operand...>;
  if constexpr (Floats) {
    loops.float32 = simd_loop<Formula, Operand...>;
    loops.float64 = scalar_loop<Formula, double, Operand...>;
  }
  if constexpr (Integers) {
    loops.int64 = scalar_loop<Formula, int64_t, Operand...>;
    loops.uint64 = scalar_loop<Formula, uint64_t, Operand...>;
  }
  return loops;
}

template <typename Formula, bool Floats, bool Integers>
constexpr ElementLoops loops = compile<Formula, Floats, Integers>(
    std::make_index_sequence<operand_count<Formula, std::conditional_t<Floats, double, int64_t>>>());

}  // namespace detail

template <typename Formula>
const ElementLoops& on_floats(Formula) {
  return detail::loops<Formula, true, false>;
}
/// Bools are integers here.
template <typename Formula>
const ElementLoops& on_integers(Formula) {
  return detail::loops<Formula, false, true>;
}
template <typename Formula>
const ElementLoops& on_numbers(Formula) {
  return detail::loops<Formula, true, true>;
}

}  // namespace firecrest::formula
