/* AVX-512 with VNNI. The filters' sums take 512 bits. Rows of bytes stay at 256, with twice AVX2's
 * registers: they are padded to LPD_BLOCK, and a wider vector of windows would leave the ferns
 * later. */
#include "tables.h"

#ifdef LPD_AVX512
#define TABLE lpd_avx512_kernels
#define NAME "avx512"
#define TARGET __attribute__((target("avx2,avx512f,avx512bw,avx512vl,avx512vnni")))
#include "avx.h"

/* In a single block, each filter has two neighbouring lanes, for the even quads and the odd, which
 * are added at the end. Two quads of input are then one 64-bit broadcast, which a load does for
 * nothing. */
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

OP void store_floats(float out[8], sums s, const float scales[8]) {
    bytes whole = _mm512_cvtepi64_epi32(_mm512_add_epi32(s, _mm512_srli_epi64(s, 32)));
    _mm256_storeu_ps(out, _mm256_mul_ps(_mm256_cvtepi32_ps(whole), _mm256_loadu_ps(scales)));
}

/* A layer's filters come in sixteens, so there each has one lane, and two blocks share a vector. */
enum { WIDE = 2 * LPD_FILTER_BLOCK, MOST_VECTORS = 2, QUADS = 4 };
/* Held as __m512i, whose lanes are 64 bits, the sums are copied at each step by gcc. */
typedef int32_t ints __attribute__((vector_size(64)));

OP void store_activations(uint8_t out[WIDE], sums s, const float scales[WIDE], int magnitudes) {
    __m512 v = _mm512_mul_ps(_mm512_cvtepi32_ps(s), _mm512_loadu_ps(scales));
    if (magnitudes)
        v = _mm512_add_ps(_mm512_abs_ps(v), _mm512_set1_ps(0.5f));
    __m512i whole = _mm512_max_epi32(_mm512_cvttps_epi32(v), _mm512_setzero_si512());
    _mm_storeu_si128((void *)out, _mm512_cvtsepi32_epi8(whole));
}

/* A sum must wait for the one before it, so a small tile keeps several for each vector. */
OP void convolve_vectors(const lpd_filters *filters, const lpd_taps *taps, lpd_span groups,
                         const uint8_t *const *in, uint8_t *const *out, int32_t output, int vectors,
                         int tile) {
    const int chains = tile == 1 ? QUADS : tile * vectors < TILE ? 2 : 1;
    const ptrdiff_t block = (ptrdiff_t)filters->groups * LPD_FILTER_BLOCK * LPD_FILTER_GROUP;
    const int8_t *first = filters->weights + output / LPD_FILTER_BLOCK * block;
    ints s[MOST_VECTORS][TILE][QUADS];
    UNROLLED for (int v = 0; v < vectors; v++) {
        UNROLLED for (int i = 0; i < tile; i++) {
            UNROLLED for (int c = 0; c < chains; c++) {
                s[v][i][c] = (ints)(c ? _mm512_setzero_si512()
                                      : _mm512_loadu_si512(filters->biases + output + v * WIDE));
            }
        }
    }
    for (ptrdiff_t group = groups.first; group < groups.end; group++) {
        ptrdiff_t at = taps->groups[group];
        UNROLLED for (int quad = 0; quad < QUADS; quad++) {
            const uint8_t *p = (const uint8_t *)first + (QUADS * group + quad) * LANES;
            __m512i w[MOST_VECTORS];
            UNROLLED for (int v = 0; v < vectors; v++) {
                const uint8_t *low = p + 2 * v * block;
                w[v] = _mm512_inserti64x4(_mm512_castsi256_si512(load(low)), load(low + block), 1);
            }
            UNROLLED for (int i = 0; i < tile; i++) {
                int32_t four;
                memcpy(&four, in[i] + at + 4 * quad, sizeof four);
                UNROLLED for (int v = 0; v < vectors; v++) {
                    ints *sum = &s[v][i][quad % chains];
                    *sum = (ints)_mm512_dpbusd_epi32((sums)*sum, _mm512_set1_epi32(four), w[v]);
                }
            }
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++, output += WIDE) {
        UNROLLED for (int i = 0; i < tile; i++) {
            UNROLLED for (int c = 1; c < chains; c++) { s[v][i][0] += s[v][i][c]; }
            store_activations(out[i] + output, (sums)s[v][i][0], filters->scales + output,
                              taps->magnitudes);
        }
    }
}

#define HAS_CONVOLVE_TILE
OP void convolve_tile(const lpd_filters *filters, const lpd_taps *taps, lpd_span groups,
                      int32_t first, int tile, const uint8_t *in, uint8_t *out) {
    const uint8_t *sources[TILE];
    uint8_t *targets[TILE];
    for (int i = 0; i < tile; i++)
        sources[i] = in + taps->sources[first + i], targets[i] = out + taps->targets[first + i];
    int32_t output = 0;
    for (; output + MOST_VECTORS * WIDE <= filters->outputs; output += MOST_VECTORS * WIDE)
        convolve_vectors(filters, taps, groups, sources, targets, output, MOST_VECTORS, tile);
    if (output < filters->outputs)
        convolve_vectors(filters, taps, groups, sources, targets, output, 1, tile);
}

#include "template.h"
#endif
