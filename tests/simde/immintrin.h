/* Stands in for the compiler's header, so that any x86 with AVX2 can run the AVX-VNNI and AVX-512
 * kernels. SIMDe computes what each intrinsic would. */
#pragma GCC system_header

#ifdef SIMDE_ENABLE_NATIVE_ALIASES
#include_next <immintrin.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
/* Older SIMDe lacks these two. */
typedef int32_t sixteen_ints __attribute__((vector_size(64)));
#undef _mm512_cvtepi32_ps
#undef _mm512_cvttps_epi32
#define _mm512_cvtepi32_ps(v) __builtin_convertvector((sixteen_ints)(v), __m512)
#define _mm512_cvttps_epi32(v) (__m512i) __builtin_convertvector(v, sixteen_ints)
/* With the attribute, the compiler would be free to use the real instructions. */
#define target(features)
#endif
