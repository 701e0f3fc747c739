#include "tables.h"

#ifdef LPD_NEON_FLAGS
/* Compiled without those flags. A table with no name is never chosen. */
const lpd_kernels lpd_neon_kernels = {.name = NULL};
#elif defined(LPD_NEON)
#define TABLE lpd_neon_kernels
#define NAME "neon"
#ifdef __ARM_NEON
#define TARGET
#else
#define TARGET __attribute__((target("fpu=neon")))
#endif
#ifdef __aarch64__
#define TILE 3
#else
#define TILE 1 /* with half the registers, a second sum would be spilled */
#endif
#include "arm.h"
#include "template.h"
#endif
