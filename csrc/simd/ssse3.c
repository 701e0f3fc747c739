#include "tables.h"

#ifdef LPD_X86
#define TABLE lpd_ssse3_kernels
#define NAME "ssse3"
#define TARGET __attribute__((target("ssse3")))
#define TILE 4
#define HAS_SHUFFLE
#include "sse.h"
#include "template.h"
#endif
