// The vocabulary of core/kernels/formula.h on signed 64-bit integers, each a pair of words with the low one
// first. As on the CPU, narrower integers are computed in these too, so nothing is ever narrowed on the way.

const unary = (name: string, body: string) => `fn int_${name}(x: vec2u) -> vec2u { ${body} }`;
const binary = (name: string, body: string) => `fn int_${name}(a: vec2u, b: vec2u) -> vec2u { ${body} }`;
const predicate = (name: string, condition: string) => binary(name, `return vec2u(u32(${condition}), 0);`);

export const INTEGER_FUNCTIONS = [
  "fn int_from_i32(x: i32) -> vec2u { return bitcast<vec2u>(vec2i(x, x >> 31)); }",
  "fn int_is_negative(x: vec2u) -> bool { return bitcast<i32>(x.y) < 0; }",
  "fn int_is_below(a: vec2u, b: vec2u) -> bool { return bitcast<i32>(a.y) < bitcast<i32>(b.y) || (a.y == b.y && a.x < b.x); }",
  "fn int_select(condition: vec2u, a: vec2u, b: vec2u) -> vec2u { return select(b, a, any(condition != vec2u())); }",
  predicate("equal", "all(a == b)"),
  predicate("unequal", "any(a != b)"),
  predicate("less", "int_is_below(a, b)"),
  predicate("less_or_equal", "!int_is_below(b, a)"),
  binary("larger", "return select(a, b, int_is_below(a, b));"),
  binary("smaller", "return select(a, b, int_is_below(b, a));"),
  unary("is_nan", "return vec2u();"),
  ...Object.entries({ and: "&", or: "|", xor: "^" }).map(([name, sign]) =>
    binary(name, `return a ${sign} b;`),
  ),
  unary("invert", "return ~x;"),
  unary("negate", "return int_subtract(vec2u(), x);"),
  unary("abs", "return select(x, int_negate(x), int_is_negative(x));"),
  binary("add", "let low = a.x + b.x; return vec2u(low, a.y + b.y + u32(low < a.x));"),
  binary("subtract", "return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));"),
  `fn int_word_product(a: u32, b: u32) -> vec2u {
  let middle = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  let other = (a & 0xffff) * (b >> 16) + (middle & 0xffff);
  return vec2u(a * b, (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16));
}`,
  binary("multiply", "return int_word_product(a.x, b.x) + vec2u(0, a.x * b.y + a.y * b.x);"),
  binary(
    "shift_left",
    `if (b.y != 0 || b.x >= 64) { return vec2u(); }
  if (b.x >= 32) { return vec2u(0, a.x << (b.x - 32)); }
  return vec2u(a.x << b.x, (a.y << b.x) | ((a.x >> 1) >> (31 - b.x)));`,
  ),
  binary("shift_right", "return reverseBits(int_shift_left(reverseBits(a.yx), b).yx);"),
  binary(
    "divide",
    `if (all(b == vec2u())) { fault(b, 0); return b; }
  var rest = int_abs(a);
  let divisor = int_abs(b);
  var quotient = vec2u();
  if ((rest.y | divisor.y) == 0) {
    quotient.x = rest.x / divisor.x;
  } else {
    for (var bit = 64u; bit > 0; bit--) {
      let place = vec2u(bit - 1, 0);
      let top = int_shift_right(rest, place);
      if (top.y > divisor.y || (top.y == divisor.y && top.x >= divisor.x)) {
        rest = int_subtract(rest, int_shift_left(divisor, place));
        quotient |= int_shift_left(vec2u(1, 0), place);
      }
    }
  }
  return select(quotient, int_negate(quotient), int_is_negative(a ^ b));`,
  ),
  binary("remainder", "return int_subtract(a, int_multiply(int_divide(a, b), b));"),
  binary(
    "power",
    `if (int_is_negative(b) && any(int_abs(a) != vec2u(1, 0))) { return int_divide(vec2u(), a); }
  var result = vec2u(1, 0);
  var base = a;
  for (var rest = int_abs(b); any(rest != vec2u()); rest = int_shift_right(rest, vec2u(1, 0))) {
    if (rest.x % 2 == 1) { result = int_multiply(result, base); }
    base = int_multiply(base, base);
  }
  return result;`,
  ),
  // The bits that are shifted out still count for the rounding.
  `fn int_to_float(x: vec2u) -> f32 {
  let size = int_abs(x);
  let excess = vec2u(32 - countLeadingZeros(size.y), 0);
  let top = int_shift_right(size, excess);
  let rounded = ldexp(f32(top.x | u32(any(int_shift_left(top, excess) != size))), i32(excess.x));
  return select(rounded, -rounded, int_is_negative(x));
}`,
  // Truncates and saturates, and makes 0 of NaN.
  `fn int_from_float(x: f32) -> vec2u {
  let bits = bitcast<u32>(x);
  let exponent = (bits >> 23) & 0xff;
  if (float_has_nan(x) || exponent < 127) { return vec2u(); }
  if (exponent >= 190) { return select(vec2u(0xffffffff, 0x7fffffff), vec2u(0, 0x80000000), x < 0); }
  let size = int_shift_right(vec2u(0, (bits << 8) | 0x80000000), vec2u(190 - exponent, 0));
  return select(size, int_negate(size), x < 0);
}`,
  // An index may count from the end.
  `fn int_to_index(x: vec2u, size: u32) -> u32 {
  let index = select(x, int_add(x, vec2u(size, 0)), int_is_negative(x));
  if (index.y == 0 && index.x < size) { return index.x; }
  fault(x, size);
  return 0;
}`,
];

/** The functions of formulas that can call `fault`. */
export const DIVIDING = ["divide", "remainder", "power"];
