/* Which kernel tables this build has. */
#ifndef LPD_TABLES_H
#define LPD_TABLES_H

#include "simd/kernels.h"

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define LPD_X86
#elif defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)
#define LPD_NEON
#if defined(__linux__) && !defined(__clang__)
#define LPD_DOTPROD
#endif
#elif defined(__arm__) && defined(__linux__) && !defined(__ARM_BIG_ENDIAN) &&                      \
    (defined(__ARM_NEON) || (!defined(__clang__) && defined(__ARM_FP) && __ARM_ARCH >= 7))
#define LPD_NEON
#endif

extern const lpd_kernels lpd_scalar_kernels, lpd_sse2_kernels, lpd_ssse3_kernels, lpd_avx2_kernels,
    lpd_neon_kernels, lpd_dotprod_kernels;

#endif
