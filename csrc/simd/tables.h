/* Which kernel tables this build has. */
#ifndef LPD_TABLES_H
#define LPD_TABLES_H

#include "simd/kernels.h"

#ifdef LPD_SCALAR_ONLY
/* As on a processor that has no table of its own. */
#elif defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define LPD_X86
/* Only for 64 bits, which have the registers, and with a compiler that knows the instructions. */
#if defined(__x86_64__) && defined(__has_include)
#if __has_include(<avxvnniintrin.h>)
#define LPD_AVXVNNI
#endif
#if __has_include(<avx512vnniintrin.h>)
#define LPD_AVX512
#endif
#endif

#elif defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)
#define LPD_NEON
#ifdef __linux__
#define LPD_DOTPROD
#endif

#elif defined(__arm__) && defined(__linux__) && defined(__ARM_FP) && !defined(__ARM_BIG_ENDIAN)
#define LPD_NEON
/* On 32 bits, clang cannot turn NEON on for single functions. The Makefile and build_ffi.py read
 * these flags from here, and compile neon.c alone with them. */
#if defined(__clang__) && !defined(__ARM_NEON)
#define LPD_NEON_FLAGS "-march=armv7-a -mfpu=neon"
#endif
#endif

#if !defined(LPD_SCALAR_ONLY) && !defined(__ARM_BIG_ENDIAN)
#if defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE & 2
#define LPD_HELIUM
#elif defined(__ARM_FEATURE_SIMD32) && (defined(__clang__) || __GNUC__ >= 10)
#define LPD_DSP
#endif
#endif

/* Only these need the weights in an order of their own. Other builds can use a model's in place. */
#if defined(LPD_X86) || defined(LPD_NEON)
#define LPD_INTERLEAVED_WEIGHTS 1
#else
#define LPD_INTERLEAVED_WEIGHTS 0
#endif

extern const lpd_kernels lpd_sse2_kernels, lpd_ssse3_kernels, lpd_avx2_kernels, lpd_avxvnni_kernels,
    lpd_avx512_kernels, lpd_neon_kernels, lpd_dotprod_kernels, lpd_helium_kernels, lpd_dsp_kernels;

#endif
