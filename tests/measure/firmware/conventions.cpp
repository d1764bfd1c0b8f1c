// Functions whose signatures do not tell how to call them.
#include <stdint.h>

struct Counter {
  int count = 1;
  int next(int step) { return count + step; }
  int next(float) const { return -count; }
};
struct Gain {
  int gain = 7;
  int apply(int x) const { return gain * x; }
};
struct Stage : Counter, Gain {};
struct Plugin : Gain {
  virtual int id() { return 3; }
};
struct Shared : virtual Gain {};

Stage stage;
Plugin plugin;
Shared shared;

int gain_of(const Gain& gain) { return gain.gain; }

struct __attribute__((packed)) Packed {
  uint64_t wide;
};
struct Plain {
  uint64_t wide;
};
struct alignas(16) Padded {
  float x, y;
};
struct Tag {};
struct Copied {
  Copied(const Copied&) = default;
  int value;
};
struct Pinned {
  Pinned(const Pinned&) = delete;
  int value;
};

int packed(int, Packed value) { return value.wide >> 32; }
int plain(int, Plain value) { return static_cast<int>(value.wide); }
int packed_on_stack(int, int, int, int, int, Packed value) { return value.wide >> 32; }
float padded(Padded value) { return value.x + value.y; }
int sum(Copied a, Pinned b) { return a.value + b.value; }
int tagged(Tag, int x) { return x; }

__attribute__((pcs("aapcs"))) float halve(float x) { return x / 2; }
__attribute__((pcs("aapcs"))) float convert(int x) { return static_cast<float>(x); }

float twice(float x) { return x + x; }

int precision(float) { return 32; }
int precision(double) { return 64; }
int rank(int) { return 1; }
int rank(long) { return 2; }
