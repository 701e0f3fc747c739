/* AVX-512 with VNNI. The filters' sums take 512 bits. Rows of bytes stay at 256, with twice AVX2's
 * registers: they are padded to LPD_BLOCK, and a wider vector of windows would leave the ferns
 * later. */
#include "tables.h"

#ifdef LPD_AVX512
#define TABLE lpd_avx512_kernels
#define NAME "avx512"
#define TARGET __attribute__((target("avx2,avx512f,avx512bw,avx512vl,avx512vnni")))
#include "avx.h"

/* Each filter has two neighbouring lanes, for the even quads and the odd, which are added at the
 * end. Two quads of input are then one 64-bit broadcast, which a load does for nothing. */
typedef __m512i sums;
typedef struct {
    __m512i half[2];
} weights;

OP __m512i in_pairs(__m512i v) {
    return _mm512_permutexvar_epi32(
        _mm512_set_epi32(15, 7, 14, 6, 13, 5, 12, 4, 11, 3, 10, 2, 9, 1, 8, 0), v);
}

OP weights load_weights(const int8_t *p) {
    return (weights){{in_pairs(_mm512_loadu_si512(p)), in_pairs(_mm512_loadu_si512(p + 64))}};
}

OP sums sums_start(const int32_t biases[8]) {
    return in_pairs(_mm512_inserti64x4(_mm512_setzero_si512(), load((const uint8_t *)biases), 0));
}

OP sums dot16(sums s, const uint8_t in[16], weights w) {
    for (int i = 0; i < 2; i++) {
        int64_t eight;
        memcpy(&eight, in + 8 * i, sizeof eight);
        s = _mm512_dpbusd_epi32(s, _mm512_set1_epi64(eight), w.half[i]);
    }
    return s;
}

OP __m256 scaled(sums s, const float scales[8]) {
    bytes whole = _mm512_cvtepi64_epi32(_mm512_add_epi32(s, _mm512_srli_epi64(s, 32)));
    return _mm256_mul_ps(_mm256_cvtepi32_ps(whole), _mm256_loadu_ps(scales));
}

OP void store_floats(float out[8], sums s, const float scales[8]) {
    _mm256_storeu_ps(out, scaled(s, scales));
}

OP void store_activations(uint8_t out[8], sums s, const float scales[8], int magnitudes) {
    bytes whole = ACTIVATED(scaled(s, scales), magnitudes);
    store_eight(out, &whole);
}

#include "template.h"
#endif
