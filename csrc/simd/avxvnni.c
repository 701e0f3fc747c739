/* AVX2, with one instruction for the four products of a quad. */
#include "tables.h"

#ifdef LPD_AVXVNNI
#define TABLE lpd_avxvnni_kernels
#define NAME "avxvnni"
#define TARGET __attribute__((target("avx2,avxvnni")))
#define HAS_DOT_PRODUCT
#include "avx.h"
#include "x86_sums.h"

OP sums dot16(sums s, const uint8_t in[16], weights w) {
    for (int quad = 0; quad < 4; quad++)
        s.part[0] =
            (ints)_mm256_dpbusd_avx_epi32((bytes)s.part[0], load_quad(in, quad), w.quad[quad][0]);
    return s;
}

#include "template.h"
#endif
