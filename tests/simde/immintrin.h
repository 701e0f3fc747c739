/* Stands in for the compiler's header, so that any x86 with AVX2 can run the AVX-VNNI and AVX-512
 * kernels. SIMDe computes what each intrinsic would. */
#pragma GCC system_header

#ifdef SIMDE_ENABLE_NATIVE_ALIASES
#include_next <immintrin.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
/* With the attribute, the compiler would be free to use the real instructions. */
#define target(features)
#endif
