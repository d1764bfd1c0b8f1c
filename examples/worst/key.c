/* A comparison that gives its secret away: it returns at the first byte that differs. */
#include <stddef.h>
#include <stdint.h>

int check_key(const uint8_t* key) {
  static const uint8_t secret[8] = {0x54, 0x69, 0x63, 0x6B, 0x6D, 0x61, 0x72, 0x6B};
  for (size_t i = 0; i < sizeof secret; ++i)
    if (key[i] != secret[i]) return 0;
  return 1;
}
