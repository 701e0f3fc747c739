/* 256-bit x86 vectors. */
#include <immintrin.h>

#define LANES 32
#define TILE 8
#define HAS_SHUFFLE
#define V(name) _mm256_##name
#define BITS(name) _mm256_##name##_si256
#include "inline.h"

typedef __m256i bytes;

OP bytes load(const uint8_t *p) { return _mm256_loadu_si256((const void *)p); }
OP void store(uint8_t *p, bytes v) { _mm256_storeu_si256((void *)p, v); }
OP bytes load_table(const void *p) { return _mm256_broadcastsi128_si256(_mm_loadu_si128(p)); }

/* Shuffles stay within 128 bits, so each half of a vector takes its own run of the row. Whole
 * vectors are loaded, so that one that was just stored can stay in its register. */
OP bytes load_part(const uint8_t *p, int n, int i) {
    bytes low = load(p + i / 2 * LANES), high = load(p + (n + i) / 2 * LANES);
    if (n % 2)
        return i % 2 ? _mm256_permute2x128_si256(low, high, 0x21)
                     : _mm256_blend_epi32(low, high, 0xf0);
    return i % 2 ? _mm256_permute2x128_si256(low, high, 0x31)
                 : _mm256_permute2x128_si256(low, high, 0x20);
}

OP void store_parts(uint8_t *p, bytes first, bytes second) {
    store(p, _mm256_permute2x128_si256(first, second, 0x20));
    store(p + 32, _mm256_permute2x128_si256(first, second, 0x31));
}

/* The 16 bytes before each half of `v`, which follows `last`. */
OP bytes parts_before(bytes last, bytes v) { return _mm256_permute2x128_si256(last, v, 0x21); }

OP __m128i pack_eight(const bytes whole[1]) {
    return _mm_packs_epi32(_mm256_castsi256_si128(*whole), _mm256_extracti128_si256(*whole, 1));
}

OP bytes load_quad(const uint8_t in[16], int quad) {
    int32_t four;
    memcpy(&four, in + 4 * quad, sizeof four);
    return _mm256_set1_epi32(four);
}

#include "x86.h"
