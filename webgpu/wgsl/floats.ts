// The vocabulary of core/kernels/formula.h on f32.
//
// WGSL lets a compiler assume that there is no NaN and no infinity, so those are recognised by their bits and
// made from a uniform. It also allows its own sine, tangents and powers large errors or narrow domains.

const unary = (name: string, body: string) => `fn float_${name}(x: f32) -> f32 { ${body} }`;
const binary = (name: string, body: string) => `fn float_${name}(a: f32, b: f32) -> f32 { ${body} }`;

/** Horner's form, from the constant term up. */
const polynomial = (x: string, coefficients: number[]) =>
  coefficients
    .reduceRight((higher, coefficient) => `(${coefficient.toExponential(9)} + ${x} * ${higher})`, "0")
    .replace(` + ${x} * 0)`, ")");

const factorial = (n: number): number => (n > 1 ? n * factorial(n - 1) : 1);
const series = (x: string, length: number, term: (index: number) => number) =>
  polynomial(
    x,
    Array.from({ length }, (_, index) => term(index)),
  );

const ARITHMETIC = [
  // An infinity is passed on without arithmetic: finite inputs make one in a sigmoid, and masks add them.
  binary(
    "add",
    "return select(select(a, b, float_is_finite(a)), a + b, float_is_finite(a) == float_is_finite(b));",
  ),
  binary("subtract", "return a - b;"),
  binary("multiply", "return a * b;"),
  ...Object.entries({ equal: "==", less: "<", less_or_equal: "<=" }).map(([name, sign]) =>
    binary(name, `return f32(a ${sign} b);`),
  ),
  ...["abs", "ceil", "floor", "round"].map((name) => unary(name, `return ${name}(x);`)),
  binary("unequal", "return f32(!(a == b));"),
  unary("negate", "return bitcast<f32>(bitcast<u32>(x) ^ 0x80000000);"),
  unary("is_nan", "return f32(float_has_nan(x));"),
  "fn float_select(condition: f32, a: f32, b: f32) -> f32 { return select(b, a, condition != 0); }",
  "fn float_from_bits(bits: u32) -> f32 { return bitcast<f32>(bits | u.zero); }",
  "fn float_nan() -> f32 { return float_from_bits(0x7fc00000); }",
  "fn float_infinity() -> f32 { return float_from_bits(0x7f800000); }",
  "fn float_minus_infinity() -> f32 { return float_from_bits(0xff800000); }",
  "fn float_lowest() -> f32 { return -0x1.fffffep127; }",
  "fn float_has_nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffff) > 0x7f800000; }",
  "fn float_is_finite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffff) < 0x7f800000; }",
  "fn float_is_minus_infinity(x: f32) -> bool { return bitcast<u32>(x) == 0xff800000; }",
  binary(
    "with_sign_of",
    "return bitcast<f32>((bitcast<u32>(a) & 0x7fffffff) | (bitcast<u32>(b) & 0x80000000));",
  ),
  binary("larger", "return select(a, b, b > a || float_has_nan(b));"),
  binary("smaller", "return select(a, b, b < a || float_has_nan(b));"),
  "fn float_saturate(x: f32, low: f32, high: f32) -> f32 { return select(clamp(x, low, high), low, float_has_nan(x)); }",
  // WGSL lets a quotient miss its last bits, which rounding may follow, and all of them if the divisor is past 2^126.
  // So the GPU's quotient of the significands is only a guess from below, which their remainder puts right.
  // The `exponent` is one short, since the significand's leading bit is added to it.
  binary(
    "divide",
    `let bits = bitcast<vec2u>(vec2f(a, b));
  let sign = (bits.x ^ bits.y) & 0x80000000;
  if (float_is_finite(a) && !float_is_finite(b) && !float_has_nan(b)) { return bitcast<f32>(sign); }
  let exponents = (bits >> vec2u(23)) & vec2u(0xff);
  if (any(exponents == vec2u()) || any(exponents == vec2u(0xff))) { return a / b; }
  let divisor = (bits.y & 0x7fffff) | 0x800000;
  let shift = u32((bits.x & 0x7fffff) < (bits.y & 0x7fffff));
  let dividend = ((bits.x & 0x7fffff) | 0x800000) << shift;
  let guess = u32(f32(dividend) / f32(divisor) * 0x1p23) - 16;
  let significand = guess + ((dividend << 23) - guess * divisor + divisor / 2) / divisor;
  let exponent = i32(exponents.x + 126 - exponents.y - shift);
  let normal = min((u32(exponent) << 23) + significand, 0x7f800000);
  return bitcast<f32>(sign | select(normal, significand >> min(u32(-exponent), 31), exponent < 0));`,
  ),
  // Long division of the significands, which is exact.
  binary(
    "remainder",
    `if (!float_is_finite(a) || float_has_nan(b) || b == 0) { return float_nan(); }
  if (abs(a) < abs(b)) { return a; }
  let top = frexp(abs(a));
  let bottom = frexp(abs(b));
  let divisor = u32(bottom.fract * 0x1p24);
  var rest = u32(top.fract * 0x1p24) % divisor;
  for (var bit = bottom.exp; bit < top.exp; bit++) { rest = (rest << 1) % divisor; }
  return float_with_sign_of(ldexp(f32(rest) * 0x1p-24, bottom.exp), a);`,
  ),
];

const EXPONENTIALS = [
  unary(
    "sqrt",
    `if (x < 0) { return float_nan(); }
  if (x == 0 || !float_is_finite(x)) { return x; }
  let whole = round(sqrt(x));
  return select(sqrt(x), whole, whole <= 4096 && whole * whole == x);`,
  ),
  unary(
    "exp",
    "return select(select(select(exp(x), 0, x < -104), float_infinity(), x > 88.72283), x, float_has_nan(x));",
  ),
  unary(
    "expm1",
    `return select(float_exp(x) - 1, x * ${series("x", 7, (n) => 1 / factorial(n + 1))}, abs(x) < 0.35);`,
  ),
  unary(
    "log_near_one",
    `let s = x / (2 + x); let s2 = s * s; return s * ${series("s2", 5, (n) => 2 / (2 * n + 1))};`,
  ),
  unary(
    "log",
    `if (x < 0) { return float_nan(); }
  if (x == 0) { return float_minus_infinity(); }
  if (!float_is_finite(x)) { return x; }
  return select(log(x), float_log_near_one(x - 1), abs(x - 1) < 0.25);`,
  ),
  unary("log1p", "return select(float_log(1 + x), float_log_near_one(x), abs(x) < 0.25);"),
  unary(
    "tanh",
    "let e = float_expm1(2 * min(abs(x), 10)); return select(float_with_sign_of(e / (e + 2), x), x, float_has_nan(x));",
  ),
  // Far from zero, formula 7.1.26 of Abramowitz and Stegun.
  unary(
    "erf",
    `let a = min(abs(x), 5);
  let a2 = a * a;
  let t = 1 / (1 + 0.3275911 * a);
  let near = a * ${series("a2", 7, (n) => ((-1) ** n * 2) / Math.sqrt(Math.PI) / factorial(n) / (2 * n + 1))};
  let far = 1 - t * ${polynomial("t", [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429])} * exp(-a2);
  return select(float_with_sign_of(select(far, near, a < 0.5), x), x, float_has_nan(x));`,
  ),
  binary(
    "power",
    `if (b == 0 || a == 1 || (a == -1 && !float_is_finite(b) && !float_has_nan(b))) { return 1; }
  let is_whole = floor(b) == b;
  if (a < 0 && !is_whole && float_is_finite(a)) { return float_nan(); }
  var size = 1f;
  if (is_whole && abs(b) <= 128) {
    var base = abs(a);
    for (var rest = u32(abs(b)); rest > 0; rest /= 2) {
      size *= select(1, base, rest % 2 == 1);
      base *= select(1, base, rest > 1);
    }
    size = select(size, float_divide(1, size), b < 0);
  } else if (b == 0.5) {
    size = float_sqrt(abs(a));
  } else if (a == 0 && !float_has_nan(b)) {
    size = select(0, float_infinity(), b < 0);
  } else {
    size = float_exp(b * float_log(abs(a)));
  }
  return select(size, float_with_sign_of(size, a), is_whole && floor(b / 2) != b / 2);`,
  ),
  unary("Cosh", "let root = float_exp(abs(x) / 2); return root / 2 * root + 0.5 / root / root;"),
  unary(
    "Sinh",
    "let e = float_expm1(abs(x)); return float_with_sign_of(select((e + e / (e + 1)) / 2, float_Cosh(x), abs(x) > 10), x);",
  ),
  unary(
    "Asinh",
    `let a = abs(x); return float_with_sign_of(select(float_log1p(a + a * a / (1 + sqrt(1 + a * a))), float_log(a) + ${Math.LN2}, a > 1e4), x);`,
  ),
  unary("Acosh", "return select(float_Asinh(float_sqrt(x - 1) * float_sqrt(x + 1)), float_nan(), x < 1);"),
  unary("Atanh", "return (float_log1p(x) - float_log1p(-x)) / 2;"),
];

/** A word of zeros, and then the bits of 2 / pi. */
const QUARTER_TURNS_PER_RADIAN = Array.from(
  { length: 8 },
  (_, word) =>
    `${(0xa2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abn >> BigInt(224 - 32 * word)) & 0xffffffffn}u`,
);

const ANGLES = [
  // The angle is reduced in integers, as Payne and Hanek do, so that it is right at any size.
  `fn float_turned_sine(x: f32, more_quarters: u32) -> f32 {
  if (!float_is_finite(x)) { return float_nan(); }
  var quarters = more_quarters;
  var r = x;
  if (x > 0.785) {
    var table = array(${QUARTER_TURNS_PER_RADIAN});
    let first = (bitcast<u32>(x) >> 23) - 120;
    var window: vec3u;
    for (var i = 0u; i < 3; i++) {
      window[i] = (table[first / 32 + i] << (first % 32)) | ((table[first / 32 + i + 1] >> 1) >> (31 - first % 32));
    }
    let significand = (bitcast<u32>(x) & 0x7fffff) | 0x800000;
    let turns = int_add(int_word_product(significand, window.y), vec2u(int_word_product(significand, window.z).y, significand * window.x));
    let nearest = (turns.y + 0x20000000) >> 30;
    quarters += nearest;
    r = (f32(bitcast<i32>(turns.y - (nearest << 30))) + f32(turns.x) * 0x1p-32) * ${Math.PI / 2 ** 31};
  }
  let r2 = r * r;
  let size = select(r * ${series("r2", 5, (n) => (-1) ** n / factorial(2 * n + 1))}, ${series("r2", 6, (n) => (-1) ** n / factorial(2 * n))}, quarters % 2 == 1);
  return select(size, -size, quarters % 4 >= 2);
}`,
  unary(
    "sin",
    "let y = float_turned_sine(abs(x), 0); return select(y, float_negate(y), bitcast<i32>(x) < 0);",
  ),
  unary("cos", "return float_turned_sine(abs(x), 1);"),
  unary("Tan", "return float_sin(x) / float_cos(x);"),
  unary(
    "Atan",
    `let a = min(abs(x), 1e30);
  var t = select(a, 1 / a, a > 1);
  let start = select(0f, ${Math.PI / 4}, t > 0.4142);
  t = select(t, (t - 1) / (t + 1), t > 0.4142);
  let t2 = t * t;
  let angle = start + t * ${series("t2", 9, (n) => (-1) ** n / (2 * n + 1))};
  return select(float_with_sign_of(select(angle, ${Math.PI / 2} - angle, a > 1), x), x, float_has_nan(x));`,
  ),
  unary("Asin", "return 2 * float_Atan(x / (1 + float_sqrt((1 - x) * (1 + x))));"),
  unary("Acos", `return select(2 * float_Atan(float_sqrt((1 - x) / (1 + x))), ${Math.PI}, x == -1);`),
];

export const FLOAT_FUNCTIONS = [...ARITHMETIC, ...EXPONENTIALS, ...ANGLES];
