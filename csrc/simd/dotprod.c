#include "tables.h"

#ifdef LPD_DOTPROD
#define TABLE lpd_dotprod_kernels
#define NAME "dotprod"
#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#if __clang_major__ < 16 && !defined(__ARM_FEATURE_DOTPROD)
#define __ARM_FEATURE_DOTPROD 1 /* without it, arm_neon.h hides the intrinsics */
#endif
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#define TILE 8
#define HAS_DOT_PRODUCT
#include "arm.h"
#include "template.h"
#endif
