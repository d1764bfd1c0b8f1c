/* Each pragma is right about its own loop, and too low for a machine loop that looks like it. */
volatile unsigned sink, never, twice = 2, many = 50, left;

#define FOR_EACH(i, n) for (unsigned i = 0; i < (n); ++i)
#define FOREVER for (;;)
#define BEGIN(n) for (unsigned k = 0; k < (n); ++k) {
#define END }
#define RETRY_IF(condition) \
  if (condition) goto again

void under_a_macro(void) {
  unsigned round = 0;
#pragma loopbound min 0 max 2
  for (;;) {
    FOR_EACH(i, many) {
      if (never) return;
      sink = i;
    }
    if (++round == twice) break;
  }
}

void between_macros(void) {
  unsigned round = 0;
#pragma loopbound min 0 max 2
  while (1) {
    BEGIN(many);
    if (never) return;
    sink = 1;
    END;
    if (++round == twice) break;
  }
}

void after_a_label(void) {
  left = many;
#pragma loopbound min 0 max 1
  while (1) {
  again:
    if (never) return;
    left = left - 1;
    RETRY_IF(left);
    if (twice) break;
  }
}

void inside_a_macro(void) {
  left = many;
  FOREVER {
#pragma loopbound min 0 max 1
    while (left & 1) {
      left = left - 1;
      if (left == 0) return;
    }
    left = left - 1;
  }
}

__attribute__((noinline)) void work(void) { sink = 1; }

void recurs_inside(void) {
#pragma loopbound min 0 max 1
  while (many) {
    work();
    many = many - 1;
    if (twice) return recurs_inside();
  }
}

void recurs_after(void) {
#pragma loopbound min 0 max 1
  for (;;) {
    many = many - 1;
    if (many == 0) return;
    if (twice) break;
  }
  recurs_after();
}

#ifndef __MSP430__
int rows = 60, a[64][64], b[64][64];

void interchanged(void) {
  const int count = rows;
#pragma loopbound min 20 max 20
  for (int column = 0; column < 20; ++column) {
#pragma loopbound min 0 max 60
    for (int row = 0; row < count; ++row) a[row][column] += b[row][column];
  }
}
#endif

void on_one_line(void) {
  // clang-format off
  for (unsigned i = 0; i < twice; ++i) for (unsigned j = 0; j < many; ++j) sink = j;  // one line
  // clang-format on
}

void outrun(unsigned n) {
#pragma loopbound min 0 max 4
  for (unsigned i = 0; i < n; ++i) sink = i;
}

volatile unsigned ready;

void waits_for_an_interrupt(void) {
#pragma loopbound min 0 max 100
  while (!ready) {
  }
}
