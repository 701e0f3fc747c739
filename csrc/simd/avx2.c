#include "tables.h"

#ifdef LPD_X86
#define TABLE lpd_avx2_kernels
#define NAME "avx2"
#define TARGET __attribute__((target("avx2")))
#include "avx.h"
#include "x86_sums.h"
#include "template.h"
#endif
