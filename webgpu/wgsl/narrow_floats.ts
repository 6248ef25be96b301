// Floats of 16 bits, converted by their bits. That needs no `shader-f16`, and is exact where WGSL's own
// conversions may drop subnormal numbers and leave overflow undefined.

export const NARROW_FLOAT_FUNCTIONS = [
  "fn from_bfloat16(bits: vec4u) -> vec4f { return bitcast<vec4f>(bits << vec4u(16)); }",
  `fn from_float16(bits: vec4u) -> vec4f {
  let size = bits & vec4u(0x7fff);
  let normal = (size << vec4u(13)) + select(vec4u(112 << 23), vec4u(224 << 23), size >= vec4u(0x7c00));
  let magnitude = select(normal, bitcast<vec4u>(vec4f(size) * 0x1p-24), size < vec4u(0x400));
  return bitcast<vec4f>(magnitude | ((bits ^ size) << vec4u(16)));
}`,
  "fn to_nearest_even(bits: u32, dropped: u32) -> u32 { return (bits + (1u << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped; }",
  "fn to_bfloat16(x: f32) -> u32 { return select(to_nearest_even(bitcast<u32>(x), 16), 0x7fc0, float_has_nan(x)); }",
  `fn to_float16(x: f32) -> u32 {
  let size = bitcast<u32>(x) & 0x7fffffff;
  let normal = min(to_nearest_even(size - (112u << 23), 13), 0x7c00);
  let magnitude = select(normal, u32(round(abs(x) * 0x1p24)), size < (113u << 23));
  return select(magnitude, 0x7e00, float_has_nan(x)) | ((bitcast<u32>(x) ^ size) >> 16);
}`,
];
