#include "tables.h"

#ifdef LPD_X86
#define TABLE lpd_sse2_kernels
#define NAME "sse2"
#define TARGET __attribute__((target("sse2")))
#define TILE 8
#include "sse.h"
#include "template.h"
#endif
