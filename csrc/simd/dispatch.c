/* Chooses a kernel table at run time. */
#include "tables.h"

#include <stdlib.h>
#include <string.h>
#ifdef LPD_X86
#include <cpuid.h>
#include <immintrin.h>
#endif
#if defined(LPD_DOTPROD) || (defined(LPD_NEON) && defined(__arm__))
#include <sys/auxv.h>
#endif

enum { MOST_TABLES = 6, ARM32_NEON_BIT = 1 << 12, ARM64_DOTPROD_BIT = 1 << 20 };

#ifdef LPD_X86
enum { AVXVNNI_BIT = 1 << 4, AVX512VNNI_BIT = 1 << 11, AVX_STATE = 0x06, AVX512_STATE = 0xe6 };

typedef struct {
    unsigned eax, ebx, ecx, edx;
} cpuid_leaf;

static cpuid_leaf ask(unsigned leaf, unsigned subleaf) {
    cpuid_leaf answer = {0, 0, 0, 0};
    __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

static int has(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* Which registers the operating system saves. */
__attribute__((target("xsave"))) static unsigned saved_state(void) { return (unsigned)_xgetbv(0); }

/* Not __builtin_cpu_supports, which in gcc finds nothing unless Intel or AMD made the processor. */
static int32_t runnable_x86(const lpd_kernels **tables) {
    int32_t count = 0;
    cpuid_leaf basic = ask(1, 0), extended = ask(7, 0);
    unsigned state = has(basic.ecx, bit_OSXSAVE | bit_AVX) ? saved_state() : 0;
    int avx2 = has(state, AVX_STATE) && has(extended.ebx, bit_AVX2);
#ifdef LPD_AVX512
    if (avx2 && has(state, AVX512_STATE) && has(extended.ecx, AVX512VNNI_BIT) &&
        has(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL))
        tables[count++] = &lpd_avx512_kernels;
#endif
#ifdef LPD_AVXVNNI
    if (avx2 && extended.eax >= 1 && has(ask(7, 1).eax, AVXVNNI_BIT))
        tables[count++] = &lpd_avxvnni_kernels;
#endif
    if (avx2)
        tables[count++] = &lpd_avx2_kernels;
    if (has(basic.ecx, bit_SSSE3))
        tables[count++] = &lpd_ssse3_kernels;
    if (has(basic.edx, bit_SSE2))
        tables[count++] = &lpd_sse2_kernels;
    return count;
}
#endif

/* Fastest first. */
static int32_t runnable(const lpd_kernels *tables[MOST_TABLES]) {
    int32_t count = 0;
#ifdef LPD_X86
    count = runnable_x86(tables);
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
#ifdef LPD_HELIUM
    tables[count++] = &lpd_helium_kernels;
#endif
#ifdef LPD_DSP
    tables[count++] = &lpd_dsp_kernels;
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
