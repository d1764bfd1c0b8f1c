/* Static functions, which a compiler fits to the calls that it sees. */
#define LOCAL static __attribute__((noinline))

volatile int factor = 3;
volatile float ratio = 2;
struct pair {
  int a, b;
};

LOCAL int constant(int times, int x) {
  int sum = 0;
  for (int i = 0; i < times; ++i) sum += x * factor;
  return sum;
}
LOCAL int dropped(int unused, int x) { return x * factor; }
LOCAL int promoted(const struct pair* pair, int x) { return pair->b * x; }
LOCAL int intact(int a, long long b, char c, int d, int e) { return a * factor + b * c + d * e; }
LOCAL float scaled(float x) { return x * ratio; }
LOCAL float tripled(int x) { return x * factor; }

int main(void) {
  const struct pair one = {factor, factor}, other = {factor, factor};
  factor = constant(5, factor) + constant(5, factor) + dropped(factor, factor) + dropped(factor, factor);
  factor = promoted(&one, factor) + promoted(&other, factor);
  factor = intact(factor, factor, factor, factor, factor);
  ratio = scaled(ratio) + tripled(factor);
  return 0;
}
