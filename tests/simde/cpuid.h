/* Stands in for the compiler's header: a processor that has every feature. */
#pragma GCC system_header
#include_next <cpuid.h>
#include <immintrin.h>

#define __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx)                                       \
    ((void)(leaf), (void)(subleaf), *(eax) = *(ebx) = *(ecx) = *(edx) = ~0u)
#undef _xgetbv
#define _xgetbv(index) ~0u
