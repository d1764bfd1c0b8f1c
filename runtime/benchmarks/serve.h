/* The runner that `tickmark run` links with benchmark files. It waits at a marker, runs the job that the host
 * has written to its memory, and waits again. src/measure/benchmarks/session.cpp is the other side.
 *
 * It is compiled with the user's flags, so it is both C and C++, and exempt from their warnings. */
#pragma GCC system_header

#define TICKMARK_OWN_OUTPUT_
#include "runner.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint32_t index, input;
  uint16_t restore, problems;
  uint32_t cycles[2];
} tickmark_slot;

typedef struct {
  /* From the firmware. */
  tickmark_benchmark_* benchmarks;
  void (*empty)(uint32_t, volatile uint32_t*);
  size_t capacity, done;
  /* From the host. A job with nothing to run starts the timer. */
  void (*run)(uint32_t, volatile uint32_t*);
  size_t count;
  char* data;
  size_t data_size;
  tickmark_slot slots[TICKMARK_BATCH];
} tickmark_job;

/* Records in the ELF file which counter it uses. */
#define TICKMARK_QUOTE(name) #name
#define TICKMARK_LABEL(name) __asm__ volatile("tickmark_counts_with_" TICKMARK_QUOTE(name) ":")

/* The job lies on the stack, where restoring the data cannot undo it. */
__attribute__((used)) volatile tickmark_job* volatile tickmark_mailbox;

#if TICKMARK_BATCH > 1
static void tickmark_copy(volatile char* to, const volatile char* from, size_t size) {
  while (size--) *to++ = *from++;
}
#endif

#ifdef TICKMARK_FLASH_ACR
/* An STM32's flash caches can be reset only while they are off. The empty region fetches the timer's own code
 * again, as the lap that measured its cost had it. */
static void tickmark_empty_caches(volatile uint32_t* input) {
  volatile uint32_t* const acr = (volatile uint32_t*)TICKMARK_FLASH_ACR;
  const uint32_t on = *acr, off = on & ~(3u << 9);
  if (on == off) return;
  *acr = off;
  *acr = off | 3u << 11;
  *acr = off;
  *acr = on;
  tickmark_time_(tickmark_empty_region_, 0, input);
}
#endif

static void tickmark_run_slot(volatile tickmark_job* job, volatile tickmark_slot* slot) {
#ifdef TICKMARK_TIMED_
  if (!job->run) {
#if defined(__MSP430__) && defined(TICKMARK_OVERFLOW_HANDLER)
    __asm__ volatile("eint\n\tnop");
#endif
    slot->problems = (uint16_t)tickmark_init_regions_();
    return;
  }
#ifdef TICKMARK_FLASH_ACR
  if (slot->restore) tickmark_empty_caches(&slot->input);
#endif
  slot->problems = (uint16_t)tickmark_time_(job->run, slot->index, &slot->input);
  slot->cycles[0] = (uint32_t)tickmark_region_.reading.cycles;
  slot->cycles[1] = (uint32_t)(tickmark_region_.reading.cycles >> 16 >> 16);
#else
  job->run(slot->index, &slot->input);
#endif
}

__attribute__((noinline, noreturn)) static void tickmark_serve(void) {
  volatile tickmark_job job;
  volatile char* snapshot = NULL;
  job.benchmarks = TICKMARK_LIST_;
  job.empty = tickmark_empty_region_;
  job.capacity = TICKMARK_BATCH;
  tickmark_mailbox = &job;
#ifdef TICKMARK_TIMED_
  TICKMARK_LABEL(TICKMARK_HOSTS_NAME);
#endif
  for (;;) {
    volatile tickmark_slot* slot = job.slots;
    TICKMARK_WAIT_FOR_HOST();
#if TICKMARK_BATCH > 1
    if (job.run && !snapshot) { /* Not before the timer has been calibrated. */
      snapshot = (volatile char*)__builtin_alloca(job.data_size);
      tickmark_copy(snapshot, job.data, job.data_size);
    }
#endif
    for (job.done = 0; job.done < job.count; job.done = job.done + 1, ++slot) {
#if TICKMARK_BATCH > 1
      if (slot->restore) tickmark_copy(job.data, snapshot, job.data_size);
#endif
      tickmark_run_slot(&job, slot);
    }
  }
}

/* A program with a main of its own sets up what it likes, and hands over where it would have printed. */
unsigned tickmark_print_all(int (*put_character)(int), unsigned repeats) { tickmark_serve(); }
unsigned tickmark_record_all(char* buffer, size_t size, unsigned repeats) { tickmark_serve(); }

#ifdef __cplusplus
}
#endif

__attribute__((weak)) int main(void) { tickmark_serve(); }
