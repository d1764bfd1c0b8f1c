// A parameter of each kind that a call expression can give, and each kind of entry that we read in DWARF.

enum class Mode : signed char { off, slow = 5, fast = -3 };
struct Point {
  float x, y;
};
union Word {
  long whole;
  unsigned char bytes[4];
};
struct Base {
  virtual int id() const { return 1; }
};
struct Owner : Base {
  Owner(const Owner& other) : count(other.count + 1) {}
  int count;
};

Point origin;
const unsigned char table[5] = {1, 2, 3, 4, 5};

static inline int twice(int x) { return x > 0 ? 2 * x : table[x & 3]; }

long long whole(signed char a, long long b, unsigned short c, bool d) { return d ? a + b : c; }
double real(float a, double b) { return b; }
int pick(Mode mode, const int& x) { return twice(static_cast<int>(mode)) + twice(x); }
Point swap(Point point, Word word) { return {point.y, word.whole ? point.x : 0}; }
int own(Owner owner, const Point& point, int (*visit)(const Point*)) { return visit(&point) + owner.count; }
int first(int count, ...) { return count; }
int either(int x) { return x; }
int either(float x) { return x > 0; }

int sum(const unsigned char* bytes, int n) {
  int total = 0;
  while (n-- > 0) total += twice(*bytes++);
  return total;
}

namespace dsp {
template <int shift, class... Rest>
int scale(int x, Rest...) {
  return x << shift;
}
}  // namespace dsp

// Keeping this keeps them all.
const void* all[] = {(void*)whole,
                     (void*)real,
                     (void*)pick,
                     (void*)swap,
                     (void*)own,
                     (void*)first,
                     (void*)(int (*)(int))either,
                     (void*)(int (*)(float))either,
                     (void*)sum,
                     (void*)dsp::scale<2, char>,
                     &origin};
