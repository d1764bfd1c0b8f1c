/* An insertion sort. Random data takes about half the time of its worst case. */
#include <stddef.h>
#include <stdint.h>

void sort(uint8_t* data, size_t length) {
  for (size_t i = 1; i < length; ++i) {
    const uint8_t value = data[i];
    size_t place = i;
    for (; place > 0 && data[place - 1] > value; --place) data[place] = data[place - 1];
    data[place] = value;
  }
}
