#include "tables.h"

#ifdef LPD_NEON
#define TABLE lpd_neon_kernels
#define NAME "neon"
#ifdef __ARM_NEON
#define TARGET
#else
#define TARGET __attribute__((target("fpu=neon")))
#endif
#define TILE 2
#include "arm.h"
#include "template.h"
#endif
