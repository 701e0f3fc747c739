/* What a program costs on an emulated Cortex-M. On a host it reads zero. */
#include <stdint.h>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { CONTROL, RELOAD, CURRENT, COUNT_CYCLES = 5, MOST_TICKS = 0xffffff, MOST_STACK = 65536 };

extern char stack_top[];

/* The clock's ticks since the last call. */
static inline unsigned long meter_ticks(void) {
    static uint32_t before;
    SYSTICK[RELOAD] = MOST_TICKS, SYSTICK[CONTROL] = COUNT_CYCLES;
    uint32_t now = SYSTICK[CURRENT], ticks = (before - now) & MOST_TICKS;
    before = now;
    return ticks;
}

/* The most bytes of stack used so far. The emulator's memory starts as zeros. */
static inline unsigned long meter_stack(void) {
    const char *deepest = (const char *)((uintptr_t)stack_top - MOST_STACK);
    while (!*deepest)
        deepest++;
    return (unsigned long)(stack_top - deepest);
}
#else
static inline unsigned long meter_ticks(void) { return 0; }
static inline unsigned long meter_stack(void) { return 0; }
#endif
