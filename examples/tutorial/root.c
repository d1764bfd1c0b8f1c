#include <stdint.h>

/* The square root, rounded down. */
uint32_t root(uint16_t x) {
  uint32_t r = 0;
  while ((r + 1) * (r + 1) <= x) ++r;
  return r;
}

uint32_t root_bitwise(uint16_t x) {
  uint32_t r = 0;
  for (uint32_t bit = 0x80; bit; bit >>= 1)
    if ((r | bit) * (r | bit) <= x) r |= bit;
  return r;
}
