#include <stdint.h>
#include <stdlib.h>

static volatile uint32_t calls = 3;

/* Slower with every call, unless its data is restored. */
uint32_t remember(uint32_t n) {
  uint32_t sum = 0;
  for (uint32_t i = ++calls + n; i != 0; --i) sum += calls;
  return sum;
}

uint64_t mix(const uint8_t* bytes, unsigned count, float scale, int a, int b, uint64_t c) {
  while (count--) c = c * 31 + (*bytes++ & 1 ? a : b);
  return c + (int)scale;
}

#ifndef __MSP430__
static uint32_t* table;

void make_table(uint32_t first) {
  table = calloc(8, sizeof *table);
  table[0] = first;
}

uint32_t drain_table(uint32_t step) {
  uint32_t steps = 0;
  for (volatile uint32_t* left = table; *left >= step; *left -= step) ++steps;
  return steps;
}

int fault_at(int n, int bad) { return n == bad ? *(volatile int*)0x70000000 : n; }

int reset_at(int n, int bad) {
  if (n == bad) *(volatile uint32_t*)0xE000ED0C = 0x05FA0004;
  return n;
}

void fill_stack(unsigned bytes) {
  volatile uint8_t* buffer = __builtin_alloca(bytes);
  while (bytes--) buffer[bytes] = 1;
}

int hang_at(int n, int bad) {
  while (n == bad) __asm__ volatile("wfi");
  return n;
}
#endif

#ifdef __ARM_FP
struct quaternion {
  float w, x, y, z;
};

struct quaternion spread(float x) {
  return (struct quaternion){x, x + 1, x + 2, x + 3};
}

void restart_counter(void) { *(volatile uint32_t*)0xE0001004 = 0; }

void speed_up(void) { *(volatile uint32_t*)0x40023C00 = 0x705; }
#endif
