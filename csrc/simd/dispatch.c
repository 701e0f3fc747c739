/* Chooses a kernel table at run time. */
#include "tables.h"

#include <stdlib.h>
#include <string.h>
#ifdef LPD_AVXVNNI
#include <cpuid.h>
#endif
#if defined(LPD_DOTPROD) || (defined(LPD_NEON) && defined(__arm__))
#include <sys/auxv.h>
#endif

enum {
    MOST_TABLES = 6,
    AVXVNNI_BIT = 1 << 4,
    ARM32_NEON_BIT = 1 << 12,
    ARM64_DOTPROD_BIT = 1 << 20
};

#ifdef LPD_AVXVNNI
/* Older clangs can compile these instructions, but have no name to ask for them by. */
static int has_avxvnni(void) {
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && eax & AVXVNNI_BIT;
}
#endif

/* Fastest first. */
static int32_t runnable(const lpd_kernels *tables[MOST_TABLES]) {
    int32_t count = 0;
#ifdef LPD_AVX512
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        tables[count++] = &lpd_avx512_kernels;
#endif
#ifdef LPD_AVXVNNI
    if (__builtin_cpu_supports("avx2") && has_avxvnni())
        tables[count++] = &lpd_avxvnni_kernels;
#endif
#ifdef LPD_X86
    if (__builtin_cpu_supports("avx2"))
        tables[count++] = &lpd_avx2_kernels;
    if (__builtin_cpu_supports("ssse3"))
        tables[count++] = &lpd_ssse3_kernels;
    if (__builtin_cpu_supports("sse2"))
        tables[count++] = &lpd_sse2_kernels;
#endif
#ifdef LPD_DOTPROD
    if (getauxval(AT_HWCAP) & ARM64_DOTPROD_BIT)
        tables[count++] = &lpd_dotprod_kernels;
#endif
#ifdef LPD_NEON
#ifdef __arm__
    if (lpd_neon_kernels.name && getauxval(AT_HWCAP) & ARM32_NEON_BIT)
#endif
        tables[count++] = &lpd_neon_kernels;
#endif
    tables[count++] = &lpd_scalar_kernels;
    return count;
}

const char *lpd_isa_name(int32_t index) {
    const lpd_kernels *tables[MOST_TABLES];
    return index >= 0 && index < runnable(tables) ? tables[index]->name : NULL;
}

const lpd_kernels *lpd_kernels_named(const char *name) {
    const lpd_kernels *tables[MOST_TABLES];
    int32_t count = runnable(tables);
    for (int32_t i = 0; i < count; i++)
        if (!name || !strcmp(name, tables[i]->name))
            return tables[i];
    return NULL;
}

const lpd_kernels *lpd_kernels_chosen(const char *name) {
    name = name ? name : getenv("LPD_ISA");
    return lpd_kernels_named(name && *name ? name : NULL);
}
