/* Starts a program on an emulated MPS2 or MPS3 board, where newlib reaches the host's files by
 * semihosting. A real chip has its maker's start-up code in place of this and mps2.ld. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xe000ed88)
enum { FPU_ON = 0xf << 20, FAULT_STATUS = 70 };

extern char stack_top[], data_source[], data_start[], data_end[], bss_start[], end[];
void initialise_monitor_handles(void);
int main(void);

static void reset(void) {
    COPROCESSOR_ACCESS |= FPU_ON;
    memcpy(data_start, data_source, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(end - bss_start));
    initialise_monitor_handles();
    _exit(main());
}

static void fault(void) { _exit(FAULT_STATUS); }

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
