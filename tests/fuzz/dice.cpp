#include "tests/fuzz/dice.h"

#include <cmath>

namespace firecrest::fuzz {

int64_t Dice::telling_integer() {
  if (!one_in(3)) return one_in(2) ? between(0, 3) : between(-5, 18);
  constexpr int powers[] = {5, 6, 7, 8, 15, 16, 20, 29, 30, 31, 31, 32, 32, 33, 48, 61, 62, 63, 63, 63};
  const uint64_t near_power = (uint64_t{1} << pick(powers)) + between(-1, 1);
  return static_cast<int64_t>(one_in(4) ? 0 - near_power : near_power);
}

float Dice::telling_real() {
  if (!one_in(3)) return static_cast<float>(between(-4, 12)) / 4;
  constexpr float edges[] = {0,   NAN,  INFINITY, 1e-45F,  1e-20F,  1e-4F,
                             255, 7e4F, 0x1p31F,  0x1p32F, 0x1p63F, 3e38F};
  return one_in(3) ? -pick(edges) : pick(edges);
}

}  // namespace firecrest::fuzz
